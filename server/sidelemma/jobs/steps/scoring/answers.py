"""The answer in which a solution ends, in a form that is equal for equal numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from sidelemma.jobs.steps.arithmetic.claims import in_digits
from sidelemma.jobs.steps.arithmetic.notation import plain
from sidelemma.jobs.steps.arithmetic.reader import without_notes
from sidelemma.jobs.steps.arithmetic.sides import right_of
from sidelemma.jobs.steps.arithmetic.terms import Unreadable, parsed
from sidelemma.jobs.steps.arithmetic.tokens import tokens_of
from sidelemma.jobs.steps.arithmetic.vocabulary import SCALES

_MARK = re.compile(
    r"(?m)(?i:\banswer\b\**(?: is\b:?|\s?[:=：])\**)|^\W*A:|^####(?= )|(?P<box>\\boxed\s*\{)"
)
_LAST_STEPS, _LONGEST = 3, 600


def _value(text: str) -> Fraction | None:
    """Of the expression that `text` is, but for a unit."""
    tokens = tokens_of("= " + re.sub(r"%|\bpercent\b|\^\s*\(?\\circ\)?", "", text))
    side = right_of(tokens, 2)
    rest = tokens[3 + len(side.tokens) :]
    if side.tokens and side.is_whole and all(t.kind in ("word", "stop") for t in rest):
        with suppress(Unreadable):
            scale = SCALES.get("".join(side.tokens[-1].unit[:1]), 1)
            return parsed(side.tokens, {}).value * scale
    return None


def _only_number(text: str) -> Fraction | None:
    tokens = tokens_of(text)
    if any(token.kind in ("other", "name") for token in tokens):
        return None
    starts = (at for at, token in enumerate(tokens) if token.kind in ("number", "operator", "open"))
    start = next(starts, len(tokens))
    return _value(" ".join(token.text for token in tokens[start:]))


def comparable(answer: str) -> str | None:
    text = plain(answer[:_LONGEST]).strip()
    text = re.sub(r"^[A-Za-z] ?=(?=[^=]*$)", "", text)
    if (value := _value(text)) is not None:
        return in_digits(value)
    return re.sub(r"[\s$*]|\.$", "", text).lower() or None


def _boxed(text: str) -> str:
    """Up to the brace that closes the box."""
    depth = 1
    for brace in re.finditer("[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()]
    return text


def final_answer(steps: Sequence[str]) -> str | None:
    """One that is marked as such near the end; or else the number that the last step comes to."""
    ending = without_notes("\n".join(step[-_LONGEST:] for step in steps[-_LAST_STEPS:]))
    if marks := list(_MARK.finditer(ending)):
        rest = ending[marks[-1].end() :]
        return comparable(_boxed(rest) if marks[-1]["box"] else rest.strip().partition("\n")[0])
    last = plain(without_notes("".join(steps[-1:])[-_LONGEST:]))
    _, sign, result = last.replace("≈", "=").rpartition("=")
    value = _value(result) if sign else _only_number(last)
    return None if value is None else in_digits(value)
