"""Single tactics that may close a goal at once, from cheap to costly."""

from collections.abc import AsyncGenerator

from sidelemma.core.graph import Reduction
from sidelemma.core.search import Task
from sidelemma.rules import library_tactics
from sidelemma_lean.backend import Limits

_LADDER = ("rfl", "assumption", "omega", "decide", "simp", "simp_all")
_QUICK = Limits(seconds=1.0, heartbeats=1_500)


async def automation(task: Task) -> AsyncGenerator[Reduction, None]:
    job = task.job
    job.announce("automation")
    goal = await job.backend.describe(job.goal, [*job.tactics, *library_tactics.KNOWN])
    job.closers = library_tactics.suited(goal)
    for tactic in _LADDER:
        if await job.closes(tactic, _QUICK):
            yield Reduction(tactic)
    # A sixth of the time each at most, so that one slow tactic leaves room for search.
    limits = Limits(min(2.0, job.budget.seconds / 6), heartbeats=30_000)
    for tactic in job.closers:
        if await job.closes(tactic, limits):
            yield Reduction(tactic)


async def library_search(task: Task) -> AsyncGenerator[Reduction, None]:
    """Lean's `exact?`. Its index takes seconds to build, so it comes after our own selection."""
    job = task.job
    job.announce("library search")
    for script in await job.backend.search_library(job.goal, Limits(job.budget.remaining)):
        yield Reduction(script)
