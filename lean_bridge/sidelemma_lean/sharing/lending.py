"""A server's pool, which commands use too."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from sidelemma_lean.cache import exclusive
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.pool.choice import Choice
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.sharing.address import address_for
from sidelemma_lean.sharing.channel import Caller, Channel, Closed
from sidelemma_lean.sharing.conditions import (
    Conditions,
    code_version,
    conditions,
    first_difference,
    lean_conditions,
)

_caller: ContextVar[Channel | None] = ContextVar("caller", default=None)


async def is_served(root: Path) -> bool:
    try:
        await (await Caller.to(address_for(root))).aclose()
    except Closed:
        return False
    return True


class LendingPool(Pool):
    """Its processes share one limit of memory. `limits` gives what `limit` takes, as it is now."""

    def __init__(
        self,
        size: int,
        job_megabytes: int,
        limits: Callable[[], tuple[float, float, float]],
        notify: Callable[[str], None],
    ) -> None:
        def tell(text: str) -> None:
            if (caller := _caller.get()) and caller.is_open:
                caller.send("notice", text)
            else:
                notify(text)

        super().__init__(size, notify=tell, job_megabytes=job_megabytes)
        self._has_one_limit = True
        self._limits, self._code = limits, code_version()
        self._loaded_under: dict[Path, Conditions] = {}
        self.limit(*limits())

    def _is_current(self, choice: Choice) -> bool:
        home = choice.project.home
        return super()._is_current(choice) and self._loaded_under.get(home) == lean_conditions(home)

    async def _prepare(self, home: Path, may_build: bool) -> None:
        before = lean_conditions(home)
        await super()._prepare(home, may_build)
        self._loaded_under[home] = before

    async def objection(self, home: Path, theirs: Conditions, jobs: int) -> str | None:
        """Why a command had better start processes of its own."""
        self.limit(*self._limits())
        ours = conditions(home, self._code, self._load_seconds, self._megabytes)
        if different := first_difference(ours, theirs):
            return f"{different} is not the same there"
        return f"it has only {self._size} Lean processes" if jobs > self._size else None

    async def ready_choice(self, home: Path) -> Choice | None:
        """None while the worker is compiled. A command has its own ways to spend that time."""
        if await self.is_compiling(home / "Any.lean"):
            return None
        return self._projects[home]

    @asynccontextmanager
    async def lent_in(self, root: Path) -> AsyncIterator[asyncio.Event]:
        """Of several servers in a folder one lends, and the next when it ends; the event says when.

        Raises `SidelemmaError` if there can be no socket.
        """
        listening = asyncio.Event()
        task = asyncio.create_task(self._listen(address_for(root), listening))
        try:
            yield listening
        finally:
            await _ended(task)

    async def _listen(self, address: Path, listening: asyncio.Event) -> None:
        visits: set[asyncio.Task[None]] = set()

        def receive(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            visits.add(visit := asyncio.create_task(_Visit(self, Channel(reader, writer)).run()))
            visit.add_done_callback(visits.discard)

        try:
            async with exclusive(address.with_suffix(".lock")):
                server = await asyncio.start_unix_server(receive, address)
                listening.set()
                try:
                    await asyncio.Future()
                finally:
                    address.unlink(missing_ok=True)
                    server.close()
                    await _ended(*visits)
        except OSError as error:
            self._notify(f"Commands cannot use this server: {address}: {error.strerror or error}.")


async def _ended(*tasks: asyncio.Task[None]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class _Visit:
    """Requests go to the pool, or after `lease` to that lease, until the caller goes."""

    def __init__(self, pool: LendingPool, channel: Channel) -> None:
        self._pool, self._channel = pool, channel
        self._requests: asyncio.Queue[tuple[str, Any, Any]] = asyncio.Queue()
        self._held = AsyncExitStack()
        self._lease: Lease | None = None

    async def run(self) -> None:
        _caller.set(self._channel)
        answering = asyncio.create_task(self._answer_all())
        try:
            with contextlib.suppress(Closed):
                while True:
                    self._requests.put_nowait(await self._channel.receive())
        finally:
            await _ended(answering)
            await self._channel.aclose()

    async def _answer_all(self) -> None:
        async with self._held:
            while True:
                request = await self._requests.get()
                try:
                    self._channel.send("answer", await self._answer(*request))
                except Exception as error:  # The command decides what a failure means.
                    self._channel.send_failure(error)

    async def _answer(self, name: str, arguments: Any, named: Any) -> object:
        if self._lease:
            return await self._lease.request(name, *arguments, **named)
        if name == "lease":
            return await self._begin_lease(*arguments, **named)
        return await getattr(self._pool, name)(*arguments, **named)

    async def _begin_lease(self, *arguments: Any, **named: Any) -> Setup | None:
        """A setup can be megabytes long, so one that the caller has is not sent back."""
        lease = self._pool.lease(*arguments, **named)
        self._lease = await self._held.enter_async_context(lease)
        return None if named["setup"] else self._lease.setup
