"""What Lake has built of the project that a document is about."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.backend.declarations import Vertex
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.building import Build, refresh
from sidelemma_lean.lake.modules import Module, read_modules
from sidelemma_lean.lake.paths import module_name, module_path, nearby
from sidelemma_lean.lake.project import Project
from sidelemma_lean.lake.targets import sources_of
from sidelemma_lean.pool.pool import Pool


@dataclass(frozen=True)
class Declarations:
    home: Path
    by_id: Mapping[str, Vertex]
    by_name: Mapping[str, Vertex]
    """A public one goes before a private one of the same name."""
    by_ending: Mapping[str, Sequence[Vertex]]
    """By the last part of the name."""
    files: Mapping[str, Path]
    """Of the project's own modules, as in `Some/Module`, each after its imports."""
    unbuilt: Sequence[Path]
    """The files that have errors."""

    @classmethod
    def of(
        cls,
        home: Path,
        vertices: Iterable[Vertex],
        files: Mapping[str, Path],
        unbuilt: Sequence[Path] = (),
    ) -> "Declarations":
        by_id = {vertex.id: vertex for vertex in sorted(vertices, key=lambda vertex: vertex.id)}
        by_name = {v.name: v for v in sorted(by_id.values(), key=lambda v: not v.is_private)}
        by_ending = defaultdict(list)
        for name, vertex in by_name.items():
            by_ending[name.rpartition(".")[2]].append(vertex)
        return cls(home, by_id, by_name, dict(by_ending), files, unbuilt)

    def file_of(self, vertex: Vertex) -> Path | None:
        """None if it is in a library."""
        return self.files.get(module_path(vertex.module or ""))


def _files_of(build: Build, modules: Iterable[Module]) -> dict[str, Path]:
    """Of the names that a file could have, that under which Lake has built it."""
    built = {*map(module_path, build.lake["importArts"])}
    return {min(m.names & built or m.names, key=len): m.path for m in modules if m in build.current}


async def _project_of(pool: Pool, path: Path, settings: Settings) -> Project:
    project = await pool.project(path, settings.build)
    if not project.is_lake:
        raise SidelemmaError(
            f"{path} is in no Lake project. Keep the document in a folder below the lakefile."
        )
    if not pool.choice(project).worker_for("graph"):
        raise SidelemmaError(
            "a document cannot be checked without the worker's part `graph`. "
            "`sidelemma doctor` says why that is missing."
        )
    return project


async def read_declarations(
    pool: Pool,
    path: Path,
    names: Iterable[str],
    settings: Settings,
    notify: Callable[[str], None],
    may_build_own: bool,
) -> Declarations:
    """Those of the project's libraries, and the named ones of what these import."""
    project = await _project_of(pool, path, settings)
    libraries = [target for target in project.lakefile.targets if target.is_library]
    if not (paths := sorted({file for target in libraries for file in sources_of(target)})):
        raise SidelemmaError(
            f"the project in {project.home} has no library. Add a `lean_lib` to its lakefile."
        )
    modules = await read_modules(pool, project, paths)
    buildable = modules if may_build_own else ()
    build = await refresh(project, modules, buildable, settings.build, notify)
    files = _files_of(build, modules)
    own = [*map(module_name, files)]
    vertices = await pool.read_project(project, own, build.lake, sorted({*names})) if files else []
    unbuilt = [nearby(m.path) for m in modules if m.failure or m in build.broken]
    return Declarations.of(project.home, vertices, files, unbuilt)
