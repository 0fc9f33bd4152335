"""Lean's `exact?`. Its index takes seconds to build, so it comes after our own selection."""

from collections.abc import AsyncGenerator

from sidelemma.core.graph import Reduction
from sidelemma.core.search import Task
from sidelemma_lean.backend import Limits


async def library_search(task: Task) -> AsyncGenerator[Reduction, None]:
    job = task.job
    job.announce("library search")
    limits = Limits(job.budget.remaining, leeway=job.budget.leeway)
    for script in await job.backend.search_library(job.goal, limits):
        yield Reduction(script)
