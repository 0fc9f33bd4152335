"""Starting on later items while an earlier one is slow."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, Self, TypeVar

T = TypeVar("T")

_PATIENCE_SECONDS = 0.5
"""A proof that is found ahead is certified twice, so quick proofs go faster one by one."""


class Ahead(Generic[T]):
    def __init__(self, items: Iterable[T], work: Callable[[T], Awaitable[bool]], jobs: int) -> None:
        """`work` says whether it found a proof."""
        self._waiting, self._work, self._jobs = deque(items), work, jobs
        self._started: dict[T, asyncio.Task[None]] = {}
        self._is_patient = True

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._started.values():
            task.cancel()
        await asyncio.gather(*self._started.values(), return_exceptions=True)

    async def _timed(self, item: T) -> None:
        start = time.monotonic()
        found = await self._work(item)
        self._is_patient = found and time.monotonic() - start < _PATIENCE_SECONDS

    def _start_next(self) -> asyncio.Task[None]:
        item = self._waiting.popleft()
        self._started[item] = asyncio.create_task(self._timed(item))
        return self._started[item]

    async def finish(self, item: T) -> None:
        """Items are finished in their order."""
        task = self._started.get(item) or self._start_next()
        await asyncio.wait([task], timeout=_PATIENCE_SECONDS if self._is_patient else 0)
        while not task.done():
            running = [other for other in self._started.values() if not other.done()]
            while self._waiting and len(running) < self._jobs:
                running.append(self._start_next())
            await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        self._started.pop(item).result()
