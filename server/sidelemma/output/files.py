"""Finding source files, and writing certified text into them."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from sidelemma.api import SidelemmaError, Snapshot
from sidelemma.output.replacing import write_whole
from sidelemma_lean.lake.paths import sources_under


def lean_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. Hidden folders, such as `.lake` with the dependencies, are left alone."""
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
    return list(found.values())


def require_writable(path: Path) -> None:
    """A rename would replace a read-only file, so its mode is checked, for root as well."""
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise SidelemmaError(f"{path} is read-only. Make it writable, or leave out --write.")


def replace_file(old: Snapshot, new: Snapshot) -> None:
    """Swap the whole file in one step, and only if it still holds the text that was certified."""
    try:
        is_written = write_whole(old.path, new.text.encode(), old.text.encode())
    except OSError as error:
        raise SidelemmaError(
            f"cannot write {old.path}: {error.strerror}. The file is as it was; "
            "check the folder's permissions and free space."
        ) from error
    if not is_written:
        raise SidelemmaError(
            f"{old.path} changed while its proofs were being found, and was left as it "
            "is now. Run sidelemma again."
        )


def nearby(path: Path) -> Path:
    """From the current folder, if it is inside that."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


class Progressing:
    """A file that takes certified versions, each in place of the last."""

    def __init__(self, given: Snapshot, writes: bool) -> None:
        self.given = self.current = given
        self._writes = writes
        if writes:
            require_writable(given.path)

    def become(self, snapshot: Snapshot) -> None:
        if self._writes and snapshot != self.current:
            replace_file(self.current, snapshot)
        self.current = snapshot
