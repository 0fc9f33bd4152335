"""The agent's tools, for a caller that brings its own model."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from sidelemma.core import events
from sidelemma.core.budget import Budget
from sidelemma.core.search import Task
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.rules.tools import LEAN_TOOLS, Access, ToolContext, project_tools
from sidelemma.jobs.prove.rules.tools.files import inside, source
from sidelemma.jobs.prove.rules.tools.proving import ProofAtSorry
from sidelemma.jobs.prove.rules.tools.tool import Arguments, Tool, tools
from sidelemma.jobs.prove.rules.workbench import Workbench
from sidelemma_lean.backend import Goal, Hole
from sidelemma_lean.lake.paths import home_of
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot
from sidelemma_prompts import clipped

__all__ = ["LEAN_TOOLS", "Access", "Arguments", "ProofAtSorry", "Tool", "ToolContext"]
__all__ += ["access_of", "clipped", "context_for", "inside", "project_tools", "source", "tools"]

_SEARCHES_A_CALL = 3
"""A call gets this many times `time` for automation in all; a client will not wait for long."""


def access_of(path: Path, settings: Settings) -> Access:
    return Access(home_of(path), settings.loogle, settings.leansearch, settings.agent_documents)


@asynccontextmanager
async def context_for(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings,
    listener: events.Listener,
    on_draft: Callable[[str], None],
) -> AsyncIterator[ToolContext]:
    async with leased(pool, snapshot, settings) as lease:

        def bench_for(hole: Hole) -> Workbench:
            budget = Budget(_SEARCHES_A_CALL * settings.time)
            task = Task(
                lease.backend,
                Goal(hole),
                settings.policy,
                budget,
                listener,
                tactics=settings.tactics,
            )
            return Workbench(task, settings.time / 2, on_draft=on_draft)

        yield ToolContext(lease.backend, snapshot, bench_for)
