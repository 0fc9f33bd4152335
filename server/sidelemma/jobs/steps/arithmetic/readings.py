"""What an equation may mean when it is false to the letter.

A convention gives it another reading, which can be proved. An excuse only keeps it from being
refuted: it may be right in a way that is not written down.
"""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from sidelemma.jobs.steps.arithmetic.claims import ArithmeticClaim
from sidelemma.jobs.steps.arithmetic.sides import Side
from sidelemma.jobs.steps.arithmetic.terms import (
    Term,
    Unreadable,
    combined,
    number,
    parsed,
    rebuilt,
)
from sidelemma.jobs.steps.arithmetic.tokens import MathToken
from sidelemma.jobs.steps.arithmetic.vocabulary import MEASURES, SCALES, UNITS

_FLOAT_NOISE = Fraction(1, 10**9)
_ROUNDED_INPUT = Fraction(11, 1000)
"""How far off a result may be whose operands were rounded, as 0.33 is."""
_ESTIMATE = Fraction(1, 4)


@dataclass(frozen=True)
class Equation:
    left: Term
    right: Term
    left_side: Side
    right_side: Side
    is_rounded: bool
    """The text says so."""
    names: Mapping[str, Term]

    @property
    def tokens(self) -> list[MathToken]:
        return [*self.left_side.tokens, *self.right_side.tokens]

    @property
    def error(self) -> Fraction:
        return abs(self.left.value - self.right.value)

    @property
    def last_place(self) -> Fraction:
        """Of a lone result. In an estimate, trailing zeros are no digits."""
        (digits,) = self.right.numbers
        zeros = len(digits.text) - len(digits.text.rstrip("0")) if digits.value else 0
        power = -digits.places or (zeros if self.is_rounded else 0)
        return Fraction(10) ** power / (100 if self.right.has("%") else 1)


def _is_money(token: MathToken) -> bool:
    return bool(re.search("[$£€¥₹¤]", token.text))


def _unit(token: MathToken) -> str:
    if _is_money(token) and not (token.unit and token.unit[0] in (*SCALES, "k")):
        return "$"
    word = "cent" if token.text.endswith("¢") else "".join(token.unit[:1])
    return {"dollar": "$", "euro": "$"}.get(word, "" if word.startswith("/") else word)


def _units(equation: Equation) -> set[str]:
    """Without those that a rate cancels."""
    rates = {word[1:] for token in equation.tokens for word in token.unit if word[0] == "/"}
    return {_unit(token) for token in equation.tokens if token.kind == "number"} - rates


def _adds(equation: Equation) -> bool:
    return equation.left.has("+", "-") or equation.right.has("+", "-")


def adds_unlike_units(equation: Equation) -> bool:
    """Then the bare numbers say nothing, as in "2 hours + 30 minutes"."""
    for side, term in ((equation.left_side, equation.left), (equation.right_side, equation.right)):
        units = {_unit(token) for token in side.tokens if token.kind == "number"}
        if term.has("+", "-") and not term.has("*", "/"):
            for sizes in MEASURES:
                found = {sizes[unit] for unit in units if unit in sizes}
                if len(found) > 1 and ("" not in sizes or units.intersection(SCALES)):
                    return True
    return False


def _without_percent(term: Term) -> Term:
    return rebuilt(term, lambda part: part.parts[0] if part.sign == "%" else part)


def _as_increase(term: Term) -> Term:
    """ "80 + 25%" is 100."""
    if term.sign in ("+", "-") and term.parts[1].sign == "%" and not term.parts[0].has("%"):
        return combined("*", term.parts[0], combined(term.sign, number("1"), term.parts[1]))
    return term


def _scaled(term: Term, side: Side) -> Term:
    units = iter([token.unit for token in side.tokens if token.kind == "number"])

    def scale(part: Term) -> Term:
        word = "".join(next(units)[:1]) if part.sign == "number" else ""
        size = SCALES.get("thousand" if word == "k" else word)
        return combined("*", part, number(str(size))) if size else part

    return rebuilt(term, scale)


def _first(term: Term) -> Term:
    return _first(term.parts[0]) if len(term.parts) == 2 else term


def _regrouped(equation: Equation) -> tuple[Term, Term]:
    sides = (equation.left_side, equation.right_side)
    left, right = (parsed(side.tokens, equation.names, has_fractions=True) for side in sides)
    return left, right


def _other_readings(equation: Equation) -> Iterator[tuple[Term, Term]]:
    left, right = equation.left, equation.right
    yield _scaled(left, equation.left_side), _scaled(right, equation.right_side)
    yield rebuilt(left, _as_increase), rebuilt(right, _as_increase)
    if right.has("%") and any(part.value == 100 for part in left.numbers):
        yield left, _without_percent(right)
    if any(
        token.text == "÷" or (token.text == "/" and token.is_spaced) for token in equation.tokens
    ):
        yield _regrouped(equation)
    # In "3 + 4 = 7 * 2 = 14", the sum is only said to be 7.
    if equation.right_side.is_inner and _first(right).is_lone and not left.is_lone:
        yield left, _first(right)


def _is_endless(value: Fraction) -> bool:
    return pow(10, value.denominator.bit_length(), value.denominator) != 0


def _as_rounded(equation: Equation) -> ArithmeticClaim | None:
    left, right = equation.left, equation.right
    if not right.is_lone or (left.is_lone and not equation.is_rounded):
        return None
    (digits,) = right.numbers
    if len(digits.text) > 12 and equation.error < _FLOAT_NOISE:
        return ArithmeticClaim(left, "=", right, _FLOAT_NOISE)
    is_cents = digits.places == 2 and any(map(_is_money, equation.tokens))
    is_cut = _is_endless(left.value) and (digits.places or right.has("%"))
    is_evident = is_cents or is_cut or equation.right_side.tokens[-1].text.endswith("...")
    return (
        ArithmeticClaim(left, "=", right, equation.last_place)
        if equation.is_rounded or is_evident
        else None
    )


def by_convention(equation: Equation) -> ArithmeticClaim | None:
    """The first reading under which it holds."""
    readings = [(equation.left, equation.right)]
    with suppress(Unreadable):
        readings.extend(_other_readings(equation))
    for left, right in readings:
        if left.value == right.value:
            return ArithmeticClaim(left, "=", right)
    for left, right in readings:
        other = replace(equation, left=left, right=right)
        if (claim := _as_rounded(other)) and claim.seems_true:
            return claim
    return None


def _may_be_rounded(equation: Equation) -> bool:
    left, right, error = equation.left, equation.right, equation.error
    size = max(abs(left.value), abs(right.value))
    is_precise = right.is_lone and right.numbers[0].places
    may_estimate = not is_precise or any(part.places for part in left.numbers)
    if equation.is_rounded and may_estimate and error <= size * _ESTIMATE:
        return True
    if right.is_lone and not left.is_lone:
        may_drop_rest = left.has("/") and not right.numbers[0].places
        if error < equation.last_place if may_drop_rest else 2 * error <= equation.last_place:
            return True
    operands = [part for side in (left, right) if not side.is_lone for part in side.numbers]
    decimals = [part.text for part in operands if part.places]
    looks_cut = any(re.search(r"(?:33|66|67|\.[137]|^3\.14\d*)$", text) for text in decimals)
    is_after_division = decimals and (_is_endless(left.value) or _is_endless(right.value))
    return bool(
        (looks_cut or is_after_division)
        and error <= size * _ROUNDED_INPUT
        and _has_product(equation)
    )


def _has_product(equation: Equation) -> bool:
    return equation.left.has("*", "/") or equation.right.has("*", "/")


def _may_convert(equation: Equation) -> bool:
    units, left, right = _units(equation), equation.left.value, equation.right.value
    for sizes in MEASURES:
        named = {sizes[unit] for unit in units if unit and unit in sizes}
        if len(named) > 1 or (named and "" in sizes and _adds(equation)):
            return True
        # With one unit named, the bare numbers may be in another.
        is_bare = "" in units or "" in sizes
        for own in named if is_bare and left and right else ():
            others = (1, 100) if "$" in sizes else sizes.values()
            ratios = (size / own for size in others)
            if any(
                _is_near(left / right, r) or _is_near(right / left, r) for r in ratios if r != 1
            ):
                return True
    return False


def _is_near(value: Fraction, wanted: float) -> bool:
    return abs(value) < 10**12 and math.isclose(value, wanted, rel_tol=0.002)


def _may_be_words(equation: Equation) -> bool:
    """ "2 adults + 3 children = $50" is algebra."""
    numbers = [token for token in equation.tokens if token.kind == "number"]
    inner = [token for token in equation.tokens[:-1] if token.unit]
    if any(sum(word[0] != "/" for word in token.unit) > 2 for token in inner):
        return True
    letters = (token.unit[0].rstrip("^") for token in inner)
    may_be_name = any(len(word) < (2 if word in UNITS else 3) for word in letters)
    if may_be_name and not all(token.unit for token in numbers):
        return True
    kinds = {_unit(token) for token in numbers} - {""}
    return equation.left.core.sign in ("+", "-") and bool(inner) and len(kinds) > 1


def _may_name_a_part(equation: Equation) -> bool:
    """ "3/4 = 15" says what three quarters of something come to."""
    left, right = equation.left.core, equation.right
    is_fraction = left.sign == "/" and all(part.is_lone for part in left.parts)
    is_tight = not any(token.is_spaced for token in equation.left_side.tokens[1:])
    return is_fraction and is_tight and 0 < left.value < 1 <= right.value


def _may_be_range(equation: Equation) -> bool:
    """As in "pages 10-20 = 11 pages"."""
    tokens, length = equation.left_side.tokens, -equation.left.value
    is_tight = len(tokens) == 3 and tokens[1].text == "-" and not tokens[1].is_spaced
    return is_tight and length > 0 and equation.right.value in (length, length + 1)


def _as_european(part: Term) -> Term:
    is_grouped = part.sign == "number" and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", part.text)
    return number(part.text.replace(".", "")) if is_grouped else part


def _loose_readings(equation: Equation) -> Iterator[tuple[Term, Term]]:
    left, right = equation.left, equation.right
    if right.has("%"):
        yield left, _without_percent(right)
        yield _without_percent(left), _without_percent(right)
    if not left.has("*", "/"):
        yield _without_percent(left), right
    if not equation.right_side.is_inner and not right.is_lone:
        yield left, _first(right)
    yield rebuilt(left, _as_european), rebuilt(right, _as_european)
    yield _regrouped(equation)


def is_excused(equation: Equation) -> bool:
    with suppress(Unreadable):
        for left, right in _loose_readings(equation):
            other = replace(equation, left=left, right=right)
            if not other.error or _may_be_rounded(other):
                return True
    tests = (_may_be_rounded, _may_convert, _may_be_words, _may_name_a_part, _may_be_range)
    return any(test(equation) for test in tests)


def as_accused(equation: Equation) -> ArithmeticClaim:
    """With the rounding that it states, so that what Lean refutes is no more than it says."""
    is_loose = equation.is_rounded and equation.right.is_lone
    within = equation.last_place if is_loose else Fraction(0)
    return ArithmeticClaim(equation.left, "=", equation.right, within)
