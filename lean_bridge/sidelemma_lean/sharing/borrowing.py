"""A command's pool. It uses a server's processes where it can, and otherwise its own."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sidelemma_lean.backend.declarations import Declaration, Vertex
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import home_of, located, project_root, real
from sidelemma_lean.lake.project import Project, Setup
from sidelemma_lean.pool.choice import Choice, Process
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.sharing.address import addresses_above
from sidelemma_lean.sharing.channel import Caller, Closed
from sidelemma_lean.sharing.conditions import code_version, conditions
from sidelemma_lean.source.text import Snapshot

_T = TypeVar("_T")
_GREETING_SECONDS = 10.0
"""A server that was suspended still accepts connections."""


class _BorrowedLease(Lease):
    """If the server ends, the request is made again to a process of the command's own."""

    def __init__(
        self,
        borrow: Callable[[], AbstractAsyncContextManager[Process]],
        setup: Setup,
        version: str,
        caller: Caller,
        call_again: Callable[[], Awaitable[tuple[Caller, Setup]]],
    ) -> None:
        super().__init__(borrow, setup, version)
        self._caller: Caller | None = caller
        self._call_again = call_again

    async def request(self, name: str, /, *arguments: Any, **named: Any) -> Any:
        if self._caller:
            try:
                if not self._caller.is_open:
                    self._caller, _ = await self._call_again()
                return await self._caller.ask(name, *arguments, **named)
            except Closed:
                self._caller = None
        return await super().request(name, *arguments, **named)

    async def release(self) -> None:
        if self._caller:
            await self._caller.aclose()
        await super().release()


class BorrowingPool(Pool):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._servers: dict[Path, Path] = {}
        """For each project that is served, the address."""

    async def _prepare(self, home: Path, may_build: bool) -> None:
        self._servers.pop(home, None)
        # Without Lake, nothing tells when an import from LEAN_PATH has changed.
        if project_root(home) or not os.environ.get("LEAN_PATH"):
            for address in addresses_above(home):
                with suppress(Closed, SidelemmaError):  # Loading it here will say what is wrong.
                    if choice := await self._choice_at(address, home):
                        self._projects[home], self._servers[home] = choice, address
                        return
        await super()._prepare(home, may_build)

    async def _choice_at(self, address: Path, home: Path) -> Choice | None:
        async with aclosing(await Caller.to(address)) as caller:
            ours = conditions(home, code_version(), self._load_seconds, self._megabytes)
            try:
                async with asyncio.timeout(_GREETING_SECONDS):
                    objection = await caller.ask("objection", home, ours, self._size)
            except TimeoutError:
                objection = "it does not answer"
            if objection:
                self._notify(f"The server that runs for this project is not used: {objection}.")
                return None
            choice: Choice | None = await caller.ask("ready_choice", home)
            return choice

    async def _server_for(self, path: Path, may_build: bool = False) -> Path | None:
        """Only this process knows which project a file outside every project's folder is in."""
        await self.project(path, may_build)
        home = home_of(path)
        return self._servers.get(home) if located(path).is_relative_to(real(home)) else None

    async def _there_or_here(
        self, address: Path | None, here: Callable[..., Awaitable[_T]], *arguments: object
    ) -> _T:
        if address:
            with suppress(Closed):
                async with aclosing(await Caller.to(address, self._notify)) as caller:
                    answer: _T = await caller.ask(here.__name__, *arguments)
                    return answer
        return await here(*arguments)

    async def header(self, snapshot: Snapshot) -> dict[str, Any]:
        address = await self._server_for(snapshot.path)
        return await self._there_or_here(address, super().header, snapshot)

    async def setup(self, snapshot: Snapshot, may_build: bool = False) -> Setup:
        address = await self._server_for(snapshot.path, may_build)
        return await self._there_or_here(address, super().setup, snapshot, may_build)

    async def read_build(self, snapshot: Snapshot) -> tuple[list[Declaration], Setup, bool] | None:
        address = await self._server_for(snapshot.path)
        return await self._there_or_here(address, super().read_build, snapshot)

    async def read_dependencies(
        self, project: Project, module: str, roots: Sequence[str], own: Sequence[str]
    ) -> list[Vertex]:
        address, here = self._servers.get(project.home), super().read_dependencies
        return await self._there_or_here(address, here, project, module, roots, own)

    @asynccontextmanager
    async def lease(
        self,
        snapshot: Snapshot,
        may_build: bool = False,
        disposable: bool = False,
        part: str | None = None,
        setup: Setup | None = None,
    ) -> AsyncIterator[Lease]:
        wanted = (snapshot, may_build, disposable, part)
        called = None
        if address := await self._server_for(snapshot.path, may_build):
            with suppress(Closed):
                called = await self._lease_at(address, wanted, setup)
        if not (address and called):
            async with super().lease(*wanted, setup) as lease:
                yield lease
            return
        caller, known = called
        project = self._projects[home_of(snapshot.path)].project
        borrow = partial(self._borrow, project, known, disposable, part)
        call_again = partial(self._lease_at, address, wanted, known)
        lease = _BorrowedLease(borrow, known, self.choice(project).version, caller, call_again)
        try:
            yield lease
        finally:
            await lease.release()

    async def _lease_at(
        self, address: Path, wanted: Sequence[object], setup: Setup | None
    ) -> tuple[Caller, Setup]:
        caller = await Caller.to(address, self._notify)
        try:
            found: Setup = await caller.ask("lease", *wanted, setup=setup)
            return caller, setup or found
        except BaseException:
            await caller.aclose()
            raise
