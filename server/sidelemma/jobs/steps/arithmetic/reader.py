"""The rule-based formaliser: from the steps of one solution, in order, to propositions.

A false accusation is worse than a miss, so an equation that fails is stated only if no reading
saves it and nothing near it casts doubt.
"""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from sidelemma.jobs.steps.arithmetic import readings, vocabulary
from sidelemma.jobs.steps.arithmetic.claims import ArithmeticClaim, proposition
from sidelemma.jobs.steps.arithmetic.names import Names
from sidelemma.jobs.steps.arithmetic.notation import plain
from sidelemma.jobs.steps.arithmetic.sides import Side, left_of, right_of, whole
from sidelemma.jobs.steps.arithmetic.terms import Term, Unreadable, parsed
from sidelemma.jobs.steps.arithmetic.tokens import MathToken, numbers_in, tokens_of

LONGEST_STEP = 5_000
"""Characters."""

_MOST_CLAIMS = 40
_ANNOTATION = re.compile(r"(?:([$£€]) ?)?<<([^<>=]*)=([^<>=]*)>>")
_INTRODUCED = re.compile(r"\b(\w+) (?:be|represents?|denotes?|stands? for)\b")
_ANSWER = re.compile(r"(?i)(?:\banswer(?: is)?:?|^A:|^#### )(?= ?\S+$)")
_RESTATED = re.compile(
    r"(?i)\b(?:this|the(?: final| whole| original)?) (?:equation|expression)"
    r" (?:can be (?:re)?written as|is|becomes):? \"?"
)
_ASKING = re.compile(
    r"(?i)^(?:what is|what's|compute|calculate|evaluate|simplify|find):? |[=?.\s]+$"
)


@dataclass(frozen=True)
class Reading:
    statement: str | None = None
    """The first claim that seems false; otherwise all of them."""
    remark: str = ""
    """What the sides of a false claim come to, or why there is no statement."""
    is_needed: bool = True
    is_numerical: bool = True


@dataclass
class _Found:
    claims: list[ArithmeticClaim] = field(default_factory=list)
    has_doubt: bool = False
    has_definition: bool = False


def without_notes(text: str) -> str:
    """Without a calculator's annotations, such as `<<3*4=12>>`."""
    return _ANNOTATION.sub(r"\1", text)


def _relations(tokens: Sequence[MathToken]) -> Iterator[int]:
    for at, token in enumerate(tokens):
        is_between = token.text == "is" and tokens[at + 1].kind in ("number", "operator")
        if token.kind == "relation" or (is_between and tokens[at - 1].kind in ("number", "close")):
            yield at


def _digits(term: Term) -> list[Fraction]:
    return sorted(part.value for part in term.numbers)


class Reader:
    def __init__(self, problem: str) -> None:
        self._names = Names()
        self._asked: tuple[Term, Side] | None = None
        """The problem, if it is nothing but an expression."""
        text = plain(problem[:LONGEST_STEP])
        self._numbers = set(numbers_in(text))
        if not vocabulary.NOT_ASSERTED.search(text.replace("?", "")):
            self._equations(text, _Found())
            side = whole(tokens_of(_ASKING.sub("", text), self._names.values)[2:-2])
            if (asked := self._term(side)) and not asked.is_lone:
                self._asked = asked, side

    def copy(self) -> Self:
        """For another solution of the same problem."""
        other = copy.copy(self)
        other._names, other._numbers = self._names.copy(), set(self._numbers)
        return other

    def read(self, step: str) -> Reading:
        if len(step) > LONGEST_STEP:
            return Reading(remark=f"it has over {LONGEST_STEP:,} characters")
        text, found = plain(without_notes(step)), _Found()
        self._names.begin_step()
        for name in _INTRODUCED.findall(text):
            self._names.forget(name)
        self._equations(text, found)
        self._about_problem(text, found)
        if notes := list(_ANNOTATION.finditer(step)):
            found = self._annotated(notes, found)
        numbers = set(numbers_in(text))
        is_new = not numbers <= self._numbers
        self._numbers |= numbers
        if false := next((claim for claim in found.claims if not claim.seems_true), None):
            if not vocabulary.NOT_ASSERTED.search(text):
                self._names.discredit(false.right)
                return Reading(proposition([false]), false.values)
            found.has_doubt = True
        if found.has_doubt or len(found.claims) > _MOST_CLAIMS:
            return Reading(remark="its arithmetic cannot be read with certainty")
        if found.claims:
            return Reading(proposition(found.claims))
        is_formula = bool(re.search(r"[=≈≠≤≥<>^\\]|\d\s*[-+*/×÷]\s*\d", text))
        is_claim = is_new or is_formula or (not numbers and vocabulary.INFERRING.search(text))
        is_needed = bool(is_claim) and not found.has_definition
        remark = "it has no arithmetic to check" if is_needed else ""
        return Reading(None, remark, is_needed, bool(numbers or is_formula))

    def _term(self, side: Side) -> Term | None:
        with suppress(Unreadable):
            return parsed(side.tokens, self._names.values) if side.is_whole else None
        return None

    def _annotated(self, notes: list[re.Match[str]], prose: _Found) -> _Found:
        """A calculator's note says the same as the prose, so it settles any doubt about that."""
        found = _Found()
        for note in notes:
            currency, computed, result = note[1] or "", note[2], note[3]
            shown = _ANNOTATION.split(note.string[note.end() : note.end() + 60])[0]
            self._equations(plain(f"{computed} = {currency}{result}"), found, only_first=True)
            after = _Found()
            rounded = " ; rounded" if vocabulary.ROUNDING.search(note.string) else ""
            self._equations(
                plain(f"{computed} = {currency}{shown}{rounded}"), after, only_first=True
            )
            found.claims += [claim for claim in after.claims if claim.right.is_lone]
        if not found.claims:
            return replace(
                prose, has_doubt=prose.has_doubt or (found.has_doubt and not prose.claims)
            )
        right = [_digits(claim.left) for claim in found.claims if claim.seems_true]
        # Prose that has the note's numbers and only leaves out its parentheses is not wrong.
        kept = [c for c in prose.claims if c.seems_true or _digits(c.left) not in right]
        return replace(found, claims=[*found.claims, *kept])

    def _about_problem(self, text: str, found: _Found) -> None:
        """Where the problem is an expression, its restatements and its answer must equal it."""
        for pattern in (_RESTATED, _ANSWER) if self._asked else ():
            if mark := pattern.search(text):
                tokens = tokens_of("= " + text[mark.end() :], self._names.values)
                side = right_of(tokens, 2)
                if self._asked and (term := self._term(side)):
                    (asked, given), names = self._asked, self._names.values
                    is_rounded = bool(vocabulary.ROUNDING.search(text))
                    equation = readings.Equation(asked, term, given, side, is_rounded, names)
                    self._weigh(equation, "=", side.is_sure and self._names.are_firm(term), found)

    def _equations(self, text: str, found: _Found, only_first: bool = False) -> None:
        tokens = tokens_of(text, self._names.values)
        says_rounded = bool(vocabulary.ROUNDING.search(text))
        for at in list(_relations(tokens))[: 1 if only_first else None]:
            relation, left, right = tokens[at].text, left_of(tokens, at), right_of(tokens, at)
            if relation == "=" and self._binds(tokens, at, right, found):
                continue
            if not (left.tokens and right.tokens):
                continue
            a, b = self._term(left), self._term(right)
            if a is None or b is None:
                self._meet_unknowns(left, right)
                found.has_doubt |= relation != "is" and len(left.tokens) + len(right.tokens) > 1
                continue
            is_sure = left.is_sure and right.is_sure and self._names.are_firm(a, b)
            if relation == "is":
                if a.is_lone or not b.is_lone or not left.is_clear:
                    continue
                is_sure = is_sure and right.outside.kind == "stop"
            if a.is_lone and not _stands_alone(a, b, left, right):
                # A label, as in "Day 2 = 3 * 4", or a conversion, as in "120 minutes = 2 hours".
                if a.value != b.value and left.is_inner:
                    found.has_doubt |= not (
                        left.tokens[-1].unit or right.tokens[-1].unit or a.has("%") or b.has("%")
                    )
                if a.value != b.value:
                    continue
            is_rounded = says_rounded or relation == "≈"
            equation = readings.Equation(a, b, left, right, is_rounded, self._names.values)
            self._weigh(equation, "=" if relation in ("≈", "is") else relation, is_sure, found)

    def _weigh(
        self, equation: readings.Equation, relation: str, is_sure: bool, found: _Found
    ) -> None:
        left, right = equation.left, equation.right
        if left.sign == right.sign == "number" and left.value == right.value and relation == "=":
            return
        if readings.adds_unlike_units(equation):
            found.has_doubt = True
            return
        claim = ArithmeticClaim(left, relation, right)
        if not claim.seems_true and relation == "=":
            claim = readings.by_convention(equation) or readings.as_accused(equation)
        if claim.seems_true or (is_sure and not readings.is_excused(equation)):
            found.claims.append(claim)
        else:
            found.has_doubt = True

    def _meet_unknowns(self, *sides: Side) -> None:
        for token in (token for side in sides for token in side.tokens):
            if token.kind == "name" and token.text not in self._names.values:
                self._names.forget(token.text)

    def _binds(self, tokens: Sequence[MathToken], at: int, right: Side, found: _Found) -> bool:
        """Whether `name = …` gives the name a value, rather than claims something of it."""
        earlier, before, name = tokens[max(at - 3, 0)], tokens[at - 2], tokens[at - 1]
        is_alone = before.kind in ("word", "stop") or (before.kind == "open" and name.is_spaced)
        if name.kind not in ("name", "word") or not is_alone or not name.text.isidentifier():
            return False
        names, value = self._names, self._term(right)
        old = names.values.get(name.text)
        cues = {before.word, earlier.word} if before.word in ("us", "that") else {before.word}
        is_listed = before.text in (",", "and") and found.has_definition
        is_declared = bool(cues & vocabulary.DEFINING) or (is_listed and bool(names.declared))
        is_anew = is_declared or bool(cues & vocabulary.SUPPOSING - {"then"})
        is_cued = before.kind == "stop" or before.word in vocabulary.CONNECTIVES or is_anew
        if old and value and not is_anew and is_cued and old not in value.names:
            is_held = name.text in names.declared or before.word in vocabulary.CONCLUDING
            if old.value == value.value or (is_held and names.are_firm(old)):
                return False
        if value is None or (name.kind == "word" and not is_cued):
            if old or name.kind == "name":
                names.forget(name.text)
            found.has_doubt |= name.kind == "name" and bool(right.tokens)
            return True
        is_plain = name.kind == "name" or is_declared or "_" in name.text or value.sign != "number"
        has_others = "or" in (before.word, right.outside.word)
        with suppress(Unreadable):
            is_sure = right.is_sure and is_cued and is_plain and not has_others
            names.define(name.text, value, is_declared, is_sure and names.are_firm(value))
        found.has_definition |= is_declared
        return True


def _stands_alone(a: Term, b: Term, left: Side, right: Side) -> bool:
    """Whether a lone number on the left is said to have the value on the right."""
    if not left.is_clear or left.tokens[-1].unit:
        return False
    if left.is_inner and b.is_lone and not (a.has("%") or b.has("%")):
        # In "… = 0.25 = 25" a percent sign may be left out, and in "… = 3.5 = 4" a rounding.
        is_bare = right.outside.kind == "stop" and not right.tokens[-1].unit
        figures = {side.tokens[-1].text.replace(".", "").strip("0") for side in (left, right)}
        is_plain = all(text.isdecimal() for text in figures) and len(figures) == 2
        return is_bare and is_plain and abs(a.value - b.value) >= 1
    if a.has("%"):
        return b.value < 1 and not right.tokens[-1].unit
    return (left.is_inner and not b.is_lone) or not (b.is_lone or right.is_inner)
