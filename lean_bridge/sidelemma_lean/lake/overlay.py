"""Standing in for modules that Lake has not built, so that their importers can be compiled.

They are kept, compiled, in a folder of ours. Lake supplies all other imports.
"""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from sidelemma_lean.lake.modules import Module, with_imports
from sidelemma_lean.lake.paths import module_path
from sidelemma_lean.lake.project import Project, Setup, header_importing


class Overlay:
    def __init__(self, project: Project, folder: Path, may_build: bool) -> None:
        self._project, self._folder, self._may_build = project, folder, may_build
        self._names: dict[Module, str] = {}
        self._lake = asyncio.Lock()  # Lake does not guard against a second build.

    def _beyond(self, module: Module) -> Iterator[str]:
        """What it needs of Lake."""
        for one in (module, *with_imports([module]) & self._names.keys()):
            yield from (n for n in one.imported_names if one.imports.get(n) not in self._names)

    async def setup(self, module: Module) -> Setup:
        """If it `may_build`, Lake rebuilds those of the imports that were changed."""
        beneath = with_imports(module.imports.values())
        overlaid = tuple(sorted(name for m, name in self._names.items() if m in beneath))
        header = header_importing(sorted({*self._beyond(module)})) if overlaid else module.header
        async with self._lake:
            found = await self._project.setup(module.path, header, self._may_build)
        if not overlaid:
            return found
        lake = {key: value for key, value in found.lake.items() if key != "imports"}
        found = Setup.of(module.header, lake | {"isModule": module.header["isModule"]})
        folder = str(self._folder)
        return replace(found, key=found.key + folder, overlay=folder, overlaid=overlaid)

    def file_of(self, name: str) -> Path:
        """Where the compiled module of this name belongs."""
        file = self._folder / f"{module_path(name)}.olean"
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def add(self, module: Module, name: str, parts: Iterable[Path] = ()) -> None:
        """It is in its `file_of` already, or else these parts are linked there."""
        for part in parts:
            self.file_of(name).with_name(part.name).hardlink_to(part)
        self._names[module] = name
