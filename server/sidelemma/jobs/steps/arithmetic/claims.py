"""A relation between two terms, and a list of them as one proposition of Lean."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from sidelemma.jobs.steps.arithmetic.terms import Term, in_lean

_RELATIONS = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "≤": operator.le,
    "≥": operator.ge,
}


def _decimal(value: Fraction) -> str:
    return f"{Decimal(value.numerator) / value.denominator:f}"


@dataclass(frozen=True)
class ArithmeticClaim:
    left: Term
    relation: str
    right: Term
    within: Fraction = Fraction(0)
    """If not zero, the sides are said to differ by less than this."""

    @property
    def seems_true(self) -> bool:
        """This only chooses what Lean is asked."""
        if self.within:
            return abs(self.left.value - self.right.value) < self.within
        return bool(_RELATIONS[self.relation](self.left.value, self.right.value))

    @property
    def values(self) -> str:
        """For a person who wonders why it is false."""
        sides = (("left", self.left), ("right", self.right))
        shown = [f"the {name} side is {_shown(t.value)}" for name, t in sides if not t.is_lone]
        return ", and ".join(shown)


def in_digits(value: Fraction) -> str:
    """As a decimal, if a short one is exact."""
    text = _decimal(value)
    return text if value.denominator > 1 and Fraction(text) == value else str(value)


def _shown(value: Fraction) -> str:
    text = in_digits(value)
    return f"{text}, or about {Decimal(_decimal(value)):.6g}" if "/" in text else text


def _spelt(name: str, repeats: int) -> str:
    """A word may be a keyword of Lean, or hide a name that the statement needs."""
    name += "'" * (repeats + (name in ("Rat", "Int")))
    return f"«{name}»" if len(name) > 1 and name.replace("_", "").isalpha() else name


def _is_whole(term: Term) -> bool:
    """Then `Int` gives the value that `Rat` does, and the kernel is much quicker with it."""
    return not term.has("/", "%", "^") and all(part.text.isdecimal() for part in term.numbers)


def proposition(claims: Sequence[ArithmeticClaim]) -> str:
    """Names are bound by their definitions and nothing is assumed, so no premise can be false."""
    sides = [side for claim in claims for side in (claim.left, claim.right)]
    spelling: dict[Term, str] = {}
    bindings, parts = "", []
    names = dict.fromkeys(name for side in sides for name in side.names)
    terms = [*sides, *(name.definition for name in names if name.definition)]
    kind = "Int" if all(map(_is_whole, terms)) and not any(c.within for c in claims) else "Rat"
    for name in names:
        assert name.definition
        spelling[name] = _spelt(name.text, sum(other.text == name.text for other in spelling))
        bindings += f"let {spelling[name]} : {kind} := {in_lean(name.definition, spelling)}; "
    for claim in claims:
        left = in_lean(claim.left, spelling)
        if claim.within:
            right = in_lean(claim.right, spelling, 2)
            parts.append(f"({left} - {right} : Rat).abs < {_decimal(claim.within)}")
        else:
            left = left if claim.left.sign == "name" else f"({left} : {kind})"
            parts.append(f"{left} {claim.relation} {in_lean(claim.right, spelling)}")
    return bindings + " ∧ ".join(dict.fromkeys(parts))
