"""Working on several files at once, each after those that it must wait for."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path

from sidelemma_lean.lake.paths import real
from sidelemma_lean.running.tasks import task_group


async def in_order(
    paths: Sequence[Path],
    after: Callable[[Path], Iterable[Path]],
    visit: Callable[[Path], Awaitable[None]],
    jobs: int,
) -> None:
    done, visits = {real(path): asyncio.Event() for path in paths}, asyncio.Semaphore(jobs)

    async def in_turn(path: Path) -> None:
        for other in done.keys() & after(path):
            await done[other].wait()
        async with visits:
            await visit(path)
        done[real(path)].set()

    async with task_group() as group:
        for path in paths:
            group.create_task(in_turn(path))
