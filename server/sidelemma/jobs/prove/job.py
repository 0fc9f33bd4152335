"""Proving and refuting the holes of a snapshot.

`filling` is the loop over the holes. `hole` has the stages for one: a stored result, single tactics
and tests, the search, and a model. `project` runs those stages in rounds, over many files.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from sidelemma.core import events
from sidelemma.jobs.common.applying import Apply, guarded
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.buffer import InMemory
from sidelemma.jobs.prove.filling import Filling, Step
from sidelemma.jobs.prove.hole import HoleSteps
from sidelemma.jobs.prove.results import Result
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot, Span


async def results_of(
    context: Context,
    snapshot: Snapshot,
    within: Span | None,
    declaration: str | None,
    step: Step | None = None,
) -> AsyncGenerator[Result, None]:
    filling = Filling(InMemory(snapshot, context.apply), within, declaration)
    async with aclosing(filling.advance(context, step=step)) as slots:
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
    context = Context(pool, settings or Settings(), models, listener, apply or guarded(pool))
    return results_of(context, snapshot, within, declaration)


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
    context = Context(pool, settings or Settings(), None, listener)
    return results_of(context, snapshot, within, declaration, HoleSteps.refute)
