"""Mending one file: its errors and deprecated names from the top down, and then its imports."""

from collections.abc import AsyncGenerator, Sequence

from sidelemma.core import events
from sidelemma.edits.repairs import Precedents
from sidelemma.edits.repairs.imports import renewals
from sidelemma.jobs.common.applying import Apply, guarded
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.limits import leased, require_within_limits
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.repair import stages
from sidelemma.jobs.repair.consequences import Obstacle
from sidelemma.jobs.repair.explanation import Explanation, handed_over, of_renewal
from sidelemma.jobs.repair.walk import Walk
from sidelemma_lean.certify import Repair, certify_renewal
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot, Span

STAGES = (
    stages.taken_name,
    stages.missing_include,
    stages.false_statement,
    stages.small_edits,
    stages.search_at_the_failing_step,
    stages.search_for_a_new_proof,
    stages.false_statement_at_length,
    stages.false_step,
    stages.model,
    stages.older_behaviour,
)
"""For each broken declaration, until one finds something. A repair comes before a false step."""


async def _renewed_imports(walk: Walk, loaded: Snapshot) -> AsyncGenerator[Explanation, None]:
    context, given, current, setup = walk.context, walk.given, walk.current, walk.lease.setup
    pool, tried = context.pool, set[str]()
    project = await pool.project(given.path)
    while found := next((r for r in renewals(project, current) if r.module not in tried), None):
        tried.add(found.module)
        repair = await certify_renewal(pool, current, found.edit, found.module, loaded, setup)
        if isinstance(repair, Repair):
            one = await handed_over(context.apply, of_renewal(found, repair, given))
            current = one.applied.result if one.applied else current
            yield one


async def repair_file(
    context: Context,
    given: Snapshot,
    snapshot: Snapshot,
    *,
    sorry: bool,
    precedents: Precedents,
    setup: Setup | None = None,
    obstacles: Sequence[Obstacle] = (),
) -> AsyncGenerator[Explanation, None]:
    """`snapshot` may have other imports than the text that was `given`, which places refer to."""
    context.emit(events.Loading(snapshot.path))
    require_within_limits(snapshot, context.settings)
    async with leased(context.pool, snapshot, context.settings, "explanation", setup) as lease:
        walk = Walk(
            context,
            lease,
            given,
            current=snapshot,
            within=Span(0, len(given.text)),
            stages=STAGES,
            precedents=precedents,
            obstacles=obstacles,
            leaves_sorries=sorry,
            minds_deprecations=True,
        )
        async for one in walk.explanations():
            yield one
    async for one in _renewed_imports(walk, snapshot):
        yield one


def repair(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    sorry: bool = False,
    models: Models | None = None,
    listener: events.Listener = events.ignore,
    apply: Apply | None = None,
) -> AsyncGenerator[Explanation, None]:
    """One explanation for each cause. Raises `SidelemmaError` if the file cannot load."""
    context = Context(pool, settings or Settings(), models, listener, apply or guarded(pool))
    return repair_file(context, snapshot, snapshot, sorry=sorry, precedents=Precedents())
