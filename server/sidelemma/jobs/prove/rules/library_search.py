"""Lean's `exact?`. Its index takes seconds to build, so it comes after our own selection."""

from collections.abc import AsyncGenerator

from sidelemma.core.graph import Reduction
from sidelemma.core.search import Task
from sidelemma_lean.backend import Limits


async def library_search(task: Task) -> AsyncGenerator[Reduction, None]:
    task.announce("library search")
    limits = Limits(task.budget.remaining, leeway=task.budget.leeway)
    for script in await task.backend.search_library(task.goal, limits):
        yield Reduction(script)
