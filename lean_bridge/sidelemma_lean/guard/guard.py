"""The guard: with a change, what compiled still does, and every statement and value is the same.

It compiles only what the change can reach, before anything is written.
"""

import asyncio
import os
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Protocol, Self

from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.guard import observers
from sidelemma_lean.guard.comparison import Compiled, harm
from sidelemma_lean.guard.scratch import Site, Store, Unloadable, Version, compiled_alone, unbuilt
from sidelemma_lean.lake.modules import Module, by_home, read_modules, with_importers, with_imports
from sidelemma_lean.lake.paths import real
from sidelemma_lean.lake.project import Project, Setup
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.running.tasks import task_group
from sidelemma_lean.source.text import Snapshot

Texts = Mapping[Path, Snapshot]
"""By real path."""


class Proposed(Protocol):
    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def result(self) -> Snapshot: ...

    @property
    def reach(self) -> Reach: ...


class Refused(Exception):
    """A change is not applied. The message says why, as a clause."""


class CannotTell(Refused):
    """Nothing is known to be wrong with it, but it could not be checked."""


@dataclass(frozen=True)
class _Exposure:
    """Who may observe one change."""

    path: Path
    _: KW_ONLY
    own_file: bool = False
    all_importers: bool = False
    readers: Mapping[Path, observers.ProofReader] = field(default_factory=dict)
    """Of the whole project, whether or not they import the file."""

    def __bool__(self) -> bool:
        return self.own_file or self.all_importers or bool(self.readers)

    @property
    def is_open(self) -> bool:
        """Files that it does not name may observe the change, so all have to be read."""
        return self.all_importers or any(reader.lends for reader in self.readers.values())

    def among(self, modules: Sequence[Module]) -> set[Module]:
        at = {real(module.path): module for module in modules}
        own = {at[self.path]}
        importers = with_importers(own, modules) - own
        if self.all_importers:
            return importers | own if self.own_file else importers
        lenders = [at[path] for path, reader in self.readers.items() if reader.lends]
        readers = with_importers(lenders, modules) | {at[path] for path in self.readers}
        if self.own_file or not own.isdisjoint(with_importers(lenders, modules)):
            return (readers & importers) | own
        return readers & importers


class Guard:
    """Keep one for many changes, and close it with `with`: it remembers what it has compiled.

    Unless it `minds_importers`, it looks only at the changed file.
    """

    def __init__(
        self,
        pool: Pool,
        notify: Callable[[str], None] = lambda _: None,
        minds_importers: bool = True,
    ) -> None:
        self._pool, self._notify, self._minds_importers = pool, notify, minds_importers
        self._store, self._turn = Store(), asyncio.Lock()
        self._readers: dict[Path, Mapping[Path, observers.ProofReader]] = {}
        """By project. No change of ours makes a file one of them."""
        self._setups: dict[Path, Setup] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.clear()

    def look_again(self) -> None:
        """For a caller that lives on while others edit the project."""
        self._readers.clear()

    def rely_on(self, path: Path, setup: Setup) -> None:
        """From now on the file's imports are these, so neither Lake nor they need be looked at."""
        self._setups[real(path)] = setup

    async def _exposure(self, change: Proposed, unsaved: Texts) -> _Exposure:
        reach, path = change.reach, real(change.snapshot.path)
        own_file = observers.minds_own_file(reach, change.result.text)
        if reach.mends_error or not self._minds_importers:
            return _Exposure(path, own_file=own_file)
        project = await self._pool.project_at_once(change.snapshot.path)
        may_clash = observers.is_spelled_elsewhere(project, reach.new_names, path, unsaved)
        if reach.alters_interface or may_clash:
            return _Exposure(path, own_file=own_file, all_importers=project.is_lake)
        if project.home not in self._readers:
            self._readers[project.home] = observers.proof_readers(project, unsaved)
        readers = {
            other: reader
            for other, reader in self._readers[project.home].items()
            if reader.may_see(reach) and (other != path or reader.lends)
        }
        return _Exposure(path, own_file=own_file, readers=readers)

    async def may_reach_others(self, change: Proposed, unsaved: Texts) -> bool:
        """If not, `check` has nothing to compile."""
        return bool(await self._exposure(change, unsaved))

    async def check(self, changes: Sequence[Proposed], unsaved: Texts) -> None:
        """Raises `Refused` unless the changes, made in this order, do no harm together.

        `unsaved` has the texts that count in place of those on disk. The caller holds no lease.
        """
        before, after = {**unsaved}, {**unsaved}
        before |= {real(change.snapshot.path): change.snapshot for change in reversed(changes)}
        after |= {real(change.snapshot.path): change.result for change in changes}
        try:
            exposures = [await self._exposure(change, unsaved) for change in changes]
            exposed = [exposure for exposure in exposures if exposure]
            for paths in by_home(change.snapshot.path for change in changes).values():
                own = [exposure for exposure in exposed if exposure.path in map(real, paths)]
                if own:
                    is_mended = any(change.reach.mends_error for change in changes)
                    await self._compare(paths, own, before, after, is_mended)
        except SidelemmaError as error:
            reason = str(error).partition("\n")[0].rstrip(".:")
            raise CannotTell(f"what it may affect could not be checked, as {reason}") from error

    async def check_importers(self, paths: Sequence[Path], before: Texts, after: Texts) -> None:
        """Raises `Refused` if any differences in these files of one project harm their importers.

        The files must have the imports that they had. Raises `SidelemmaError` if it cannot tell.
        """
        exposures = [_Exposure(real(path), all_importers=True) for path in paths]
        await self._compare(paths, exposures, before, after, is_mended=False)

    async def _compare(
        self,
        paths: Sequence[Path],
        exposures: Sequence[_Exposure],
        before: Texts,
        after: Texts,
        is_mended: bool,
    ) -> None:
        project, first = await self._pool.project(paths[0]), real(paths[0])
        if first in self._setups and all(e == _Exposure(first, own_file=True) for e in exposures):
            old, new = [
                await compiled_alone(self._pool, self._store, texts[first], self._setups[first])
                for texts in (before, after)
            ]
            if said := harm(old, new, _shown(project, first), is_mended):
                raise Refused(said)
            return
        others = [path for exposure in exposures for path in exposure.readers]
        if any(exposure.is_open for exposure in exposures):
            others = [*observers.own_sources(project), *others]
        modules = await read_modules(self._pool, project, [*paths, *others], before)
        watched = {module for exposure in exposures for module in exposure.among(modules)}
        if not watched:
            return
        needed = with_imports(watched)
        modules = [module for module in modules if module in needed]
        supplied = await self._supplied(project, modules, before, after)
        started: set[Module] = set()

        def announce(module: Module) -> None:
            if len(watched) > 1 and module not in started:
                started.add(module)
                count = f"{len(started)} of {len(watched | supplied)}"
                self._notify(
                    f"Checking the change against {_shown(project, module.path)} ({count})"
                )

        async with self._turn:
            folders = self._store.new_folder(), self._store.new_folder()
            try:
                async with task_group() as tasks:
                    site = Site(self._pool, project, self._store, supplied, tasks, announce)
                    pair = _Pair(
                        project,
                        Version(site, before, folders[0]),
                        Version(site, after, folders[1]),
                        [real(path) for path in paths],
                        compares_meanings=any(e.all_importers or e.own_file for e in exposures),
                        is_mended=is_mended,
                    )
                    for module in (module for module in modules if module in watched):
                        tasks.create_task(pair.require_unharmed(module))
            finally:
                for folder in folders:
                    shutil.rmtree(folder, ignore_errors=True)

    async def _supplied(
        self, project: Project, modules: Sequence[Module], before: Texts, after: Texts
    ) -> set[Module]:
        """The imports that have to be compiled here."""

        def differs(module: Module) -> bool:
            texts = (found.get(real(module.path)) for found in (before, after))
            return any(text and not text.is_on_disk() for text in texts)

        imported = {other for module in modules for other in module.imports.values()}
        if not imported:
            return set()
        supplied = imported & await unbuilt(project, modules, [*filter(differs, modules)])
        if supplied and not self._pool.choice(project).worker_for("guard"):
            raise SidelemmaError(
                "importers cannot be compiled with this toolchain (see `sidelemma doctor`)"
            )
        return supplied


def _shown(project: Project, path: Path) -> str:
    return Path(os.path.relpath(real(path), project.home)).as_posix()


@dataclass(frozen=True)
class _Pair:
    """A project before and after the changes."""

    project: Project
    before: Version
    after: Version
    changed: Collection[Path]
    compares_meanings: bool
    is_mended: bool

    async def require_unharmed(self, module: Module) -> None:
        new = await self.after.compiled(module)
        if isinstance(new, Compiled) and not (new.has_errors or self.compares_meanings):
            return
        old, name = await self.before.compiled(module), _shown(self.project, module.path)
        if isinstance(old, Unloadable):
            if real(module.path) in self.changed:
                raise SidelemmaError(old.reason)
            return
        if isinstance(new, Unloadable):
            raise Refused(
                f"with the change, {name} does not build ({new.reason.partition('. Check')[0]})"
            )
        if said := harm(old, new, name, self.is_mended):
            raise Refused(said)
