"""Where a problem ends and its working begins, when no label says so."""

import re
from dataclasses import dataclass
from itertools import pairwise

from sidelemma.api import Span

_OPERATOR = (
    r"[-−–+*/×÷·^]|\\(?:times|cdot|div)|(?<![a-z])x(?=\s*[$£€(]?\d)|\}\s*\{"
    r"|\b(?:of|times|plus|minus|divided by)\b"
)
_RELATION = r"[=≈<>≤≥≠]|\\(?:approx|[lgn]eq?)\b|\b(?:is|equals|makes|gives)\b"
_CALCULATION = re.compile(
    rf"\d[^\d=,;]{{0,25}}?(?:{_OPERATOR})[^\w=]{{0,8}}\d[^=]{{0,80}}?(?:{_RELATION})[^\w=]{{0,8}}\d"
    rf"|\d[^\w=]{{0,8}}=[^\w=]{{0,8}}\d[\d.,]{{0,20}}\s?(?:{_OPERATOR})[^\w=]{{0,8}}\d",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"[>*_\s]*(?:\d{1,3}[.)]\s|step\s*\d)", re.IGNORECASE)
_BULLET = re.compile(r"[>\s]*[-*+•]\s")
_QUESTION = re.compile(r"[?？]\W*$")
_TASK = re.compile(
    r"(?:^|[.,] )[*_\s]*(?:show|prove|verify|check|decide|explain|solve|find|simplify|evaluate)\b"
    r"[^:]*$",
    re.IGNORECASE,
)
_LONGEST_LINE = 5_000
"""The rule passes over a longer step."""


@dataclass(frozen=True)
class _Line:
    span: Span
    text: str
    opens_paragraph: bool

    @property
    def is_item(self) -> bool:
        return bool(_NUMBERED.match(self.text) or _BULLET.match(self.text))

    @property
    def asks(self) -> bool:
        """An item such as `1. Find the cost` is a step."""
        return bool(_QUESTION.search(self.text) or (_TASK.search(self.text) and not self.is_item))

    @property
    def calculates(self) -> bool:
        return not self.asks and bool(_CALCULATION.search(self.text))

    @property
    def is_working(self) -> bool:
        return self.calculates or (bool(_NUMBERED.match(self.text)) and not self.asks)


def _lines(text: str, span: Span) -> list[_Line]:
    lines: list[_Line] = []
    for found in re.compile(r"\S[^\n]*").finditer(text, span.start, span.stop):
        is_apart = bool(lines) and text.count("\n", lines[-1].span.stop, found.start()) > 1
        lines.append(_Line(Span(*found.span()), found[0][:_LONGEST_LINE].rstrip(), is_apart))
    return lines


def _asking(lines: list[_Line]) -> int:
    """How many lines lead up to the question. A sum in the question's paragraph is a given."""
    count, has_calculated = 0, False
    for number, line in enumerate(lines, 1):
        if (has_calculated and line.opens_paragraph) or (line.calculates and line.is_item):
            break
        has_calculated |= line.calculates
        if line.asks and (number < len(lines) or not has_calculated or _QUESTION.search(line.text)):
            count = number
    return count


def has_calculation(text: str, span: Span) -> bool:
    return any(line.calculates for line in _lines(text, span))


def evident_start(text: str, span: Span) -> int | None:
    """Of the first numbered step or calculation that follows the question, if there is one."""
    lines = _lines(text, span)
    return next((line.span.start for line in lines[_asking(lines) :] if line.is_working), None)


def likely_start(text: str, span: Span) -> int | None:
    """For a text that must hold some working: after the question, the first paragraph or line."""
    lines = _lines(text, span)
    starts = [line.span.start for line in lines if line.opens_paragraph][:1]
    starts += [b.span.start for a, b in pairwise(lines) if _QUESTION.search(a.text)][:1]
    if (evident := evident_start(text, span)) is not None:
        asked = [line.span.start for line in lines[_asking(lines) :][:1] if _asking(lines)]
        return min([evident, *(asked or starts)])
    return min(starts or [line.span.start for line in lines[1:2]], default=None)
