"""The gate's files: those that were named, with all that Lake builds of the projects named."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sidelemma.api import Pool, SidelemmaError, Standing
from sidelemma.output import files
from sidelemma.output.replacing import restore_torn
from sidelemma_lean.lake.dependencies import package_folders
from sidelemma_lean.lake.lakefile import Lakefile
from sidelemma_lean.lake.paths import (
    claim,
    folders_under,
    has_lakefile,
    located,
    nearby,
    project_root,
    real,
    sources_under,
)
from sidelemma_lean.lake.targets import missing_sources, places_of, sources_of
from sidelemma_lean.source.text import Position


@dataclass
class Scope:
    files: list[Path] = field(default_factory=list)
    places: set[Path] = field(default_factory=set)
    """The files and folders that it covers, whether they still exist or not."""
    left_out: list[Path] = field(default_factory=list)
    """Projects inside another one that does not use them."""
    errors: list[Standing] = field(default_factory=list)
    """One for each source that `lake build` would not find."""

    def covers(self, file: Path) -> bool:
        """The nearest place decides, so a project that is left out can still be named."""
        for above in (file := located(file), *file.parents):
            if above in self.places or above in self.left_out:
                return above in self.places
        return False

    @property
    def remark(self) -> str:
        return " ".join(
            f"{nearby(folder)} is another Lake project, and is checked only if you name it."
            for folder in self.left_out
        )


def _dependencies(home: Path) -> set[Path]:
    try:
        return set(map(real, package_folders(home)))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return set()  # Loading the project says what is wrong with its manifest.


def _missing(lakefile: Lakefile) -> Iterable[Standing]:
    for target, place in missing_sources(lakefile):
        reason = (
            f"`lake build` fails, since the default target `{target.replace('/', '.')}` needs "
            f"{nearby(place)}, which does not exist. Restore it, or change the lakefile."
        )
        file, start = nearby(lakefile.path), Position(1, 1)
        yield Standing(file=file, position=start, declaration=None, status="error", reason=reason)


async def _add_targets(scope: Scope, pool: Pool, folder: Path, may_build: bool) -> None:
    try:
        project = await pool.project(folder / "lakefile.lean", may_build)
    except SidelemmaError:
        if sources_under(folder):
            return  # Each of these files is reported as not checked.
        raise
    scope.errors += _missing(project.lakefile)
    for target in project.lakefile.targets:
        claim(target.folder, project.home)
        scope.files += (nearby(file) for file in sources_of(target))
        scope.places.update(map(located, places_of(target)))


async def _add_folder(
    scope: Scope, pool: Pool, top: Path, named: Sequence[Path], may_build: bool
) -> None:
    """The walk meets a project before those that are inside it."""
    around = project_root(top)
    homes = {around} if around else set()
    for folder, _ in folders_under(top):
        if not has_lakefile(folder) or (folder != top and not scope.covers(folder)):
            continue
        is_nested = not homes.isdisjoint(real(folder).parents)
        is_used = any(real(folder) in _dependencies(home) for home in homes)
        if is_nested and not is_used and real(folder) not in map(real, named):
            scope.left_out.append(located(folder))
        else:
            homes.add(real(folder))
            await _add_targets(scope, pool, folder, may_build)


async def scope_of(pool: Pool, named: Sequence[Path], may_build: bool) -> Scope:
    """A project's own folder need hold no source."""
    walked: list[Path] = []
    for path in named:
        walked += sources_under(path) if has_lakefile(path) else files.lean_files([path])
    scope = Scope(places=set(map(located, named)))
    for folder in dict.fromkeys(filter(Path.is_dir, named)):
        await _add_folder(scope, pool, folder, named, may_build)
    if scope.left_out:
        walked = [file for file in walked if scope.covers(file)]
    once: dict[Path, Path] = {}
    for file in (*walked, *scope.files):
        once.setdefault(real(file), file)
    scope.files = list(once.values())
    for folder in {file.parent for file in once}:
        restore_torn(folder)
    if not (scope.files or scope.errors):
        raise SidelemmaError(
            f"{named[0]} holds no .lean file. Give a folder that does. {scope.remark}".strip()
        )
    return scope
