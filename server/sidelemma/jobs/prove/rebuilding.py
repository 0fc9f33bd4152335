"""Keeping each file's imports built, while a run writes proofs into them."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.building import refresh
from sidelemma_lean.lake.modules import Module, read_modules, with_imports
from sidelemma_lean.lake.paths import real
from sidelemma_lean.lake.project import Project
from sidelemma_lean.pool.pool import Pool


class Rebuilder:
    """For the files of one project that the user has named, which Lake may build."""

    def __init__(
        self,
        project: Project,
        modules: Sequence[Module],
        scope: Iterable[Path],
        writes: Mapping[Path, int],
        notify: Callable[[str], None],
    ) -> None:
        """`writes` counts, as the run goes on, how often each real path has been written."""
        self._project, self._modules, self._notify = project, modules, notify
        self._at = {real(module.path): module for module in modules}
        self._scope = {self._at[real(path)] for path in scope}
        self._writes = writes
        self._seen: Counter[Module] = Counter()
        self._lake = asyncio.Lock()  # Lake does not guard against a second build.

    @classmethod
    async def of(
        cls,
        pool: Pool,
        scope: Sequence[Path],
        may_build: bool,
        writes: Mapping[Path, int],
        notify: Callable[[str], None],
    ) -> Self:
        project = await pool.project(scope[0], may_build)
        return cls(project, await read_modules(pool, project, scope), scope, writes, notify)

    async def prepare(self, paths: Sequence[Path], may_build: bool) -> None:
        """Builds the imports of these files. A run that was killed leaves some out of date."""
        if needed := {module for path in paths for module in self._beneath(path)}:
            ordered = [module for module in self._modules if module in needed]
            with suppress(SidelemmaError):  # Each file will say what it lacks.
                await refresh(self._project, ordered, self._scope, may_build, self._notify)

    def _beneath(self, path: Path) -> set[Module]:
        return with_imports(self._at[real(path)].imports.values())

    def imports_of(self, path: Path) -> set[Path]:
        beneath = self._beneath(path)
        return {file for file, module in self._at.items() if module in beneath}

    def _version(self, path: Path) -> int:
        if not self._writes:
            return 0
        return sum(self._writes.get(file, 0) for file in self.imports_of(path))

    def is_behind(self, path: Path) -> bool:
        """Proofs were written beneath the file since its imports were built."""
        return self._version(path) != self._seen[self._at[real(path)]]

    async def rebuild_imports(self, path: Path) -> None:
        if self.is_behind(path):
            module = self._at[real(path)]
            async with self._lake:
                await self._project.setup(path, module.header, may_build=True, notify=self._notify)
            self._seen[module] = self._version(path)
