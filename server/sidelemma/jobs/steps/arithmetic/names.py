"""The names that a solution has given to values, and how far each can be relied on."""

import copy
from fractions import Fraction
from typing import Self

from sidelemma.jobs.steps.arithmetic.terms import Term, named


class Names:
    def __init__(self) -> None:
        self.values: dict[str, Term] = {}
        self.declared: set[str] = set()
        """Those introduced by "let" or "where", so that a later `A = …` restates them."""
        self._seen: set[str] = set()
        self._loose: set[Term] = set()
        self._recent: set[str] = set()
        self._wrong: set[Fraction] = set()

    def copy(self) -> Self:
        other = copy.copy(self)
        vars(other).update({name: value.copy() for name, value in vars(self).items()})
        return other

    def begin_step(self) -> None:
        self._recent.clear()

    def define(self, name: str, value: Term, is_declared: bool, is_sure: bool) -> None:
        """A name that was an unknown, or had another value, may well change again."""
        term = named(name, value)
        if not is_sure or (name in self._seen and not is_declared):
            self._loose.add(term)
        self.forget(name)
        if not self._is_wrong(value):
            self.values[name] = term
            self._recent.add(name)
            self.declared |= {name} if is_declared else set()

    def forget(self, name: str) -> None:
        self._seen.add(name)
        self.values.pop(name, None)
        self.declared.discard(name)

    def discredit(self, result: Term) -> None:
        """No name takes a refuted result as its value: it would then prove later steps."""
        self._wrong.add(result.value)
        for name in self._recent & self.values.keys():
            if (value := self.values[name].definition) and self._is_wrong(value):
                self.forget(name)

    def _is_wrong(self, value: Term) -> bool:
        return value.is_lone and value.value in self._wrong

    def are_firm(self, *terms: Term) -> bool:
        return not any(name in self._loose for term in terms for name in term.names)
