"""Lemmas are worked on at once, but share one Lean process.

A task has the turn except while it waits for a model or for other lemmas. So calls overlap, and no
search loses its state or its time to another.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turns:
    def __init__(self, width: int = 1) -> None:
        self.width = width
        """How many lemmas of one reduction may be under way."""
        self.claims: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        """By a lemma's name; held by the one task that works on it."""
        self._lock = asyncio.Lock()
        self._holder: object = None

    async def _take(self) -> None:
        await self._lock.acquire()
        self._holder = asyncio.current_task()

    def _drop(self) -> bool:
        if has_it := self._holder is asyncio.current_task():
            self._holder = None
            self._lock.release()
        return has_it

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        await self._take()
        try:
            yield
        finally:
            self._drop()

    @asynccontextmanager
    async def lent(self) -> AsyncIterator[None]:
        """The first task needs no turn: while it runs, there is no other."""
        had_it = self._drop()
        try:
            yield
        finally:
            if had_it:
                await self._take()
