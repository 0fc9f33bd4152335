"""The folder for what can be made again: deleting it loses nothing."""

import asyncio
import hashlib
import itertools
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import platformdirs

_INDEXES_KEPT = 12
_MOST_BYTES = 2**31
"""For files of one kind. Each set of imports has its own index, and Mathlib's are large."""


def cache_folder() -> Path:
    chosen = os.environ.get("SIDELEMMA_CACHE_DIR")
    return (
        Path(chosen).absolute()
        if chosen
        else platformdirs.user_cache_path("sidelemma", appauthor=False)
    )


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


@asynccontextmanager
async def exclusive(path: Path) -> AsyncIterator[None]:
    """Keeps other processes out. The system frees the lock if its holder dies."""
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path)
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except filelock.Timeout:
            await asyncio.sleep(0.1)
    try:
        yield
    finally:
        lock.release()


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").digest()


def _record_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.sum")


def seal(path: Path, source: Path | None = None) -> None:
    """For a file that is run or mapped into memory, where damage would mean a crash."""
    _record_of(path).write_bytes(_checksum(source or path))


def is_whole(path: Path) -> bool:
    try:
        return _record_of(path).read_bytes() == _checksum(path)
    except OSError:
        return False


def keep_newest(folder: Path, pattern: str, count: int) -> None:
    """Deletes the files that were used longest ago, each with the record of its size."""
    files = sorted(folder.glob(pattern), key=lambda file: file.stat().st_atime, reverse=True)
    totals = itertools.accumulate(file.stat().st_size for file in files)
    for place, (file, total) in enumerate(list(zip(files, totals, strict=True))):
        if place >= count or (place > 0 and total > _MOST_BYTES):
            file.with_name(f"{file.name}.size").unlink(missing_ok=True)
            file.unlink()


def premise_folder(worker: Path) -> Path:
    """Where this worker keeps its indexes of theorems.

    The project's files change often, so they are kept apart and never push out the libraries'.
    """
    folder = worker.parent / "premises" / worker.stem
    for part, pattern in itertools.product(("library", "project"), ("*.index", "*.batch")):
        with suppress(OSError):  # Without the folder, the index is built each time.
            (folder / part).mkdir(parents=True, exist_ok=True)
            keep_newest(folder / part, pattern, _INDEXES_KEPT)
    return folder
