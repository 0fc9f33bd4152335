"""One worker process with the text that it has open. It is restarted after a hang or a crash."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from sidelemma_lean.backend import Goal, Hole, Limits, Message
from sidelemma_lean.backend.resident import Resident, stopped_on, unloadable
from sidelemma_lean.errors import LeanStopped, SidelemmaError
from sidelemma_lean.lake.project import Project, Setup
from sidelemma_lean.running import process
from sidelemma_lean.running.memory import OverMemoryLimit
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_lean.worker import wire
from sidelemma_lean.worker.connection import Connection, RequestFailed

_GRACE_SECONDS = 2.0
"""How long past its limit a candidate may run before its process is killed."""
_STOPPING_SECONDS = 0.25
"""What Lean gets to stop by itself, before the end of a request's leeway."""


class Host(Resident):
    def __init__(
        self, program: Path, project: Project, load_seconds: float, missing: Collection[str] = ()
    ) -> None:
        super().__init__(project, load_seconds)
        self._program, self.missing = program, missing
        self._connection: Connection | None = None
        self._open: Snapshot | None = None
        self._has_imports = False
        self._files: set[Path] = set()
        """Those that the process has opened."""
        self._own: list[str] = []
        self._loaded = -1  # the offset through which `_open` is elaborated

    @property
    def pid(self) -> int | None:
        return self._connection.pid if self._connection and self._connection.is_alive else None

    def adopt(self, setup: Setup) -> None:
        assert self.serves(setup)
        if setup != self.setup:
            self.setup, self._open = setup, None
            self._own = self.project.own_modules(setup)

    async def stop(self, reason: LeanStopped | None = None) -> None:
        if self._connection:
            await self._connection.stop(reason)

    async def _connected(self) -> Connection:
        if self._connection is None or not self._connection.is_alive:
            await self.stop()
            self._open, self._has_imports, self._files = None, False, set()
            self._connection = await Connection.start(self._program, self.project)
            if self.is_polite:
                process.lower_priority(self._connection.pid)
        return self._connection

    async def _load(self, snapshot: Snapshot, op: str, **arguments: Any) -> Any:
        """A request that runs the user's own text, under the limit for loading."""
        try:
            connection = await self._connected()
            if self._open != snapshot:
                await self._send_text(connection, snapshot)
            return await connection.request({"op": op, **arguments}, self.load_seconds)
        except OverMemoryLimit:
            raise
        except LeanStopped as error:
            raise stopped_on(snapshot, error) from error

    async def _send_text(self, connection: Connection, snapshot: Snapshot) -> None:
        assert self.setup
        self._open = None
        # The list of imported files can be megabytes long, and is read only once.
        setup = {**self.setup.lake, "importArts": {}} if self._has_imports else self.setup.lake
        message = {"path": str(snapshot.path), "text": snapshot.text, "setup": setup}
        message |= {"overlay": self.setup.overlay} if self.setup.overlay else {}
        asyncio.get_running_loop().call_soon(wire.warm_up)
        try:
            await connection.request({"op": "open", "own": self._own, **message}, self.load_seconds)
        except RequestFailed as error:
            await self.stop()
            raise unloadable(snapshot, str(error)) from error
        self._open, self._loaded, self._has_imports = snapshot, -1, True
        self._files.add(snapshot.path)

    async def load_imports(self, snapshot: Snapshot) -> None:
        await self._send_text(await self._connected(), snapshot)

    async def header(self, snapshot: Snapshot) -> wire.Json:
        message = {"op": "header", "text": snapshot.text}
        try:
            reply = await (await self._connected()).request(message, self.load_seconds)
        except LeanStopped:  # It died while idle, which says nothing about this file.
            reply = await (await self._connected()).request(message, self.load_seconds)
        for error in (wire.read(Message, data) for data in reply["errors"]):
            raise SidelemmaError(
                f"{snapshot.path}:{error.position.line}: Lean cannot read the start of the file: "
                f"{error.headline}. Fix that first."
            )
        return dict(reply["header"])

    async def holes(self, snapshot: Snapshot, within: Span | None = None) -> list[Hole]:
        words = [w for w in snapshot.possible_holes if within is None or w.touches(within)]
        if not words:
            return []
        asked = Span(words[0].start, words[-1].start)
        found = await self._load(
            snapshot, "holes", isWhole=not within, **wire.ends(snapshot, asked)
        )
        self._loaded = max(self._loaded, words[-1].start)
        holes = wire.read_all(Hole, found, snapshot)
        return [hole for hole in holes if within is None or hole.span.touches(within)]

    async def _at(self, hole: Hole, op: str, seconds: float, /, **arguments: Any) -> Any:
        """A request about a hole. Reloading after a restart does not count against its limit."""
        connection = await self._connected()
        if self._open != hole.snapshot or self._loaded < hole.span.start:
            await self.holes(hole.snapshot, hole.span)
        place = wire.place(hole.snapshot, hole.span.start)
        return await connection.request({"op": op, "hole": place, **arguments}, seconds)

    async def _on_goal(self, goal: Goal, op: str, limits: Limits, **arguments: Any) -> wire.Json:
        if limits.leeway <= _STOPPING_SECONDS:
            return {"failed": "out of time"}
        patience = min(limits.seconds + _GRACE_SECONDS, limits.leeway)
        limits = replace(limits, seconds=min(limits.seconds, limits.leeway - _STOPPING_SECONDS))
        try:
            reply = await self._at(
                goal.hole, op, patience, goal=goal.index, limits=wire.limits(limits), **arguments
            )
        except LeanStopped as error:
            if self._loaded < goal.hole.span.start:
                raise  # The file is at fault, not the candidate.
            return {"failed": str(error), "during": self._connection and self._connection.trying}
        return {"failed": "out of time"} if "exhausted" in reply else dict(reply)
