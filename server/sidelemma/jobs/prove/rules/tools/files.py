"""Reading the project. What a model reads leaves the machine, so little is on offer."""

import os
import re
from pathlib import Path

from pydantic import Field

from sidelemma.jobs.prove.rules.tools.context import Access
from sidelemma.jobs.prove.rules.tools.outline import outline
from sidelemma.jobs.prove.rules.tools.tool import Arguments, tools
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import project_root
from sidelemma_lean.source.text import Snapshot
from sidelemma_prompts import clipped

_PROSE = (".md", ".tex")
_SECRET = re.compile(r"secret|credential|password|token|key", re.IGNORECASE)
_MOST_LINES = 200
_MOST_ENTRIES = 200
_LARGEST_FILE = 20 * 2**20


def inside(root: Path, name: str) -> Path:
    """The real path, if it is in `root` and nothing on the way to it is hidden."""
    root = Path(os.path.realpath(root))
    path = Path(os.path.realpath(root / name.replace("\0", "")))
    if not path.is_relative_to(root) or any(
        p.startswith(".") for p in path.relative_to(root).parts
    ):
        raise SidelemmaError(f"{name} is hidden or outside the project, and cannot be opened.")
    return path


def _is_readable(path: Path, access: Access) -> bool:
    """Outside a Lake project the folder can be any of the user's, so only Lean files are."""
    if path.suffix == ".lean":
        return True
    if not access.has_documents:
        return False
    is_text = path.suffix in _PROSE or path.name in ("lakefile.toml", "lean-toolchain")
    return is_text and not _SECRET.search(path.name) and project_root(path) is not None


def _require_file(path: Path, name: str) -> None:
    if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises for an overlong name)
        raise SidelemmaError(f"There is no file {name}. Paths start at the project's root.")


def source(root: Path, name: str) -> Snapshot:
    """A file to work on."""
    path = inside(root, name)
    if path.suffix != ".lean":
        raise SidelemmaError(f"{name} is not a Lean file.")
    _require_file(path, name)
    return Snapshot.read(path)


def _shown(access: Access, name: str) -> Snapshot:
    path = inside(access.root, name)
    if not _is_readable(path, access):
        documents = " and the project's documents" if access.has_documents else ""
        raise SidelemmaError(f"Only Lean files{documents} can be opened.")
    _require_file(path, name)
    if path.stat().st_size > _LARGEST_FILE:
        raise SidelemmaError(f"{name} is over {_LARGEST_FILE >> 20} MB, and cannot be opened.")
    return Snapshot.read(path)


class _Lines(Arguments):
    path: str = Field(description="From the project's root")
    start: int = Field(1, ge=1, description="The first line")
    count: int = Field(80, ge=1, le=_MOST_LINES)
    outline: bool = Field(False, description="Only statements, one a line, and where sorries are")


class _Folder(Arguments):
    path: str = Field(".", description="From the project's root")


def _outline_of(snapshot: Snapshot, given: _Lines) -> str:
    if snapshot.path.suffix != ".lean":
        raise SidelemmaError("Only a Lean file has an outline.")
    entries = [(number, text) for number, text in outline(snapshot) if number >= given.start]
    more = [f"(the rest needs `start` {number})" for number, _ in entries[given.count :][:1]]
    return "\n".join([f"{number}\t{text}" for number, text in entries[: given.count]] + more)


async def read_file(access: Access, given: _Lines) -> str:
    """Numbered lines of a file of the project, one that `list_files` shows."""
    context = access.context
    if context and inside(access.root, given.path) == Path(os.path.realpath(context.file.path)):
        snapshot = context.snapshot
    else:
        snapshot = _shown(access, given.path)
    if given.outline:
        return _outline_of(snapshot, given)
    lines = snapshot.text.removesuffix("\n").split("\n")
    shown = list(enumerate(lines, 1))[given.start - 1 :][: given.count]
    text = "\n".join(f"{number}\t{clipped(line.rstrip(), 300)}" for number, line in shown)
    return f"{text}\n({len(lines)} lines in all)"


async def list_files(access: Access, given: _Folder) -> str:
    """The folders in a folder of the project, and the files there that can be read."""
    try:
        entries = sorted(inside(access.root, given.path).iterdir())
    except OSError as error:
        raise SidelemmaError(f"{given.path} cannot be listed: {error.strerror}.") from error
    names = [
        f"{entry.name}/" if entry.is_dir() else entry.name
        for entry in entries
        if not entry.name.startswith(".") and (entry.is_dir() or _is_readable(entry, access))
    ]
    more = [f"and {len(names) - _MOST_ENTRIES} more"] if len(names) > _MOST_ENTRIES else []
    return "\n".join(names[:_MOST_ENTRIES] + more)


TOOLS = tools(read_file, list_files)
