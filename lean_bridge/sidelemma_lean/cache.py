"""The folder for what can be made again: deleting it loses nothing."""

import asyncio
import hashlib
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import platformdirs

_INDEXES_KEPT = 12


def cache_folder() -> Path:
    chosen = os.environ.get("SIDELEMMA_CACHE_DIR")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("sidelemma", False)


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


def seal_if_new(path: Path) -> None:
    with suppress(OSError):
        if not _record_of(path).exists():
            seal(path)


def premise_index_path(worker: Path, imports_key: str) -> Path:
    """Where this worker keeps its index of these imports. The oldest others are dropped."""
    folder = worker.parent / "premises"
    path = folder / f"{worker.stem}-{imports_key[:16]}.index"
    with suppress(OSError):  # Without the folder, the index is built each time.
        folder.mkdir(exist_ok=True)
        if not is_whole(path):
            _record_of(path).unlink(missing_ok=True)
            path.unlink(missing_ok=True)
        others = [file for file in folder.glob("*.index") if file != path]
        for old in sorted(others, key=lambda file: file.stat().st_mtime)[:-_INDEXES_KEPT]:
            old.unlink()
            _record_of(old).unlink()
    return path
