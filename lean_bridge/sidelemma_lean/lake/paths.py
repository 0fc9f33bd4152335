"""Which project a file belongs to, and what Lake calls it there."""

import os
import re
from pathlib import Path

LAKEFILES = ("lakefile.toml", "lakefile.lean")
CONFIGURATION_FILES = (*LAKEFILES, "lean-toolchain", "lake-manifest.json")


_OUTLYING: dict[Path, Path] = {}
"""Folders of sources that lie outside their project's folder, each with that project."""


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def has_lakefile(folder: Path) -> bool:
    return any((folder / name).is_file() for name in LAKEFILES)


def _root_above(path: Path) -> Path | None:
    folders = [path, *path.parents]
    if packages := [f for f in folders if f.name == "packages" and f.parent.name == ".lake"]:
        folders = list(packages[-1].parents)
    return next(filter(has_lakefile, folders), None)


def claim(folder: Path, home: Path) -> None:
    """Nothing in a folder shows that a lakefile elsewhere has it as its `srcDir`."""
    if not real(folder).is_relative_to(home):
        _OUTLYING[real(folder)] = home


def outlying_folders(home: Path) -> list[Path]:
    return [folder for folder, owner in _OUTLYING.items() if owner == home]


def _claimant(path: Path) -> Path | None:
    """A lakefile that is nearer to the file goes first."""
    for folder in (path, *path.parents) if _OUTLYING else ():
        if folder in _OUTLYING or has_lakefile(folder):
            return None if has_lakefile(folder) else _OUTLYING[folder]
    return None


def _spelled_out(path: Path) -> Path:
    """Absolute, with its links. After a link, `..` leads to the parent of the target."""
    return real(path) if ".." in path.parts else path.absolute()


def project_root(path: Path) -> Path | None:
    """The nearest folder with a lakefile; for a file in a dependency, the outer project's.

    Lake follows links, so what a project links to is part of it.
    """
    root = _claimant(real(path)) or _root_above(_spelled_out(path)) or _root_above(real(path))
    return root and real(root)


def home_of(path: Path) -> Path:
    """The folder in which Lean runs for this file."""
    return project_root(path) or next(f for f in path.absolute().parents if f.is_dir())


def located(path: Path) -> Path:
    """One spelling for a file. Links are resolved, unless they lead out of its project."""
    spelled, resolved = _spelled_out(path), real(path)
    if resolved == spelled or not (root := _root_above(spelled)):
        return resolved
    is_inside = resolved.is_relative_to(real(root))
    return resolved if is_inside else real(root) / spelled.relative_to(root)


def module_path(module: str) -> str:
    """`Some.«Odd name»` as `Some/Odd name`."""
    return "/".join(part.strip("«»") for part in re.findall(r"«[^»]*»|[^.]+", module))


def module_path_in(folder: Path, file: Path) -> str:
    return file.relative_to(folder).with_suffix("").as_posix()


def module_name(path: str) -> str:
    """The inverse of `module_path`."""
    return ".".join(f"«{part}»" for part in path.split("/"))


def stamp_of(path: Path | str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (making a `Path` takes longer than this)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def configuration_stamp(home: Path) -> tuple[object, ...]:
    """Changes whenever the folder's toolchain, lakefile or dependencies do."""
    return tuple(stamp_of(home / name) for name in CONFIGURATION_FILES)


def _is_source_folder(folder: Path) -> bool:
    """A link to another project, or into a build, leads to somebody else's files."""
    is_foreign = folder.is_symlink() and (has_lakefile(folder) or ".lake" in real(folder).parts)
    return not (folder.name.startswith(".") or is_foreign)


def folders_under(top: Path) -> list[tuple[Path, list[str]]]:
    """Each once, with the names of its files. Hidden ones, such as `.lake`, are left alone."""
    found: dict[Path, tuple[Path, list[str]]] = {}
    for parent, children, names in os.walk(top, followlinks=True):
        folder = Path(parent)
        is_new = real(folder) not in found
        found.setdefault(real(folder), (folder, sorted(names)))
        children[:] = sorted(
            child
            for child in children
            if is_new
            and _is_source_folder(folder / child)
            and not _is_covered(folder / child, real(top))
        )
    return list(found.values())


def _is_covered(folder: Path, top: Path) -> bool:
    """It is a link back up, or to a folder that the walk meets under its own name."""
    if not folder.is_symlink():
        return False
    target = real(folder)
    if target.is_relative_to(top):
        return not any(part.startswith(".") for part in target.relative_to(top).parts)
    return top.is_relative_to(target)


def sources_under(top: Path) -> list[Path]:
    return [
        folder / name
        for folder, names in folders_under(top)
        for name in names
        if name.endswith(".lean") and name != "lakefile.lean" and not name.startswith(".")
    ]


def nearby(path: Path) -> Path:
    """From the current folder, if it is inside that."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
