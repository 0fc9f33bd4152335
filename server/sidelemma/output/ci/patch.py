"""A patch that `git apply` takes, from anywhere in the repository that holds its files."""

import os
import subprocess
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from sidelemma.api import Snapshot
from sidelemma.output.ci.notes import from_root
from sidelemma.output.report import diff_lines
from sidelemma_lean.lake.paths import real
from sidelemma_lean.running.process import clean_environment


def _quoted(name: str) -> str:
    """As git writes a name, with each unusual byte in octal."""
    plain = (
        chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(name)
    )
    escaped = "".join(plain)
    return name if escaped == name and " " not in name else f'"{escaped}"'


def _git(folder: Path, *arguments: str, given: str = "") -> bytes:
    """Empty if it fails."""
    try:
        return subprocess.run(
            ["git", "--literal-pathspecs", *arguments],
            cwd=folder,
            env=clean_environment(),
            input=given.encode(),
            capture_output=True,
            check=True,
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        return b""


def _with_lf(snapshot: Snapshot) -> Snapshot:
    return Snapshot(snapshot.path, snapshot.text.replace("\r\n", "\n"))


def _is_stored_with_lf(snapshot: Snapshot) -> bool:
    """The checkout has CRLF, and git takes that out. A patch must then fit what git stores."""
    if "\r\n" not in snapshot.text:
        return False
    path = real(snapshot.path)
    if _git(path.parent, "ls-files", "--eol", "--", path.name).startswith((b"i/crlf", b"i/mixed")):
        return False
    hashing = (path.parent, "hash-object", "--stdin")
    stored = _git(*hashing, f"--path={path.name}", given=snapshot.text)
    return bool(stored) and stored == _git(*hashing, "--no-filters", given=_with_lf(snapshot).text)


def patch(changes: Iterable[tuple[Snapshot, Snapshot]]) -> str:
    lines = []
    for old, new in changes:
        if _is_stored_with_lf(old):
            old, new = _with_lf(old), _with_lf(new)
        a, b = (_quoted(f"{side}/{from_root(old.path)}") for side in "ab")
        lines += [f"diff --git {a} {b}", f"--- {a}", f"+++ {b}"]
        lines += [line for line, _ in islice(diff_lines(old, new), 2, None)]
    return "".join(f"{line}\n" for line in lines)
