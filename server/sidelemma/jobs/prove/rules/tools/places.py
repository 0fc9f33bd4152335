"""The goal at a place that has no sorry: one is put there, in a scratch copy of the text.

The info tree has that goal too, but its environment already holds the theorem being proved.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from sidelemma_lean.backend import Backend, Hole
from sidelemma_lean.source.commands import command_at
from sidelemma_lean.source.lexer import Token
from sidelemma_lean.source.text import Edit, Snapshot, Span

_OPENS_BLOCK = ("by", "=>", "·", "decreasing_by")
_BEFORE_STEP = (*_OPENS_BLOCK, ";", "<;>", "all_goals")
_MOST_GUESSES = 6


def _steps(tokens: Sequence[Token]) -> list[Token]:
    """Those that may begin a tactic."""
    return [
        token
        for before, token in pairwise(tokens)
        if token.starts_line or before.text in _BEFORE_STEP
        if token.text in ("·", "(") or (token.kind == "name" and token.text != "_")
    ]


def _columns_after(tokens: Sequence[Token]) -> list[int]:
    """Where the next step may stand, in the innermost block first."""
    columns: list[int] = []
    if tokens[-1].text in _OPENS_BLOCK:
        columns.append(next(t.column for t in reversed(tokens) if t.starts_line) + 2)
    for step in reversed(_steps(tokens)):
        if not columns or step.column < columns[-1]:
            columns.append(step.column)
    return columns


def guesses(snapshot: Snapshot, line: Span, offset: int) -> Iterator[Edit]:
    """Insertions of a sorry, the likeliest first. None moves a token to another column."""
    tokens = command_at(snapshot.text, offset).tokens
    if any(line.covers(token.span) and offset < token.span.stop for token in tokens):
        steps = [step for step in _steps(tokens) if line.covers(step.span)]
        begun = [step for step in steps if step.span.start <= offset]
        for step in [*reversed(begun), *steps[len(begun) :]]:
            yield Edit(Span(step.span.start, step.span.start), "sorry <;>\n" + " " * step.column)
    elif code := snapshot.text[:offset].rstrip():
        above = [
            t for t in command_at(snapshot.text, len(code) - 1).tokens if t.span.stop <= offset
        ]
        for column in _columns_after(above) if above else ():
            end = above[-1].span.stop
            yield Edit(Span(end, end), "\n" + " " * column + "sorry")


async def hole_put_at(backend: Backend, snapshot: Snapshot, line: Span, offset: int) -> Hole | None:
    """Before the step at `offset`; or, past the line's text, after the last step."""
    for edit in islice(guesses(snapshot, line, offset), _MOST_GUESSES):
        start = edit.span.start + edit.text.index("sorry")
        for hole in await backend.holes(snapshot.apply([edit]), Span(start, start)):
            if hole.span.start == start and hole.is_tactic and hole.role == "proof":
                return hole
    return None
