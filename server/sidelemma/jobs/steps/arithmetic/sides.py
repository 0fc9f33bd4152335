"""Where the expression on either side of a relation begins and ends, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidelemma.jobs.steps.arithmetic.tokens import EDGE, MathToken
from sidelemma.jobs.steps.arithmetic.vocabulary import AMOUNTS, CONNECTIVES, MEASURES, OPERATIONS

_FORMULA = ("number", "name", "operator", "open", "close")
_CHANGES_VALUE = ("squared", "cubed", "plus", "minus", "factorial", "choose", "pi", "sqrt", "root")
_MAY_GO_ON = {"times", "over", "r", "rem", "out", "halves", "thirds"}
_LABELS = ("day", "week", "month", "year", "part", "case", "step", "option", "question", "round")


@dataclass(frozen=True)
class Side:
    tokens: Sequence[MathToken]
    outside: MathToken
    """What stands next to it, away from the relation."""
    is_whole: bool = True
    """If not, it is only a piece of an expression, and says nothing."""
    is_sure: bool = True
    """If not, the words around it may belong to it."""

    @property
    def is_inner(self) -> bool:
        return self.outside.kind == "relation"

    @property
    def is_clear(self) -> bool:
        """It begins a clause, so a number here is no label."""
        return self.outside.kind in ("stop", "relation", "open") or self.outside.word in CONNECTIVES


def _start(tokens: Sequence[MathToken], stop: int) -> int:
    at, depth = stop, 0
    while (token := tokens[at - 1]).kind in _FORMULA:
        if token.kind == "open" and not depth:
            break
        if token.kind == "close" and not depth and tokens[at].kind in ("number", "name"):
            break
        depth += {"close": 1, "open": -1}.get(token.kind, 0)
        at -= 1
    return at


def _is_governed(tokens: Sequence[MathToken], start: int) -> bool:
    """As by "twice", "the square of" or "3 more than"."""
    earlier, last = tokens[start - 2].word, tokens[start - 1].word.partition("_")[0]
    if earlier == "\\":
        return True
    if last == "of":
        return earlier not in AMOUNTS
    return last in OPERATIONS or (last in ("the", "a", "to") and earlier in OPERATIONS)


def _may_be_factor(tokens: Sequence[MathToken], start: int) -> bool:
    """Of what stands before it, as in "(1/2) 278 + 11" or "24 eggs in 1 tray x 2 trays"."""
    if tokens[start - 1].kind == "close":
        return any(token.kind == "operator" for token in tokens[max(start - 4, 0) : start])
    is_rate = tokens[start - 1].word in ("in", "per", "for", "every") and tokens[start].text == "1"
    return is_rate and any(token.kind == "number" for token in tokens[max(start - 5, 0) : start])


def left_of(tokens: Sequence[MathToken], relation: int) -> Side:
    start, is_sure = _start(tokens, relation), True
    if tokens[start - 1].word in _LABELS and tokens[start + 1].text == "-":
        start += 1
    outside = tokens[start - 1]
    if tokens[start].text == "-" and outside.kind != "relation":
        # After a word, it may be a dash, a sign, or a subtraction from what the words name.
        is_sure = outside.kind != "word" or outside.word in CONNECTIVES
        if tokens[start + 1].is_spaced and outside.kind in ("word", "number"):
            start, is_sure = start + 1, outside.kind == "number"
    is_attached = outside.kind in ("word", "close") and not tokens[start].is_spaced
    is_added = outside.kind == "word" and tokens[start].text == "+"
    is_whole = outside.kind != "other" and not (is_attached or is_added)
    if outside.text == ":" and not tokens[start].is_spaced and tokens[start - 2].kind != "word":
        is_whole = False
    if outside.text == ":" and outside.is_spaced and tokens[start - 2].kind in ("number", "close"):
        is_whole = False
    is_sure = is_sure and not (_is_governed(tokens, start) or _may_be_factor(tokens, start))
    return Side(tokens[start:relation], outside, is_whole, is_sure)


def _stop(tokens: Sequence[MathToken], start: int) -> int:
    at, depth, aside = start, 0, 0
    while (token := tokens[at]).kind in _FORMULA and not (token.kind == "close" and not depth):
        is_aside = token.kind == "open" and token.is_spaced and not depth
        if is_aside and tokens[at - 1].kind == "number":
            aside = aside or at
        if token.text == "/" and tokens[at - 1].unit and tokens[at + 1].kind != "number":
            break
        depth += {"open": 1, "close": -1}.get(token.kind, 0)
        at += 1
    return aside if aside and (depth or tokens[at].kind != "relation") else at


def _has_smaller_part(last: MathToken, following: Sequence[MathToken]) -> bool:
    """As in "1 hour and 30 minutes"."""
    units = [token.unit[0] for token in following if token.kind == "number" and token.unit]
    own = last.unit[0] if last.unit else None
    return any(own in sizes and unit in sizes for sizes in MEASURES for unit in units)


def right_of(tokens: Sequence[MathToken], relation: int) -> Side:
    stop = _stop(tokens, relation + 1)
    last, outside, following = tokens[stop - 1], tokens[stop], tokens[stop : stop + 4]
    words = [token.word for token in following]
    is_ratio = outside.text == ":" and tokens[stop + 1].kind == "number"
    is_attached = outside.kind == "other" and (not outside.is_spaced or outside.text in "\\±√|")
    is_whole = not (is_ratio or is_attached or outside.word in _CHANGES_VALUE)
    may_go_on = (
        outside.word in _MAY_GO_ON
        or (outside.word.endswith("ths") and outside.word not in ("months", "lengths", "paths"))
        or outside.kind == "other"
        or (outside.kind == "open" and tokens[stop + 1].kind == "number")
        or (outside.word == "of" and (last.text.endswith("%") or tokens[stop - 2].text == "/"))
        or (outside.text == "!" and len(last.text) == 1)
        or ("and" in words[:2] and "half" in words)
        or _has_smaller_part(last, following)
    )
    return Side(tokens[relation + 1 : stop], outside, is_whole, not may_go_on)


def whole(tokens: Sequence[MathToken]) -> Side:
    return Side(tokens, EDGE)
