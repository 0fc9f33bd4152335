"""Finding source files."""

import os
from collections.abc import Iterable
from pathlib import Path

from sidelemma.api import SidelemmaError
from sidelemma.output.replacing import restore_torn
from sidelemma_lean.lake.paths import sources_under


def lean_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. Hidden folders, such as `.lake` with the dependencies, are left alone.

    A file that an earlier run was killed in the middle of writing is first made whole.
    """
    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise SidelemmaError(f"{path} does not exist. Give a .lean file or a folder.")
        if not path.is_dir() and path.suffix.lower() != ".lean":
            raise SidelemmaError(f"{path} is not a Lean file. Give a .lean file or a folder.")
        files = sources_under(path) if path.is_dir() else [path]
        if not files:
            raise SidelemmaError(f"{path} holds no .lean file. Give a folder that does.")
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    for folder in {Path(file).parent for file in found}:
        restore_torn(folder)
    return list(found.values())
