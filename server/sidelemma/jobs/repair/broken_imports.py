"""A project that may not build: which of its files need a look, and what each can import."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from sidelemma.jobs.common.batch import built
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.building import Build, may_warn_of_deprecations
from sidelemma_lean.lake.modules import Module, in_import_order, with_imports
from sidelemma_lean.lake.overlay import Overlay
from sidelemma_lean.lake.paths import module_path, real
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Edit, Snapshot, Span, narrowed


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
        self.texts = {real(module.path): module.snapshot for module in modules}
        """Of each file, with the repairs so far."""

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

    async def setup(self, path: Path) -> Setup | None:
        """Once its imports have had their repairs. Raises if one of them cannot be stood in for."""
        if failure := (module := self._at[real(path)]).failure:
            raise SidelemmaError(failure)
        if not self._overlay:
            return None
        beneath = with_imports(module.imports.values()) - self._build.current.keys()
        for other in (other for other in self._modules if other in beneath):
            if other not in self._supplied:
                self._supplied[other] = asyncio.create_task(self._supply(self._overlay, other))
            try:
                await self._supplied[other]
            except SidelemmaError as error:
                raise SidelemmaError(
                    f"{path} cannot be looked at, since a definition or a statement in its "
                    f"import {other.path} is broken. Mend that, and run this again."
                ) from error
        return await self._overlay.setup(module)

    async def _supply(self, overlay: Overlay, module: Module) -> None:
        text = self.texts[real(module.path)]
        try:
            await overlay.add(module, text.text)
        except SidelemmaError:
            await overlay.add(module, await self._without_errors(text, await overlay.setup(module)))

    async def _without_errors(self, text: Snapshot, setup: Setup) -> str:
        """A broken proof becomes a sorry, and any other broken command is left out."""
        async with leased(self._pool, text, self._settings, "explanation", setup) as lease:
            whole = Span(0, len(text.text))
            faults = await lease.backend.faults(text, whole, self._settings.policy)
        edits = [
            narrowed(Edit(whole, fault.blanked.text), text)
            if fault.blanked and fault.problems[0].offset >= (fault.value or 0)
            else Edit(fault.span, "")
            for fault in faults
        ]
        return text.apply(edits).text


@asynccontextmanager
async def broken_project(
    pool: Pool, paths: Sequence[Path], settings: Settings, notify: Callable[[str], None]
) -> AsyncIterator[BrokenProject]:
    modules, build = await built(pool, paths, settings, notify)
    project = await pool.project(paths[0])
    with tempfile.TemporaryDirectory(prefix="sidelemma-") as folder:
        overlay = Overlay(project, Path(folder), may_build=True) if project.is_lake else None
        yield BrokenProject(pool, settings, modules, build, overlay)
