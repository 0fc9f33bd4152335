"""What Lake builds of a project, where that differs from the files in its folder."""

from collections.abc import Iterator
from pathlib import Path

from sidelemma_lean.lake.lakefile import Glob, Lakefile, Target
from sidelemma_lean.lake.paths import module_path_in, sources_under


def _places(target: Target, glob: Glob) -> tuple[Path, Path]:
    """The file of the glob's own module, and the folder of those beneath it."""
    return target.folder / f"{glob.stem}.lean", target.folder / glob.stem


def places_of(target: Target) -> list[Path]:
    """The files and folders in which its modules would be, whether they exist or not."""
    pairs = [_places(target, glob) for glob in target.globs]
    return [place for pair in pairs for place in (pair if target.is_library else pair[:1])]


def sources_of(target: Target) -> Iterator[Path]:
    for place in places_of(target):
        for file in sources_under(place) if place.is_dir() else filter(Path.is_file, [place]):
            if target.holds(module_path_in(target.folder, file)):
                yield file


def missing_sources(lakefile: Lakefile) -> Iterator[tuple[str, Path]]:
    """Each file or folder for want of which `lake build` fails, after the target that needs it."""
    by_name = {target.name: target for target in lakefile.targets}
    for name in lakefile.default_targets:
        if target := by_name.get(name):
            globs = target.globs
        elif target := lakefile.holder_of(name):
            globs = [Glob(name, has_itself=True, has_submodules=False)]
        else:
            continue
        for glob in globs:
            file, folder = _places(target, glob)
            if glob.has_itself and not file.is_file():
                yield name, file
            if glob.has_submodules and not folder.is_dir():
                yield name, folder
