"""What the writer needs of the disk. Nothing else changes a source file."""

import os
import stat
from pathlib import Path

from sidelemma.api import SidelemmaError, Snapshot
from sidelemma.output.replacing import write_whole


def require_writable(path: Path) -> None:
    """A rename would replace a read-only file, so its mode is checked, for root as well."""
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise SidelemmaError(f"{path} is read-only. Make it writable, or leave out --write.")


def replace_file(old: Snapshot, new: Snapshot) -> None:
    """Swap the whole file, and only if it still holds the text that was certified."""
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
