"""Deleting the workers that nobody has used for a month. Other versions share the cache."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PREFIX = "sidelemma-worker-"
_UNUSED_SECONDS = 30 * 86_400


def note_use(worker: Path) -> None:
    """Many file systems keep no time of last access."""
    with suppress(OSError):
        os.utime(worker)


def _is_old(paths: Iterable[Path]) -> bool:
    """Listing a folder counts as an access to it, so only the reading of a file is a use."""
    times = [0.0]
    for path in paths:
        status = path.stat()
        times += [status.st_mtime] if path.is_dir() else [status.st_mtime, status.st_atime]
    return time.time() - max(times) > _UNUSED_SECONDS


def _unused(folder: Path) -> dict[str, list[Path]]:
    """By a worker's name, its program and the records that stand beside that."""
    files: dict[str, list[Path]] = {}
    for file in folder.glob(f"{PREFIX}*"):
        files.setdefault(file.name.partition(".")[0], []).append(file)
    return {name: own for name, own in files.items() if _is_old(own)}


def _running() -> set[str]:
    """An editor can keep its worker for longer than a month."""
    import psutil

    return {
        os.path.realpath(program)
        for process in psutil.process_iter(["exe"])
        if (program := process.info["exe"])
    }


def _prune_toolchain(folder: Path, is_current: bool) -> None:
    build = folder / "build"
    has_spare_build = not is_current and build.is_dir() and _is_old([build])
    if not (_unused(folder) or (has_spare_build and not any(folder.glob(f"{PREFIX}*")))):
        return
    import filelock

    # A compiler holds this lock. Its file stays, since another process may have it open.
    with filelock.FileLock(folder / "lock", blocking=False):
        running = _running()
        for name, files in _unused(folder).items():
            if running.isdisjoint(map(os.path.realpath, files)):
                for file in sorted(files):  # The program first: Windows refuses one that runs.
                    file.unlink()
                shutil.rmtree(folder / "premises" / name, ignore_errors=True)
        if has_spare_build and not any(folder.glob(f"{PREFIX}*")):
            shutil.rmtree(build, ignore_errors=True)


def prune(current: Path) -> None:
    """A toolchain's compiled modules, which are most of its space, go with its last worker."""
    for folder in current.parent.parent.glob("*/"):
        with suppress(OSError):  # That includes a lock which is taken.
            _prune_toolchain(folder, folder == current.parent)
