"""Plain text as tokens, in which a number carries its currency and the words of its unit."""

import functools
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, get_args

from sidelemma.jobs.steps.arithmetic.vocabulary import NEVER_UNITS, OPERATIONS, UNITS, singular

Kind = Literal["number", "name", "operator", "open", "close", "relation", "word", "stop", "other"]

NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_TOKEN = re.compile(
    r"(?P<stop>=>|->|[→⇒∴])"
    r"|(?P<relation>[<>!=]=|[=≈≤≥≠<>]|\b(?:is equal to|equals|is (?:about|approximately))\b)"
    r"|(?P<other>\d+(?::\d+|(?:\.\d+){2,}|,\d{1,2}(?!\d)|,\d{4})[\d,.]*\b|//|\b0[xb][\da-fA-F]{2,}\b|\d+(?:st|nd|rd|th)\b)"
    r"|(?P<mixed>(?<![/^.])(\d+) (\d{1,2})/(\d{1,2})(?![\d/]|\.\d))"
    rf"|(?P<number>(?:[$£€¥₹¤] ?)?(?:{NUMBER})(?:[eE][-+]?\d{{1,2}}\b)?(?:\.\.\.)?"
    r"(?: ?%| percent\b|[$£€¢°](?!\d))?)"
    r"|(?P<operator>\*\*|[-+*/×÷^]|\b(?:divided|multiplied) by\b)"
    r"|(?P<open>[$£€¥₹¤]?[(\[])|(?P<close>[)\]])"
    r"|(?P<word>[xX](?=\d)(?<=[\d )][xX])|[A-Za-z]\w*(?:'[a-z]+|-[A-Za-z]{3,}(?<=[a-z]-...))?)"
    r"|(?P<last>[,;:\"?!。]|\.(?!\.))|(?P<rest>\S)",
    re.ASCII,
)
_KINDS: dict[str | None, Kind] = {"last": "stop", "rest": "other"}
_KINDS |= {kind: kind for kind in get_args(Kind)}
_SPELT = {"plus": "+", "minus": "-", "times": "×", "x": "×", "X": "×"}
_SIGNS = {"**": "^", "divided by": "÷", "multiplied by": "×", "==": "=", "<=": "≤", ">=": "≥"}
_SIGNS |= {"!=": "≠", "equals": "=", "is equal to": "=", "is about": "≈", "is approximately": "≈"}
_LONGEST_UNIT = 7


@dataclass(frozen=True)
class MathToken:
    kind: Kind
    text: str
    is_spaced: bool = True
    """From the token before."""
    unit: tuple[str, ...] = ()
    """The words after a number. Those that divide, as in "per day", begin with a slash."""

    @property
    def word(self) -> str:
        return self.text.lower()


EDGE = MathToken("stop", "")


@functools.lru_cache(maxsize=4096)
def _value(digits: str) -> Fraction:
    return Fraction(digits.replace(",", ""))


def numbers_in(text: str) -> list[Fraction]:
    """Those written in digits, without their signs."""
    return [_value(digits) for digits in re.findall(NUMBER, text, re.ASCII) if len(digits) < 100]


def _scanned(text: str) -> Iterator[MathToken]:
    text = re.sub(r"[^\S ]", " ", re.sub(r"[$£€¤](?=-[\d.])-", "-$", text))
    for found in _TOKEN.finditer(text):
        is_spaced = text[found.start() - 1 : found.start()] in ("", " ")
        if found.lastgroup == "mixed":
            whole, fraction = found[0].split()
            first, *others = _scanned(f"({whole} + {fraction})")
            yield from (replace(first, is_spaced=is_spaced), *others)
        else:
            yield MathToken(_KINDS[found.lastgroup], _SIGNS.get(found[0], found[0]), is_spaced)


def _is_operator(tokens: list[MathToken], at: int, names: Container[str]) -> bool:
    """Whether `x`, "times" or "of" stands between two operands."""
    before, word, after, further = tokens[at - 1 : at + 3]
    is_negative = after.text == "-" and word.is_spaced and after.is_spaced and not further.is_spaced
    if after.kind not in ("number", "open") and not is_negative:
        return False
    if word.text == "of":
        is_fraction = before.kind == "number" and tokens[at - 2].text == "/"
        return before.text.endswith(("%", "percent")) or is_fraction or before.kind == "close"
    if word.text in ("x", "X") and after.kind == "open" and not after.is_spaced:
        return False
    is_unit = before.kind == "word" and before.word not in NEVER_UNITS and word.text not in names
    return word.text in _SPELT and (before.kind in ("number", "close") or is_unit)


def _is_name(tokens: list[MathToken], at: int, names: Container[str]) -> bool:
    before, word, after = tokens[at - 1 : at + 2]
    is_attached = before.kind in ("number", "close") and not word.is_spaced
    if is_attached and word.text not in names and len(word.text) > 1:
        return singular(word.text) not in UNITS
    in_formula = is_attached or {before.kind, after.kind} & {"operator", "relation"}
    if len(word.text) == 1 or re.fullmatch(r"[A-Za-z]_?\d+|\w+_\w+", word.text):
        is_article = word.text in ("a", "A", "I") and after.kind == "word"
        return bool(in_formula and not is_article)
    is_unit = before.kind in ("number", "word") and before.word not in NEVER_UNITS
    return bool(in_formula and word.text in names and not is_unit)


def _unit(tokens: list[MathToken], at: int, names: Container[str]) -> tuple[tuple[str, ...], int]:
    """The words from `at` on that may be a unit, and where they end."""
    words: list[str] = []
    while len(words) < _LONGEST_UNIT:
        token, after = tokens[at : at + 2]
        is_letter = token.kind == "name" and token.is_spaced and token.word in UNITS
        if token.word in ("/", "per", "a", "an") and (after.kind == "word" or after.word in UNITS):
            if after.text in names or (after.kind == "name" and not words):
                break
            words.append("/" + singular(after.text))
            at += 2
        elif words and token.text == "^":
            power = "".join(one.text for one in tokens[at + 1 : at + 4])
            if not re.match(r"[23](?![\d.]?\d)|\([23]\)", power):
                break
            words[-1] += "^"
            at += 4 if after.kind == "open" else 2
        elif (token.kind == "word" and token.word not in NEVER_UNITS) or (
            is_letter and not words and token.text not in names
        ):
            words.append(singular(token.text))
            at += 1
        else:
            break
    return tuple(words), at


def tokens_of(text: str, names: Container[str] = ()) -> list[MathToken]:
    """With `EDGE` twice at either end. `names` are those that have been given a value."""
    tokens = [EDGE, EDGE, *_scanned(text), EDGE, EDGE]
    words = [at for at, token in enumerate(tokens) if token.kind == "word"]
    for at in (at for at in words if _is_operator(tokens, at, names)):
        tokens[at] = replace(tokens[at], kind="operator", text=_SPELT.get(tokens[at].text, "of"))
    for at in (at for at in words if tokens[at].kind == "word" and _is_name(tokens, at, names)):
        tokens[at] = replace(tokens[at], kind="name")
    joined, at = [], 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        if token.kind in ("number", "close"):
            unit, stop = _unit(tokens, at, names)
            token = replace(token, unit=unit)
            is_inside = tokens[stop].kind in ("operator", "relation", "close")
            is_inside = is_inside or any(word.endswith("^") for word in unit)
            if is_inside and not OPERATIONS.intersection(unit) - {"min", "square"}:
                at = stop
        joined.append(token)
    return joined
