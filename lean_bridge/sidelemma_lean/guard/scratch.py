"""Compiling versions of a project's own files in a folder of ours. Lake builds nothing for this."""

import asyncio
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean.cache import digest
from sidelemma_lean.errors import LeanStopped, SidelemmaError, StaleImports
from sidelemma_lean.guard.comparison import Compiled
from sidelemma_lean.lake.modules import Module, with_importers
from sidelemma_lean.lake.overlay import Overlay
from sidelemma_lean.lake.paths import module_path, real
from sidelemma_lean.lake.project import OUT_OF_DATE, Project, Setup, header_importing
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot

_VERSIONS_KEPT = 3
"""Of one file. The version after one change is the version before the next."""


@dataclass(frozen=True)
class Unloadable:
    """Lean does not get as far as the file's first command."""

    reason: str


@dataclass(frozen=True)
class _Stored:
    compiled: Compiled
    folder: Path
    """With the built module, if another file needed that."""


class Store:
    """The latest compilations, by all that went into them."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._versions: defaultdict[Path, dict[str, _Stored]] = defaultdict(dict)

    def new_folder(self) -> Path:
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="sidelemma-"))
        return Path(tempfile.mkdtemp(dir=self._folder))

    def find(self, path: Path, key: str) -> _Stored | None:
        if stored := self._versions[path].pop(key, None):
            self._versions[path][key] = stored
        return stored

    def keep(self, path: Path, key: str, stored: _Stored) -> None:
        versions = self._versions[path]
        versions[key] = stored
        if len(versions) > _VERSIONS_KEPT:
            shutil.rmtree(versions.pop(next(iter(versions))).folder, ignore_errors=True)

    def clear(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder = None
        self._versions.clear()


async def _answer_to(project: Project, names: Iterable[str]) -> int:
    done = await project.ask_lake(project.importer, header_importing(sorted(names)), builds=False)
    return done.code


async def unbuilt(
    project: Project, modules: Sequence[Module], changed: Collection[Module]
) -> set[Module]:
    """Those for which Lake's build will not do. `modules` hold all their imports, in order.

    Raises `StaleImports` if a library is not built.
    """
    found = with_importers(changed, modules)
    if not project.is_lake:
        return found
    names = {module: name for one in modules for name, module in one.imports.items()}
    imported = {name for module in modules for name in module.imported_names}
    libraries = {n for n in imported - {*names.values()} if project.source_of(module_path(n))}
    doubtful = [module for module in modules if module in names and module not in found]
    if not await _answer_to(project, {names[module] for module in doubtful} | libraries):
        return found
    if await _answer_to(project, libraries) == OUT_OF_DATE:
        raise StaleImports(f"a library is not built. Run `lake build` in {project.home}")
    groups = [doubtful]
    while groups:
        group = [module for module in groups.pop() if module not in found]
        if not (group and await _answer_to(project, (names[module] for module in group))):
            continue
        if len(group) == 1:
            found = with_importers([*found, *group], modules)
        else:
            groups += [group[len(group) // 2 :], group[: len(group) // 2]]
    return found


async def compiled_alone(pool: Pool, store: Store, snapshot: Snapshot, setup: Setup) -> Compiled:
    """With imports that are at hand. A worker that has most of the text compiles only the rest."""
    path, key = real(snapshot.path), digest(snapshot.text, setup.key)
    if not (stored := store.find(path, key)):
        async with pool.lease(snapshot, setup=setup) as lease:
            commands = await lease.backend.compile(snapshot, None)
        stored = _Stored(Compiled(snapshot, tuple(commands)), store.new_folder())
        store.keep(path, key, stored)
    return stored.compiled


@dataclass(frozen=True)
class Site:
    """What the two versions of a project have in common."""

    pool: Pool
    project: Project
    store: Store
    supplied: Collection[Module]
    """Those that another file imports, and that Lake cannot supply."""
    tasks: asyncio.TaskGroup
    announce: Callable[[Module], None]


class Version:
    """One state of the project. Each file is compiled when it is first asked for."""

    def __init__(self, site: Site, texts: Mapping[Path, Snapshot], folder: Path) -> None:
        """`texts` take the place of the modules' own, and have the same imports."""
        self._site, self._texts = site, texts
        self._overlay = Overlay(site.project, folder, may_build=False)
        self._started: dict[Module, asyncio.Task[Compiled | Unloadable]] = {}
        self._keys: dict[Module, str] = {}

    async def compiled(self, module: Module) -> Compiled | Unloadable:
        """Raises `SidelemmaError` if Lean does not finish, or lacks a library."""
        if module not in self._started:
            self._started[module] = self._site.tasks.create_task(self._compile(module))
        return await asyncio.shield(self._started[module])

    async def _compile(self, module: Module) -> Compiled | Unloadable:
        if module.failure:
            return Unloadable(module.failure)
        beneath = [other for other in module.imports.values() if other in self._site.supplied]
        for other in beneath:
            if isinstance(found := await self.compiled(other), Unloadable):
                return found
        try:
            return await self._with_imports(module, [self._keys[other] for other in beneath])
        except (LeanStopped, StaleImports):
            raise
        except SidelemmaError as error:
            return Unloadable(str(error))

    async def _with_imports(self, module: Module, import_keys: list[str]) -> Compiled:
        path, store, setup = real(module.path), self._site.store, await self._overlay.setup(module)
        snapshot, is_supplied = (
            self._texts.get(path, module.snapshot),
            module in self._site.supplied,
        )
        given = [Setup.of(module.header, setup.lake).key, setup.lake["options"], is_supplied]
        key = self._keys[module] = digest(snapshot.text, json.dumps(given), *import_keys)
        if not (stored := store.find(path, key)):
            stored = await self._run_lean(module, snapshot, setup)
            store.keep(path, key, stored)
        if is_supplied:
            self._overlay.add(module, setup.module, stored.folder.iterdir())
        return stored.compiled

    async def _run_lean(self, module: Module, snapshot: Snapshot, setup: Setup) -> _Stored:
        site, save_to = self._site, None
        folder = site.store.new_folder()
        if module in site.supplied:
            save_to = folder / f"{Path(module_path(setup.module)).name}.olean"
        is_once = setup.overlay is not None
        async with site.pool.lease(snapshot, disposable=is_once, setup=setup) as lease:
            site.announce(module)
            commands = await lease.backend.compile(snapshot, save_to)
        return _Stored(Compiled(snapshot, tuple(commands)), folder)
