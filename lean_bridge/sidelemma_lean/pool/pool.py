"""A bounded set of back ends: started on demand, shared between files, stopped when idle."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from sidelemma_lean.backend.declarations import Declaration, Vertex
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.artifacts import built_parts, may_have_examples
from sidelemma_lean.lake.paths import configuration_stamp, home_of
from sidelemma_lean.lake.project import Project, Setup
from sidelemma_lean.lake.setups import Setups, guess, keep_as_guess
from sidelemma_lean.pool.choice import Choice, Process, choose, may_stand_in_meanwhile
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.running.memory import JobSlots, OverMemoryLimit, private_bytes
from sidelemma_lean.running.tasks import task_group
from sidelemma_lean.source.text import Snapshot
from sidelemma_lean.worker.driver import Worker

_PATROL_SECONDS = 0.25


class Pool:
    """Up to `size` jobs run at once, as far as each can have `job_megabytes` of free memory.

    `megabytes` limits each job. An editor's workers share that much, and run below normal priority.
    A pool for `only_checks` does not wait for the search to be compiled, and may be without it.
    """

    def __init__(
        self,
        size: int = 1,
        load_seconds: float = 600,
        idle_seconds: float = 300,
        notify: Callable[[str], None] = lambda _: None,
        *,
        is_for_editor: bool = False,
        only_checks: bool = False,
        job_megabytes: int = 0,
        megabytes: float = math.inf,
    ) -> None:
        self._size, self._is_for_editor = size, is_for_editor
        self._has_one_limit, self._only_checks = is_for_editor, only_checks
        self._load_seconds = load_seconds
        self._idle_seconds = idle_seconds
        self._megabytes = megabytes
        self._patrol: asyncio.Task[None] | None = None
        self._notify = notify
        self._slots = JobSlots(size, job_megabytes, notify)
        self._projects: dict[Path, Choice] = {}
        self._setups = Setups()
        self._preparing: dict[Path, asyncio.Task[None]] = {}
        self._compiling: dict[Path, asyncio.Future[Project]] = {}
        """Each has its result once the project is loaded, if its worker has still to be built."""
        self._first_parts: dict[Path, asyncio.Task[Choice]] = {}
        """For an editor, the worker for checks is built before the whole."""
        self._loading = asyncio.Lock()
        self._busy: set[Process] = set()
        self._idle: dict[Process, asyncio.Task[None]] = {}  # oldest first, each with its timer

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def limit(self, load_seconds: float, idle_seconds: float, megabytes: float) -> None:
        """For the jobs from now on."""
        self._load_seconds, self._idle_seconds = load_seconds, idle_seconds
        self._megabytes = megabytes
        self._slots.most_bytes = megabytes * 2**20 if self._has_one_limit else math.inf

    async def close(self) -> None:
        tasks = [*self._preparing.values(), *filter(None, [self._patrol])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*map(self._retire, [*self._idle, *self._busy]))

    def _is_current(self, choice: Choice) -> bool:
        return choice.project.stamp == configuration_stamp(choice.project.home) and choice.is_usable

    def _preparation(self, home: Path, may_build: bool) -> asyncio.Task[None] | None:
        """None if the project is ready."""
        known = self._projects.get(home)
        if known and self._is_current(known):
            return None
        if home not in self._preparing or self._preparing[home].done():
            self._compiling[home] = asyncio.get_running_loop().create_future()
            self._preparing[home] = task = asyncio.create_task(self._prepare(home, may_build))
            task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._preparing[home]

    async def project(self, path: Path, may_build: bool = False) -> Project:
        """The file's project, with the worker built for its toolchain."""
        if preparing := self._preparation(home := home_of(path), may_build):
            # A job that is cancelled must not throw away a half-compiled worker.
            await asyncio.shield(preparing)
        return replace(self._projects[home].project, load_seconds=self._load_seconds)

    async def _without_worker(self, path: Path, may_build: bool) -> Project | None:
        """The file's project if its worker is being compiled. Raises like `project`."""
        if preparing := self._preparation(home := home_of(path), may_build):
            compiling = self._compiling[home]
            either: list[asyncio.Future[Any]] = [preparing, compiling]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not preparing.done():
                return replace(compiling.result(), load_seconds=self._load_seconds)
            preparing.result()
        return None

    async def is_compiling(self, path: Path) -> bool:
        """Whether the worker for the file's project is."""
        return await self._without_worker(path, may_build=False) is not None

    async def project_at_once(self, path: Path, may_build: bool = False) -> Project:
        """Its worker may still be compiling, so this is for what needs no back end."""
        return await self._without_worker(path, may_build) or await self.project(path, may_build)

    @asynccontextmanager
    async def stand_in(self, path: Path, may_build: bool = False) -> AsyncIterator["Pool | None"]:
        """A pool of `lean --server` for the file's project, if its worker is being compiled."""
        if not (project := await self._without_worker(path, may_build)):
            yield None
            return
        async with self._beside(Choice(project, None, "the worker is being compiled")) as other:
            yield other

    @asynccontextmanager
    async def for_checks(self, path: Path) -> AsyncIterator["Pool"]:
        """This pool, or one that can check the file already while the search is being compiled."""
        if await self.is_compiling(path) and (first := self._first_parts.get(home_of(path))):
            async with self._beside(await asyncio.shield(first)) as other:
                yield other
        else:
            yield self

    def _beside(self, choice: Choice) -> "Pool":
        other = Pool(1, self._load_seconds, notify=self._notify, megabytes=self._megabytes)
        other._projects[choice.project.home] = choice
        return other

    def choice(self, project: Project) -> Choice:
        """For a project that this pool has given."""
        return self._projects[project.home]

    async def _prepare(self, home: Path, may_build: bool) -> None:
        async with self._loading:
            project, notify_once = await Project.load(home, may_build), cache(self._notify)
            if may_stand_in_meanwhile(project):
                self._compiling[home].set_result(project)
                if self._is_for_editor:
                    first = choose(project, notify_once, only_checks=True)
                    self._first_parts[home] = asyncio.create_task(first)
                    await self._first_parts[home]
            self._projects[home] = await choose(project, notify_once, only_checks=self._only_checks)
        for worker in [w for w in self._idle if w.project.home == home and w.project != project]:
            if worker in self._idle:
                await self._retire(worker)

    async def header(self, snapshot: Snapshot) -> dict[str, Any]:
        """The file's imports, as Lean's parser reads them. Nothing is imported."""
        project = await self.project(snapshot.path)
        async with self._worker(project, lambda _: True) as worker:
            return await worker.header(snapshot)

    async def setup(self, snapshot: Snapshot, may_build: bool = False) -> Setup:
        """Raises `StaleImports` if the imports need a build and may not have one."""
        project = await self.project(snapshot.path, may_build)
        header = await self.header(snapshot)
        known = await self._setups.known(project, snapshot.path, header)
        return known or await self._setups.ask(
            project, snapshot.path, header, may_build, self._notify
        )

    async def _setup_while_importing(self, snapshot: Snapshot) -> Setup:
        """Under a large library each takes seconds. A wrong guess has another key, so it idles."""
        project, header = await self.project(snapshot.path), await self.header(snapshot)
        if known := await self._setups.known(project, snapshot.path, header):
            return known
        async with task_group() as group:
            asking = group.create_task(
                self._setups.ask(
                    project, snapshot.path, header, may_build=False, notify=self._notify
                )
            )
            await asyncio.sleep(0)
            if guessed := guess(project, header):
                await self._import(project, snapshot, guessed)
        if (setup := asking.result()).lake["importArts"] and setup.key != (guessed and guessed.key):
            keep_as_guess(project, header, setup)
        return setup

    async def _import(self, project: Project, snapshot: Snapshot, setup: Setup) -> None:
        if any(w.setup and w.serves(setup) for w in [*self._idle, *self._busy]):
            return
        async with self._worker(project, lambda w: w.setup is None) as worker:
            if isinstance(worker, Worker):
                worker.adopt(setup)
                with contextlib.suppress(SidelemmaError):
                    await worker.load_imports(snapshot)

    async def read_build(self, snapshot: Snapshot) -> tuple[list[Declaration], Setup, bool] | None:
        """The file's declarations as Lake built them, if it built them from this very text.

        The last part says whether the file may have examples, which are not among them.
        """
        project = await self.project(snapshot.path)
        can_read = project.is_lake and self.choice(project).worker_for("inspection")
        if not (can_read and snapshot.is_on_disk()):
            return None
        setup = await self.setup(snapshot)
        with contextlib.suppress(SidelemmaError):  # Elaborating will say what is wrong.
            importer = await project.importer_of(setup.module)
            if setup.module not in importer.lake["importArts"]:
                return None
            async with self._reader(project) as worker:
                found = await worker.inspect_built(snapshot, setup.module, importer)
            if snapshot.is_on_disk():
                olean = built_parts(importer.lake["importArts"][setup.module])[0]
                return found, setup, may_have_examples(snapshot.text, olean)
        return None

    async def read_dependencies(
        self, project: Project, module: str, roots: Sequence[str], own: Sequence[str]
    ) -> list[Vertex]:
        """From declarations of a module that is built."""
        importer = await project.importer_of(module)
        async with self._reader(project) as worker:
            return await worker.built_dependencies(module, importer, roots, own)

    async def read_project(
        self,
        project: Project,
        modules: Sequence[str],
        setup: Mapping[str, object],
        names: Sequence[str],
    ) -> list[Vertex]:
        """The declarations of these built modules, and the named ones of their libraries.

        Modules that declare the same name cannot be imported together, so those are read apart.
        """

        async def read(some: Sequence[str]) -> list[Vertex]:
            try:
                async with self._reader(project) as worker:
                    return await worker.project_dependencies(some, setup, names, modules)
            except SidelemmaError as error:
                if len(some) == 1 or "already contains" not in str(error):
                    raise
            return await read(some[: len(some) // 2]) + await read(some[len(some) // 2 :])

        return await read(modules)

    @asynccontextmanager
    async def _reader(self, project: Project) -> AsyncIterator[Worker]:
        """A worker with no imports, which can read any built module."""
        async with self._worker(project, lambda w: w.setup is None) as worker:
            assert isinstance(worker, Worker)
            yield worker

    @asynccontextmanager
    async def lease(
        self,
        snapshot: Snapshot,
        may_build: bool = False,
        disposable: bool = False,
        part: str | None = None,
        setup: Setup | None = None,
    ) -> AsyncIterator[Lease]:
        """A disposable back end has run nothing before, and runs nothing after.

        If the worker lacks the `part` that the job needs, the back end is the stand-in.
        """
        if may_build or disposable:
            setup = setup or await self.setup(snapshot, may_build)
        known = setup or await self._setup_while_importing(snapshot)
        project = await self.project(snapshot.path)
        borrow = partial(self._borrow, project, known, disposable, part)
        lease = Lease(borrow, known, self.choice(project).version)
        try:
            await lease.hold()
            yield lease
        finally:
            await lease.release()

    @asynccontextmanager
    async def _borrow(
        self, project: Project, setup: Setup, disposable: bool, part: str | None
    ) -> AsyncIterator[Process]:
        def fits(worker: Process) -> bool:
            return worker.setup is None if disposable else worker.serves(setup)

        async with self._worker(project, fits, setup, part) as worker:
            worker.adopt(setup)
            try:
                yield worker
            finally:
                if disposable:
                    await self._retire(worker)

    @asynccontextmanager
    async def _worker(
        self,
        project: Project,
        fits: Callable[[Process], bool],
        setup: Setup | None = None,
        part: str | None = None,
    ) -> AsyncIterator[Process]:
        async with self._slots.entered():
            is_worker = self.choice(project).worker_for(part) is not None
            alike = (w for w in reversed(self._idle) if isinstance(w, Worker) == is_worker)
            if candidates := [w for w in alike if w.project == project and fits(w)]:
                worker = max(candidates, key=lambda w: (w.setup == setup, w.setup is not None))
                self._idle.pop(worker).cancel()
            else:
                worker = self.choice(project).start(self._load_seconds, part)
                worker.is_polite = self._is_for_editor
            worker.load_seconds = self._load_seconds
            self._busy.add(worker)
            if self._megabytes < math.inf and (self._patrol is None or self._patrol.done()):
                self._patrol = asyncio.create_task(self._keep_under_limit())
            try:
                while self._idle and len(self._idle) + len(self._busy) > self._size:
                    await self._retire(next(iter(self._idle)))
                yield worker
            finally:
                if worker in self._busy:
                    self._busy.remove(worker)
                    self._idle[worker] = asyncio.create_task(self._retire_when_idle(worker))

    async def _keep_under_limit(self) -> None:
        """Idle workers go first. They do not grow, so this runs only while one is busy."""
        while self._busy:
            await asyncio.sleep(_PATROL_SECONDS)
            sizes = {w: private_bytes(w.pid) for w in [*self._idle, *self._busy] if w.pid}
            most = self._megabytes * 2**20
            if self._idle and sum(sizes.values()) > most * (
                1 if self._has_one_limit else self._size
            ):
                await self._retire(next(iter(self._idle)))
            for worker in [w for w in self._busy if sizes.get(w, 0) > most]:
                await worker.stop(OverMemoryLimit(self._megabytes))

    async def _retire_when_idle(self, worker: Process) -> None:
        await asyncio.sleep(self._idle_seconds)
        del self._idle[worker]
        await worker.stop()

    async def _retire(self, worker: Process) -> None:
        self._busy.discard(worker)
        if timer := self._idle.pop(worker, None):
            timer.cancel()
        await worker.stop()
