"""The files of one project, and which of them import which."""

import graphlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import home_of, module_path, project_root, real
from sidelemma_lean.lake.project import Project
from sidelemma_lean.source.text import Snapshot


@dataclass(eq=False)
class Module:
    snapshot: Snapshot
    """With the path as it was given."""
    names: set[str]
    """What Lake may call it, as in `Some/Module`. It need not be in any library."""
    header: Mapping[str, Any] = field(default_factory=lambda: {"imports": [], "isModule": False})
    imports: dict[str, "Module"] = field(default_factory=dict, repr=False)
    """Those that are files of the project, by their name in the header."""
    failure: str | None = None
    """Why it cannot be compiled, whatever its imports hold."""

    @property
    def path(self) -> Path:
        return self.snapshot.path

    @property
    def imported_names(self) -> list[str]:
        return [entry["module"] for entry in self.header["imports"]]


class HeaderReader(Protocol):
    async def header(self, snapshot: Snapshot) -> dict[str, Any]: ...


def by_home(paths: Iterable[Path]) -> dict[Path, list[Path]]:
    """Each project's files, once each."""
    groups: dict[Path, list[Path]] = {}
    for path in {real(path): path for path in paths}.values():
        groups.setdefault(home_of(path), []).append(path)
    return groups


async def read_modules(
    lean: HeaderReader, project: Project, paths: Iterable[Path], texts: Mapping[Path, Snapshot] = {}
) -> list[Module]:
    """These files and all that they import from the project, each after its imports.

    `texts`, by real path, count in place of what is on disk.
    """
    found: dict[Path, Module] = {}
    waiting: list[Module] = []

    def module_at(path: Path) -> Module:
        if (file := real(path)) not in found:
            found[file] = Module(Snapshot(path, ""), project.names_of(path))
            waiting.append(found[file])
        return found[file]

    @cache
    def own(name: str) -> Module | None:
        file = project.source_of(module_path(name)) if project.is_lake else None
        if not file or file.is_relative_to(project.home / ".lake"):
            return None
        if project_root(file.parent) != project.home:
            return None
        (module := module_at(file)).names.add(module_path(name))
        return module

    for path in paths:
        module_at(path)
    for module in waiting:
        try:
            module.snapshot = texts.get(real(module.path)) or Snapshot.read(module.path)
            module.header = await lean.header(module.snapshot)
        except SidelemmaError as error:
            module.failure = str(error)
        module.imports = {name: m for name in module.imported_names if (m := own(name))}
    return in_import_order(waiting)


def in_import_order(modules: list[Module]) -> list[Module]:
    """The files of a cycle are marked as failed, and lose their imports."""
    while True:
        try:
            graph = {module: module.imports.values() for module in modules}
            return list(graphlib.TopologicalSorter(graph).static_order())
        except graphlib.CycleError as error:
            cycle: list[Module] = error.args[1][::-1]
            chain = " → ".join(str(module.path) for module in cycle)
            for module in cycle:
                module.failure = f"these files import each other: {chain}. Break the cycle."
                module.imports = {}


def with_imports(modules: Iterable[Module]) -> set[Module]:
    found = set(waiting := list(modules))
    for module in waiting:
        waiting += [other for other in module.imports.values() if other not in found]
        found.update(module.imports.values())
    return found


def with_importers(modules: Iterable[Module], ordered: Iterable[Module]) -> set[Module]:
    found = set(modules)
    for module in ordered:
        if not found.isdisjoint(module.imports.values()):
            found.add(module)
    return found
