"""The file in which problems and steps that come in words are stated. It is never written."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from sidelemma.core.search import Task
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot


async def library_for(pool: Pool, path: Path, settings: Settings) -> str:
    """`Mathlib` if the project has it; otherwise empty."""
    return "Mathlib" if (await pool.project(path, settings.build)).source_of("Mathlib") else ""


@asynccontextmanager
async def scratch_task(context: Context, path: Path, library: str) -> AsyncIterator[Task]:
    """On the placeholder of a file that imports just `library`."""
    from sidelemma.jobs.solve.formalize import PLACEHOLDER

    imports = f"import {library}\n\n" if library else ""
    snapshot = Snapshot(path, f"{imports}set_option autoImplicit false\n\n{PLACEHOLDER}")
    async with context.pool.lease(snapshot, context.settings.build, part="decision") as lease:
        (hole,) = await lease.backend.holes(snapshot)
        yield context.task(lease, hole)
