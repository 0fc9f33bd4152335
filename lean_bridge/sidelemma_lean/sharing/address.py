"""Where the server of a folder listens."""

import os
import stat
import sys
from pathlib import Path

from sidelemma_lean.cache import cache_folder, digest
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import real

_HAS_SOCKETS = sys.platform != "win32"
_LONGEST_PATH = 100
"""Bytes. macOS allows a socket 103, and Linux 107."""


def _folder() -> Path:
    """An MCP client hides most variables from its server, so TMPDIR and the like would differ."""
    return cache_folder() / f"sockets-{os.getuid()}"


def _is_private(folder: Path) -> bool:
    try:
        status = folder.lstat()
    except OSError:
        return False
    is_own = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()
    return is_own and not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def _address(root: Path) -> Path:
    return _folder() / digest(str(root).encode(errors="replace").decode())


def address_for(root: Path) -> Path:
    """In a folder that only this user can open, which is made if need be."""
    if not _HAS_SOCKETS:
        raise SidelemmaError("Lean processes cannot be shared on Windows.")
    address, remedy = _address(real(root)), "Set SIDELEMMA_CACHE_DIR to another folder."
    if len(os.fsencode(address)) > _LONGEST_PATH:
        raise SidelemmaError(f"the path {address} is too long for a socket. {remedy}")
    try:
        address.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SidelemmaError(f"cannot make {address.parent}: {error.strerror}. {remedy}") from error
    if not _is_private(address.parent):
        raise SidelemmaError(f"{address.parent} is not yours alone. Delete it. {remedy}")
    return address


def addresses_above(home: Path) -> list[Path]:
    """Of the servers that may be running in this folder or above it, the nearest first."""
    if not (_HAS_SOCKETS and _is_private(_folder())):
        return []
    return [*filter(os.path.exists, map(_address, (real(home), *real(home).parents)))]
