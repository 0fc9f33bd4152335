"""A project that may not build: which of its files need a look, and what each can import."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from sidelemma.jobs.common.batch import built
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.repair.consequences import Obstacle
from sidelemma.jobs.repair.explanation import Explanation
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.building import Build, may_warn_of_deprecations
from sidelemma_lean.lake.modules import Module, in_import_order, with_importers, with_imports
from sidelemma_lean.lake.overlay import Overlay
from sidelemma_lean.lake.paths import module_path, real
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot


class BrokenProject:
    def __init__(
        self,
        pool: Pool,
        settings: Settings,
        modules: Sequence[Module],
        build: Build,
        overlay: Overlay | None,
    ) -> None:
        self._pool, self._settings, self._build, self._overlay = pool, settings, build, overlay
        self._modules, self._at = modules, {real(module.path): module for module in modules}
        self._named = {name: module for module in modules for name in module.names}
        self._supplied: dict[Module, asyncio.Task[None]] = {}
        self._texts = {module: module.snapshot for module in modules}
        """With the repairs so far."""
        self._outdated = {module for module in modules if module not in build.current}
        """Lake's build of these will not do."""
        self._obstacles = defaultdict[Module, list[Obstacle]](list)

    def is_suspect(self, path: Path) -> bool:
        parts = self._build.current.get(self._at[real(path)])
        return parts is None or may_warn_of_deprecations(parts)

    def imports_of(self, path: Path) -> set[Path]:
        return {real(module.path) for module in with_imports(self._at[real(path)].imports.values())}

    def may_import(self, path: Path, name: str) -> bool:
        """Not if that would close a cycle."""
        other = self._named.get(module_path(name))
        return not other or self._at[real(path)] not in with_imports([other])

    async def reimport(self, text: Snapshot) -> None:
        """From now on the file has the imports of this text."""
        module = self._at[real(text.path)]
        module.header = await self._pool.header(text)
        known = (name for name in module.imported_names if module_path(name) in self._named)
        module.imports = {name: self._named[module_path(name)] for name in known}
        self._modules = in_import_order([*self._modules])

    def note(self, path: Path, one: Explanation) -> None:
        module = self._at[real(path)]
        if one.applied:
            self._texts[module] = one.applied.result
            self._outdated |= with_importers([module], self._modules)
        elif one.harms_users:
            self._obstacles[module].append(Obstacle(one.declaration, path))

    def obstacles_for(self, path: Path) -> list[Obstacle]:
        """Those in its imports."""
        beneath = with_imports(self._at[real(path)].imports.values())
        return [
            one for other in self._modules if other in beneath for one in self._obstacles[other]
        ]

    async def setup(self, path: Path) -> Setup | None:
        """Once its imports have had their repairs. Raises if one of them cannot be stood in for."""
        if failure := (module := self._at[real(path)]).failure:
            raise SidelemmaError(failure)
        if not self._overlay:
            return None
        beneath = with_imports(module.imports.values()) & self._outdated
        for other in (other for other in self._modules if other in beneath):
            try:
                await self._supply(self._overlay, other)
            except SidelemmaError as error:
                raise SidelemmaError(
                    f"{path} cannot be looked at, since its import {other.path} cannot: {error}"
                ) from error
        return await self._overlay.setup(module)

    async def finish(self, path: Path, setup: Setup | None) -> None:
        """Saves the module while a worker still has it. Its importers will tell of a failure."""
        module = self._at[real(path)]
        importers = with_importers([module], self._modules) - {module}
        is_needed = module in self._outdated and any(self.is_suspect(m.path) for m in importers)
        if self._overlay and is_needed:
            with suppress(SidelemmaError):
                await self._supply(self._overlay, module, setup)

    async def _supply(self, overlay: Overlay, module: Module, known: Setup | None = None) -> None:
        async def save() -> None:
            text, setup = self._texts[module], known or await overlay.setup(module)
            async with leased(self._pool, text, self._settings, "guard", setup) as lease:
                await lease.backend.compile(text, overlay.file_of(setup.module))
            overlay.add(module, setup.module)

        if module not in self._supplied:
            self._supplied[module] = asyncio.create_task(save())
        await self._supplied[module]


@asynccontextmanager
async def broken_project(
    pool: Pool, paths: Sequence[Path], settings: Settings, notify: Callable[[str], None]
) -> AsyncIterator[BrokenProject]:
    modules, build = await built(pool, paths, settings, notify)
    project = await pool.project(paths[0])
    with tempfile.TemporaryDirectory(prefix="sidelemma-") as folder:
        overlay = Overlay(project, Path(folder), may_build=True) if project.is_lake else None
        yield BrokenProject(pool, settings, modules, build, overlay)
