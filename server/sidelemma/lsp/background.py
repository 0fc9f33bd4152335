"""The queue of chores: one at a time, and none at the start of a job that the user asked for."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from enum import IntEnum

from sidelemma.lsp.document import Document


class Chore(IntEnum):
    """The most urgent first."""

    DRAW = 0
    CHECK = 1
    PROVE_AHEAD = 2


_HOLD_SECONDS = 5
_Entry = tuple[Chore, Document]


class Background:
    def __init__(
        self,
        work: Callable[[Chore, Document], Coroutine[None, None, None]],
        on_cancel: Callable[[Chore, Document], None],
    ) -> None:
        """`on_cancel` hears of each chore that the user has called off."""
        self._work, self._on_cancel = work, on_cancel
        self._waiting: list[_Entry] = []
        self._running: _Entry | None = None
        self._task: asyncio.Task[None] | None = None
        self._holds: set[object] = set()

    def request(self, chore: Chore, document: Document) -> None:
        """The latest request goes first: it is for the file that the user is looking at."""
        if document.is_prose and chore != Chore.DRAW:
            return
        entry = (chore, document)
        if self._running and (self._running == entry or self._running[0] > chore):
            self._interrupt()
        self._waiting = [entry, *(other for other in self._waiting if other != entry)]
        self._advance()

    def forget(self, document: Document | None = None) -> list[_Entry]:
        """Drops the chores of one document, or of all, and returns them."""
        if self._running and document in (None, self._running[1]):
            self._interrupt()
        dropped = [entry for entry in self._waiting if document in (None, entry[1])]
        self._waiting = [entry for entry in self._waiting if entry not in dropped]
        return dropped

    def cancel(self) -> None:
        for entry in self.forget():
            self._on_cancel(*entry)

    @contextmanager
    def held(self) -> Iterator[None]:
        """A job gets the warm process. If it takes long, the chores go on beside it."""

        def lift() -> None:
            self._holds.discard(timer)
            self._advance()

        timer = asyncio.get_running_loop().call_later(_HOLD_SECONDS, lift)
        self._holds.add(timer)
        self._interrupt()
        try:
            yield
        finally:
            timer.cancel()
            lift()

    async def close(self) -> None:
        self._holds.add("closed")
        self.forget()
        if self._task:
            await asyncio.wait([self._task])

    def _interrupt(self) -> None:
        if self._running and self._task:
            if self._running not in self._waiting:
                self._waiting.insert(0, self._running)
            self._running = None
            self._task.cancel()

    def _advance(self) -> None:
        if self._waiting and not (self._holds or self._task):
            self._running = min(self._waiting, key=lambda entry: entry[0])
            self._waiting.remove(self._running)
            self._task = asyncio.create_task(self._work(*self._running))
            self._task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        if task.cancelled() and self._running:  # Not by us, so from its progress display.
            self._on_cancel(*self._running)
        self._running = self._task = None
        self._advance()
