"""A patch that `git apply` takes, from anywhere in the repository that holds its files."""

import os
from collections.abc import Iterable
from itertools import islice

from sidelemma.api import Snapshot
from sidelemma.output.ci.notes import from_root
from sidelemma.output.report import diff_lines


def _quoted(name: str) -> str:
    """As git writes a name, with each unusual byte in octal."""
    plain = (
        chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(name)
    )
    escaped = "".join(plain)
    return name if escaped == name and " " not in name else f'"{escaped}"'


def patch(changes: Iterable[tuple[Snapshot, Snapshot]]) -> str:
    lines = []
    for old, new in changes:
        a, b = (_quoted(f"{side}/{from_root(old.path)}") for side in "ab")
        lines += [f"diff --git {a} {b}", f"--- {a}", f"+++ {b}"]
        lines += [line for line, _ in islice(diff_lines(old, new), 2, None)]
    return "".join(f"{line}\n" for line in lines)
