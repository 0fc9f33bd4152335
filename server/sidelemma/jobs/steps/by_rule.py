"""Steps whose arithmetic a rule can state. Lean decides the statements of many at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidelemma.core.search import Task
from sidelemma.jobs.steps.arithmetic.reader import Reader, Reading
from sidelemma.jobs.steps.results import State, Step
from sidelemma_lean.backend import Rejection
from sidelemma_lean.certify import Decision, certify_decisions
from sidelemma_lean.source.text import Span

_AT_ONCE = 100

Piece = tuple[str, Span | None]
"""A step's text, and where it stands."""


@dataclass(frozen=True)
class Read:
    step: Step
    is_numerical: bool


def _step(piece: Piece, reading: Reading, found: Decision | Rejection | None) -> Step:
    text, span = piece
    match found:
        case Decision(statement, holds=True):
            return Step(text, "proved", statement, "rule", span=span)
        case Decision(statement):
            return Step(text, "refuted", statement, "rule", reading.remark, span)
        case Rejection(reason):
            remark = f"Lean could not decide it: {reason.partition(chr(10))[0]}"
            return Step(text, "unproved", reading.statement, "rule", remark, span)
    state: State = "unformalized" if reading.is_needed else "unneeded"
    return Step(text, state, remark=reading.remark, span=span)


async def read_all(task: Task, problem: str, solutions: Sequence[list[Piece]]) -> list[list[Read]]:
    readings, start = [], Reader(problem)
    for pieces in solutions:
        reader = start.copy()
        readings.append([reader.read(text) for text, _ in pieces])
    stated = [*dict.fromkeys(r.statement for some in readings for r in some if r.statement)]
    found: dict[str | None, Decision | Rejection] = {}
    for at in range(0, len(stated), _AT_ONCE):
        batch = stated[at : at + _AT_ONCE]
        decided = await certify_decisions(task.backend, task.goal, batch, task.policy)
        found.update(zip(batch, decided, strict=True))
    return [
        [
            Read(_step(piece, reading, found.get(reading.statement)), reading.is_numerical)
            for piece, reading in zip(pieces, some, strict=True)
        ]
        for pieces, some in zip(solutions, readings, strict=True)
    ]
