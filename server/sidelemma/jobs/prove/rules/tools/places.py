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
    on_line = [token for token in tokens if line.covers(token.span)]
    if on_line and offset < on_line[-1].span.stop:
        steps = _steps(tokens)
        begun = [step for step in steps if line.start <= step.span.start <= offset]
        later = [step for step in steps if offset < step.span.start < line.stop]
        below = [step for step in steps if line.stop < step.span.start]
        opened = below[:1] if on_line[-1].text in _OPENS_BLOCK else []
        for step in [*reversed(begun), *later, *opened]:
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
