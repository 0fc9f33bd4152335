"""Giving a file new contents, and changing nothing else about it."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

from sidelemma_lean.cache import cache_folder
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import real

_DRAFT, _SPARE, _KEPT = ".sidelemma-new", ".sidelemma-spare", ".sidelemma-old"
"""The endings of hidden files beside the one that is written."""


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


def _overwrite(target: Path, content: bytes) -> None:
    with target.open("r+b") as file:
        _store(file, content)


def _is_torn(content: bytes, old: bytes, new: bytes) -> bool:
    """It is neither version, yet has only what a write of one over the other can leave.

    Where the machine went down, that may be zeros.
    """
    if content in (old, new) or len(content) > max(len(old), len(new)):
        return False
    return all(byte in (was, now) for byte, was, now in zip_longest(content, old, new) if byte)


def _restore(target: Path, spare: Path) -> None:
    """A file that somebody has edited since is theirs, and then the spare copy is theirs too."""
    draft = spare.with_suffix(_DRAFT)
    content, old, new = target.read_bytes(), spare.read_bytes(), draft.read_bytes()
    if _is_torn(content, old, new):
        _overwrite(target, old)
    elif content not in (old, new):
        spare.replace(spare.with_suffix(_KEPT))
    spare.unlink(missing_ok=True)
    draft.unlink()


def _clear_up(folder: Path) -> None:
    """After a kill. Call it only as the sole writer."""
    for spare in folder.glob(f".*{_SPARE}"):
        with suppress(FileNotFoundError):
            _restore(folder / Path(spare.stem).stem.removeprefix("."), spare)


def restore_torn(folder: Path) -> None:
    """Gives its old contents back to each file here whose overwrite a kill has interrupted."""
    if any(folder.glob(f".*{_SPARE}")):
        try:
            with _sole_writer():
                _clear_up(folder)
        except OSError as error:
            raise SidelemmaError(
                f"a write was interrupted, and {error.filename} cannot be restored: "
                f"{error.strerror}. Its old text is in the {_SPARE} file beside it."
            ) from error


def _overwrite_with_spare(target: Path, draft: Path) -> None:
    """The spare copy gets its name only once it is whole, and keeps it until the file is."""
    spare, unfinished = draft.with_suffix(_SPARE), draft.with_suffix(f".old{_DRAFT}")
    try:
        with unfinished.open("xb") as file:
            shutil.copymode(target, unfinished)
            _store(file, target.read_bytes())
        unfinished.replace(spare)
    finally:
        unfinished.unlink(missing_ok=True)
    try:
        _overwrite(target, draft.read_bytes())
    except BaseException:
        _overwrite(target, spare.read_bytes())
        spare.unlink()
        raise
    spare.unlink()


def write_whole(path: Path, content: bytes, expected: bytes | None = None) -> bool:
    """Only over what is `expected`, if that is given. Raises `OSError`.

    It is one step, a rename, unless that would split a hard link or change the file's owner.
    """
    target = real(path)
    with _sole_writer():
        _clear_up(target.parent)
        for left_by_a_kill in target.parent.glob(f".{glob.escape(target.name)}.*{_DRAFT}"):
            left_by_a_kill.unlink(missing_ok=True)
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}{_DRAFT}")
        try:
            with draft.open("xb") as file:
                can_rename = not target.exists() or _takes_identity(draft, target)
                _store(file, content)
            if expected is not None and target.read_bytes() != expected:
                return False
            if can_rename:
                draft.replace(target)
            else:
                _overwrite_with_spare(target, draft)
            return True
        finally:
            if not draft.with_suffix(_SPARE).exists():
                draft.unlink(missing_ok=True)
