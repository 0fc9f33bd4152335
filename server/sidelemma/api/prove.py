"""Proving and refuting the holes of a snapshot."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from sidelemma.api.applying import Apply, guarded, unchecked
from sidelemma.api.buffer import InMemory
from sidelemma.api.filling import Filling, Step
from sidelemma.api.hole import HoleSteps
from sidelemma.api.models import Models
from sidelemma.api.results import Result
from sidelemma.api.settings import Settings
from sidelemma.api.work import Work
from sidelemma.core import events
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot, Span


async def results_of(
    work: Work,
    snapshot: Snapshot,
    within: Span | None,
    declaration: str | None,
    step: Step | None = None,
    apply: Apply = unchecked,
) -> AsyncGenerator[Result, None]:
    filling = Filling(InMemory(snapshot, apply), within, declaration)
    async with aclosing(filling.advance(work, step=step)) as slots:
        async for slot in slots:
            yield slot.result


def prove(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    declaration: str | None = None,
    models: Models | None = None,
    listener: events.Listener = events.ignore,
    apply: Apply | None = None,
) -> AsyncGenerator[Result, None]:
    """One result for each hole, as it is found. Raises `SidelemmaError` if the file cannot load."""
    work = Work(pool, settings or Settings(), models, listener)
    return results_of(work, snapshot, within, declaration, apply=apply or guarded(pool))


def refute(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    declaration: str | None = None,
    listener: events.Listener = events.ignore,
) -> AsyncGenerator[Result, None]:
    """As `prove`, but all the time goes into looking for counterexamples."""
    work = Work(pool, settings or Settings(), None, listener)
    return results_of(work, snapshot, within, declaration, HoleSteps.refute)
