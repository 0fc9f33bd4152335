"""Giving a file new contents, and changing nothing else about it."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sidelemma_lean.cache import cache_folder
from sidelemma_lean.lake.paths import real


@contextmanager
def _sole_writer() -> Iterator[None]:
    """Keeps other runs out between comparing a file and replacing it."""
    import filelock

    with ExitStack() as stack:
        with suppress(OSError):  # A cache that cannot be written to must not cost a proof.
            stack.enter_context(filelock.FileLock(cache_folder() / "writing.lock"))
        yield


def _store(file: BinaryIO, content: bytes) -> None:
    file.seek(0)
    file.write(content)
    file.truncate()
    file.flush()
    os.fsync(file.fileno())


def _takes_identity(draft: Path, target: Path) -> bool:
    """Whether the draft, renamed, would be the target in all but its contents."""
    was = target.stat()
    with suppress(PermissionError):
        if (was.st_uid, was.st_gid) != ((now := draft.stat()).st_uid, now.st_gid):
            os.chown(draft, was.st_uid, was.st_gid)
    shutil.copystat(target, draft)  # The mode and the extended attributes, access lists among them.
    now = draft.stat()
    return (was.st_uid, was.st_gid, was.st_nlink) == (now.st_uid, now.st_gid, 1)


def _overwrite(target: Path, content: bytes, spare: BinaryIO) -> None:
    """In place. The old contents wait in the file `spare`, in case the machine goes down."""
    old = target.read_bytes()
    _store(spare, old)
    with target.open("r+b") as file:
        try:
            _store(file, content)
        except BaseException:
            _store(file, old)
            raise


def write_whole(path: Path, content: bytes, expected: bytes | None = None) -> bool:
    """Only over what is `expected`, if that is given. Raises `OSError`.

    It is one step, a rename, unless that would split a hard link or change the file's owner.
    """
    target = real(path)
    with _sole_writer():
        for left_by_a_kill in target.parent.glob(f".{glob.escape(target.name)}.*.sidelemma"):
            left_by_a_kill.unlink(missing_ok=True)
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.sidelemma")
        try:
            with draft.open("xb") as file:
                can_rename = not target.exists() or _takes_identity(draft, target)
                _store(file, content)
                if expected is not None and target.read_bytes() != expected:
                    return False
                if not can_rename:
                    _overwrite(target, content, file)
            if can_rename:
                draft.replace(target)
            return True
        finally:
            draft.unlink(missing_ok=True)
