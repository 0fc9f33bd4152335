"""`prove` over many files: rounds of growing effort, each in the order of the imports."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from sidelemma.core import events
from sidelemma.jobs.common.batch import Batch
from sidelemma.jobs.common.limits import require_within_limits
from sidelemma.jobs.common.ordering import in_order
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.buffer import InMemory
from sidelemma.jobs.prove.filling import Effort, Filling, Slot
from sidelemma.jobs.prove.rebuilding import Rebuilder
from sidelemma.jobs.prove.results import Result
from sidelemma.models.protocol import ModelUnusable
from sidelemma_lean.certify import Certificate, Change
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.modules import by_home
from sidelemma_lean.lake.paths import real
from sidelemma_lean.source.text import Snapshot


class Remote(Protocol):
    async def search(self, snapshot: Snapshot, slots: Sequence[Slot], settings: Settings) -> None:
        """A slot for which it finds nothing is searched here."""


@dataclass(frozen=True)
class Order:
    """What the user asked for."""

    paths: Sequence[Path]
    scope: Sequence[Path]
    """All the files that were named, before any choice among them. Lake may build these."""
    line: int | None = None
    declaration: str | None = None


@dataclass(eq=False)
class File:
    path: Path
    filling: Filling | None = None
    """None if it has no hole, or cannot be read."""
    settings: Settings = field(default_factory=Settings)
    rebuilder: Rebuilder | None = None
    failure: str | None = None
    applied: list[Certificate] = field(default_factory=list)
    is_careful: bool = False
    """Its proofs did harm together, so the guard checks each on its own."""
    is_rewound: bool = False
    """Some have been taken out since its last visit."""
    told: dict[Slot, str] = field(default_factory=dict)

    @property
    def slots(self) -> list[Slot]:
        return (self.filling and self.filling.slots) or []

    @property
    def is_unread(self) -> bool:
        return bool(self.filling and self.filling.slots is None and not self.failure)


@dataclass
class Run:
    batch: Batch
    order: Order
    settings: Settings
    """For the run as a whole."""
    on_result: Callable[[Path, Result], None]
    remote: Remote | None = None
    files: list[File] = field(default_factory=list)
    is_cut_short: bool = False
    _stop: ModelUnusable | None = None

    async def all(self) -> None:
        self._visits = asyncio.Semaphore(self.settings.jobs)
        self.files = [self._read(path) for path in self.order.paths]
        if len(self.order.scope) > 1:
            for file in self.files:
                await self._before_the_worker(file)
            if any(self._is_unfinished(file) for file in self.files):
                await self._find_imports()
        limit = self.settings.total_time
        deadline = asyncio.get_running_loop().time() + limit if limit else None
        await self._rounds(deadline)
        while await self._settle():  # The time ran out within a round.
            await self._round(Effort.NONE, is_last=True)
        for file in self.files:
            self._tell(file, [s for s in file.slots if s.is_answered or not file.failure])

    def _read(self, path: Path) -> File:
        file, order = File(path), self.order
        try:
            if (snapshot := Snapshot.read(path)).possible_holes:
                self.batch.writer.open(snapshot)
                file.settings = self.batch.settings_for(path)
                require_within_limits(snapshot, file.settings)
                within = snapshot.line(order.line) if order.line else None
                buffer = InMemory(snapshot, partial(self._apply, file))
                file.filling = Filling(buffer, within, order.declaration)
        except SidelemmaError as error:
            file.failure = str(error)
        return file

    async def _before_the_worker(self, file: File) -> None:
        """The order of the imports is not known until the worker is compiled."""
        if not file.filling:
            return
        proved = file.filling.before_the_worker(self.batch.context(file.settings))
        with contextlib.suppress(SidelemmaError):  # The file's first round will say what is wrong.
            async with contextlib.aclosing(proved) as slots:
                async for slot in slots:
                    if slot.is_settled and not self.batch.writer.deferred(file.path):
                        self._tell(file, [slot])
        self.batch.reporter.finish(file.path)

    def _is_unfinished(self, file: File) -> bool:
        is_deferred = bool(self.batch.writer.deferred(file.path))
        return is_deferred or self._has_work(file, Effort.MODEL, is_last=True)

    async def _find_imports(self) -> None:
        with_holes = {real(file.path): file for file in self.files if file.filling}
        for scope in by_home(self.order.scope).values():
            if not (chosen := [with_holes[real(p)] for p in scope if real(p) in with_holes]):
                continue
            try:
                may_build, writes = chosen[0].settings.build, self.batch.writer.counts
                rebuilder = await Rebuilder.of(
                    self.batch.pool, scope, may_build, writes, self.batch.reporter.notice
                )
                await rebuilder.prepare([file.path for file in chosen], may_build)
            except SidelemmaError as error:
                for file in chosen:
                    file.failure = str(error)
            else:
                for file in chosen:
                    file.rebuilder = rebuilder

    def _efforts(self) -> list[Effort]:
        waiting = [file for file in self.files if file.filling]
        holes = sum(len(file.filling.given.possible_holes) for file in waiting if file.filling)
        wanted = {
            Effort.QUICK: holes > 1 or self.remote,
            Effort.BRIEF: holes > 1 and self.settings.total_time,
            Effort.SEARCH: True,
            Effort.MODEL: any(self.batch.models.can_prove(file.settings) for file in waiting),
        }
        return [effort for effort, is_wanted in wanted.items() if is_wanted]

    async def _rounds(self, deadline: float | None) -> None:
        efforts = self._efforts()
        try:
            async with asyncio.timeout_at(deadline):
                for effort in efforts:
                    await self._round(effort, is_last=effort == efforts[-1])
                    while await self._settle():
                        await self._round(effort, is_last=effort == efforts[-1])
        except TimeoutError:
            self.is_cut_short = True
            self.batch.reporter.notice(
                f"The run has had its {self.settings.total_time:g} s (`total_time`). "
                "The next one goes on from here."
            )
        self.is_cut_short |= bool(self._stop)

    async def _round(self, effort: Effort, is_last: bool) -> None:
        """A file waits for those that it imports, if their proofs can reach it."""
        waiting = {file.path: file for file in self.files if file.filling}

        def after(path: Path) -> set[Path]:
            rebuilder = waiting[path].rebuilder
            return rebuilder.imports_of(path) if rebuilder and self.batch.writer.writes else set()

        async def visit(path: Path) -> None:
            if self._has_work(file := waiting[path], effort, is_last):
                await self._visit(file, effort, is_last, max(1, self.settings.jobs // len(waiting)))

        # A visit takes one of the jobs only once its imports are built.
        await in_order([*waiting], after, visit, len(waiting))

    def _has_work(self, file: File, effort: Effort, is_last: bool) -> bool:
        if file.failure:
            return False
        if file.is_unread:
            return effort > Effort.NONE
        is_behind = bool(file.rebuilder and file.rebuilder.is_behind(file.path))
        may_land = is_behind or file.is_rewound or (is_last and file.settings.allow_conditional)
        return any(slot.wants(effort) or (slot.is_waiting and may_land) for slot in file.slots)

    async def _visit(self, file: File, effort: Effort, is_last: bool, jobs: int) -> None:
        """A conditional proof goes in only in the last round, when nothing can better it."""
        assert file.filling
        filling, settings, file.is_rewound = file.filling, file.settings, False
        settings = replace(
            settings, allow_conditional=settings.allow_conditional and is_last, jobs=jobs
        )
        try:
            if file.rebuilder:
                await file.rebuilder.rebuild_imports(file.path)
            asked = [slot for slot in file.slots if slot.wants(effort)]
            if self.remote and asked and effort in (Effort.BRIEF, Effort.SEARCH):
                self.batch.reporter.listen(events.Trying(file.path, "searching on the cluster"))
                text = filling.buffer.current.snapshot
                await self.remote.search(text, asked, effort.applied_to(settings))
            context = self.batch.context(settings)
            async with self._visits:
                if self._stop and effort == Effort.MODEL:
                    raise self._stop
                async with contextlib.aclosing(filling.advance(context, effort)) as slots:
                    async for slot in slots:
                        is_deferred = slot.applied and self.batch.writer.deferred(file.path)
                        if (slot.is_settled or is_last) and not is_deferred:
                            self._tell(file, [slot])
        except SidelemmaError as error:
            file.failure = str(error)
            if isinstance(error, ModelUnusable):
                self._stop = error
        finally:
            self.batch.reporter.finish(file.path)

    async def _apply(self, file: File, change: Change) -> None:
        await (self.batch.writer.apply if file.is_careful else self.batch.writer.apply_or_defer)(
            change
        )
        assert isinstance(change, Certificate)
        file.applied.append(change)

    async def _settle(self) -> bool:
        """The proofs that other text can observe are checked together. False if there are none."""
        waiting = {file.path: file for file in self.files if self.batch.writer.deferred(file.path)}
        counts = {path: len(self.batch.writer.deferred(path)) for path in waiting}
        for path, failure in (await self.batch.writer.settle([*waiting])).items():
            file = waiting[path]
            assert file.filling
            del file.applied[-counts[path] :]
            file.filling.rewind(file.applied)
            file.is_careful = file.is_rewound = True
            file.failure = str(failure) if failure else file.failure
        for file in waiting.values():
            self._tell(file, [slot for slot in file.slots if slot.applied])
        return bool(waiting)

    def _tell(self, file: File, slots: Sequence[Slot]) -> None:
        for slot in slots:
            if file.told.get(slot) != (result := slot.result).status:
                file.told[slot] = result.status
                self.on_result(file.path, result)
