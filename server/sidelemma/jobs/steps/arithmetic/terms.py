"""Arithmetic expressions: their grammar, their exact values, and how Lean writes them."""

import functools
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from lark import Lark, LarkError, Tree

from sidelemma.jobs.steps.arithmetic.tokens import NUMBER, MathToken

# The parser reads one letter for each token, so a leaf's position says which token it is.
_GRAMMAR = r"""
    ?sum: product | sum "+" product -> add | sum "-" product -> subtract
    ?product: signed | product "*" signed -> multiply | product "/" signed -> divide
    ?signed: adjacent | "-" signed -> negate | "+" signed
    ?adjacent: power | adjacent "." power -> multiply
    ?power: atom | atom "^" exponent -> power
    ?exponent: power | "-" exponent -> negate
    ?atom: LEAF -> leaf | LEAF "|" LEAF -> fraction | "(" sum ")" -> group
    LEAF: "n"
"""
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "^"}
_LETTERS = {"×": "*", "of": "*", "÷": "/", "number": "n", "name": "n", "open": "(", "close": ")"}
_OPERATIONS: Mapping[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": lambda base, exponent: base ** int(exponent),
}
_DIGITS = re.compile(rf"(?:{NUMBER})(?:[eE][-+]?\d+)?")
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2, "negate": 3, "^": 4}

_MOST_TOKENS, _MOST_BITS, _HIGHEST_POWER, _MOST_NAMES = 200, 4000, 256, 40


class Unreadable(Exception):
    """It is no expression, names an unknown, or has no value within the limits."""


@dataclass(frozen=True, eq=False)
class Term:
    sign: str
    """An operator; or `number`, `name`, `group`, `negate` or `%`."""
    value: Fraction
    parts: tuple["Term", ...] = ()
    text: str = ""
    definition: "Term | None" = None

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def has(self, *signs: str) -> bool:
        return any(term.sign in signs for term in self.walk())

    @property
    def core(self) -> "Term":
        """Without parentheses and a minus sign."""
        return self.parts[0].core if self.sign in ("group", "negate") else self

    @property
    def is_lone(self) -> bool:
        return self.core.sign in ("number", "%")

    @property
    def numbers(self) -> list["Term"]:
        return [term for term in self.walk() if term.sign == "number"]

    @property
    def places(self) -> int:
        return len(self.text.partition(".")[2])

    @functools.cached_property
    def names(self) -> tuple["Term", ...]:
        """Each after those that its definition uses."""
        found: list[Term] = []
        for term in self.walk():
            if term.definition:
                found += [*term.definition.names, term]
        return tuple(dict.fromkeys(found))


@functools.lru_cache(maxsize=4096)
def number(text: str) -> Term:
    if len(text) > _MOST_BITS // 4:
        raise Unreadable
    return Term("number", Fraction(text), text=re.sub(r"^0*(?=\d)|^(?=\.)", "", "0" + text))


def named(name: str, definition: Term) -> Term:
    if len(definition.names) >= _MOST_NAMES:
        raise Unreadable
    return Term("name", definition.value, text=name, definition=definition)


def _bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def combined(sign: str, left: Term, right: Term) -> Term:
    """Lean would give a division by zero a value, so that is refused here."""
    if sign == "^":
        is_plain = right.core.sign == "number" or not right.has("/", "^", "%", "name")
        is_whole = is_plain and all(term.text.isdecimal() for term in right.numbers)
        is_small = abs(right.value) <= min(_HIGHEST_POWER, _MOST_BITS // _bits(left.value))
        if not (is_whole and is_small and (left.value or right.value)):
            raise Unreadable
    try:
        value = _OPERATIONS[sign](left.value, right.value)
    except ZeroDivisionError:
        raise Unreadable from None
    if _bits(value) > _MOST_BITS:
        raise Unreadable
    return Term(sign, value, (left, right))


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    """With `change` applied to each part, from the leaves up."""
    parts = [rebuilt(part, change) for part in term.parts]
    if len(parts) == 2:
        return change(combined(term.sign, *parts))
    return change(_around(term.sign, parts[0]) if parts else term)


def _around(sign: str, inner: Term) -> Term:
    factor = {"negate": Fraction(-1), "%": Fraction(1, 100)}.get(sign, 1)
    return Term(sign, inner.value * factor, (inner,))


def _leaf(token: MathToken, names: Mapping[str, Term]) -> Term:
    if token.kind == "name":
        if token.text not in names:
            raise Unreadable
        return names[token.text]
    (digits,) = _DIGITS.findall(token.text)
    term = number(digits.replace(",", "").lower())
    return _around("%", term) if token.text.endswith(("%", "percent")) else term


@functools.cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr")


@functools.lru_cache(maxsize=2048)
def _tree(shape: str) -> Tree[str] | None:
    try:
        return _parser().parse(shape)  # type: ignore[return-value]
    except LarkError:
        return None


def parsed(
    tokens: Sequence[MathToken], names: Mapping[str, Term], has_fractions: bool = False
) -> Term:
    """With `has_fractions`, `1/2` is one number even after a division sign."""
    shape, at = "", {}
    for before, token in zip([None, *tokens], tokens, strict=False):
        is_next = before and before.kind in ("number", "name", "close") and not before.unit
        if before and is_next and token.kind in ("open", "name"):
            is_call = before.kind == "name" and token.kind == "open"
            if not is_call and (not token.is_spaced or before.kind == "close"):
                shape += "."
        at[len(shape)] = token
        is_bar = has_fractions and token.text == "/" and not token.is_spaced
        shape += "|" if is_bar else _LETTERS.get(token.text) or _LETTERS.get(token.kind, token.text)
    shape = re.sub(r"(?<!\^)n\|n(?![|^])|\|", lambda m: "/" if m[0] == "|" else m[0], shape)
    # People disagree about `6/2(1 + 2)`.
    if len(tokens) > _MOST_TOKENS or re.search(r"/-?n\.", shape) or not (tree := _tree(shape)):
        raise Unreadable

    def term(node: Tree[str]) -> Term:
        parts = [
            term(child) if isinstance(child, Tree) else _leaf(at[child.start_pos], names)  # type: ignore[attr-defined]
            for child in node.children
        ]
        if node.data == "leaf":
            return parts[0]
        if len(parts) == 1:
            return _around(str(node.data), parts[0])
        return combined(_SIGNS.get(node.data, "/"), *parts)

    return term(tree)


def in_lean(term: Term, spelling: Mapping[Term, str], binding: int = 0) -> str:
    def inner(index: int, binding: int) -> str:
        return in_lean(term.parts[index], spelling, binding)

    own = _BINDING.get(term.sign, 5)
    match term.sign:
        case "number" | "name":
            return spelling.get(term, term.text)
        case "group":
            return inner(0, 5 if binding else 0)
        case "%":
            text, own = f"{inner(0, 0)} / 100", 0
        case "negate":
            text = f"-{inner(0, 5)}"
        case "^":
            is_natural = term.parts[1].text.isdecimal()
            text = f"{inner(0, 5)} ^ " + (inner(1, 0) if is_natural else f"({inner(1, 0)} : Int)")
        case sign:
            text = f"{inner(0, own)} {sign} {inner(1, own + 1)}"
    return f"({text})" if own < binding else text
