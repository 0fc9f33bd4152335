"""Explaining the errors of one file."""

from collections.abc import AsyncGenerator

from sidelemma.core import events
from sidelemma.jobs.common.applying import Apply, guarded
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.repair import stages
from sidelemma.jobs.repair.explanation import Explanation
from sidelemma.jobs.repair.walk import Walk
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot, Span

STAGES = (
    stages.taken_name,
    stages.missing_include,
    stages.false_statement,
    stages.false_step,
    stages.small_edits,
    stages.false_step_after_edits,
    stages.false_statement_at_length,
    stages.search_at_the_failing_step,
    stages.search_for_a_new_proof,
    stages.model,
    stages.older_behaviour,
)
"""For each broken declaration, until one finds something. A false step comes before a repair."""


async def explain(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    models: Models | None = None,
    listener: events.Listener = events.ignore,
    deprecations: bool = False,
    apply: Apply | None = None,
) -> AsyncGenerator[Explanation, None]:
    """One explanation for each cause. Raises `SidelemmaError` if the file cannot load."""
    context = Context(pool, settings or Settings(), models, listener, apply or guarded(pool))
    context.emit(events.Loading(snapshot.path))
    async with leased(pool, snapshot, context.settings, "explanation") as lease:
        walk = Walk(
            context,
            lease,
            snapshot,
            current=snapshot,
            within=within or Span(0, len(snapshot.text)),
            stages=STAGES,
            minds_deprecations=deprecations,
        )
        async for one in walk.explanations():
            yield one
