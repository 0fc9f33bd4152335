"""Standing in for modules that Lake has not built, so that their importers can be compiled.

Each is compiled from a text of ours into a folder of ours. Lake supplies all other imports.
"""

import asyncio
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.modules import Module, with_imports
from sidelemma_lean.lake.paths import module_path
from sidelemma_lean.lake.project import Project, Setup, header_importing
from sidelemma_lean.running import process
from sidelemma_lean.running.tether import tethered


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

    def link(self, module: Module, name: str, parts: Iterable[Path]) -> None:
        """Takes the parts of a module that is compiled already."""
        folder = (self._folder / module_path(name)).parent
        folder.mkdir(parents=True, exist_ok=True)
        for part in parts:
            (folder / part.name).hardlink_to(part)
        self._names[module] = name

    async def add(self, module: Module, text: str) -> None:
        """Raises `SidelemmaError` if Lean rejects the text."""
        project, setup = self._project, await self.setup(module)
        source = self._folder / f"{module_path(setup.module)}.lean"
        options = setup.lake["options"] | {"warningAsError": False}
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_bytes(text.encode())
        (given := source.with_suffix(".json")).write_text(
            json.dumps({**setup.lake, "options": options}), "utf-8"
        )
        arguments = [source, "--setup", given, "-o", source.with_suffix(".olean")]
        command = [*map(str, (project.toolchain.program("lean"), *arguments))]
        path = os.pathsep.join([str(self._folder), project.environment.get("LEAN_PATH", "")])
        done = await process.run(
            tethered(command),
            project.home,
            {**project.environment, "LEAN_PATH": path},
            seconds_a_file=project.load_seconds,
        )
        if done.code:
            raise SidelemmaError(f"{module.path} does not compile")
        self._names[module] = setup.module
