"""The file in which a team records what is proved, and what it knowingly assumes."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from sidelemma.api import SidelemmaError
from sidelemma.batch.stored import read_json, shaped
from sidelemma.output.ci.notes import Row
from sidelemma.output.replacing import write_whole
from sidelemma_lean.lake.paths import located, real

FILE_NAME = "sidelemma-baseline.json"
FORMAT = "sidelemma-baseline"
FORMAT_VERSION = 2
"""Version 1 has neither `sorries` nor `begun`, and reads as it is."""

_REMEDY = "Restore it from git, or delete it and write it with --update-baseline."


@dataclass(frozen=True, order=True)
class Known:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    file: str
    """From the current folder; on disk, from the baseline's."""
    declaration: str
    kind: Literal["theorem", "definition", "example", "axiom"]
    status: Literal["proved", "sorry", "conditional", "axiom", "native", "unsafe"]
    statement: str
    assumes: tuple[str, ...] = ()
    """What it brings in itself, or takes from outside the files that were checked."""
    sorries: int = 0
    """How many it has itself; 0 also if that was not recorded."""
    begun: bool = False
    """Its proof is more than one sorry."""


@dataclass(frozen=True)
class _Content:
    declarations: list[Known]


@cache
def _from(folder: Path, file: str) -> str:
    return Path(os.path.relpath(located(Path(file)), folder)).as_posix()


def here(file: str | Path) -> str:
    """One spelling for each file."""
    return _from(Path.cwd(), os.path.abspath(file))  # noqa: PTH100


def own_assumptions(row: Row) -> set[str]:
    own = {f"{word} {row['declaration']}" for word in ("axiom", "native")}
    own |= {f"sorry {row['declaration']}"} if row["status"] == "sorry" else set()
    return own.intersection(row["assumes"])


def recorded(rows: Sequence[Row]) -> list[Known]:
    """Every theorem and axiom, and whatever else assumes something."""
    explained = {assumption for row in rows for assumption in own_assumptions(row)}
    return [
        Known(
            here(row["file"]),
            row["declaration"],
            row["kind"],
            row["status"],
            row["statement"],
            tuple(sorted(own_assumptions(row) | (set(row["assumes"]) - explained))),
            row["sorries"],
            row["begun"],
        )
        for row in rows
        if row["statement"] and (row["kind"] in ("theorem", "axiom") or row["assumes"])
    ]


def read(path: Path) -> list[Known]:
    if not path.exists():
        raise SidelemmaError(f"there is no baseline {path}. Write it with --update-baseline.")
    content = read_json(path, "baseline", _REMEDY)
    if content.get("format") != FORMAT:
        raise SidelemmaError(f"{path} is no baseline. Give a file that --update-baseline wrote.")
    if (version := content.get("version")) not in range(1, FORMAT_VERSION + 1):
        raise SidelemmaError(
            f"{path} has the `version` {version!r}, not a number up to {FORMAT_VERSION}. "
            "Correct that, or upgrade sidelemma."
        )
    folder = real(path).parent
    entries = shaped(_Content, content, path, _REMEDY).declarations
    return [replace(entry, file=here(folder / entry.file)) for entry in entries]


def write(path: Path, entries: Iterable[Known]) -> None:
    """One line for each, so that a diff shows what changed and branches merge."""
    folder = real(path).parent
    placed = sorted(replace(e, file=_from(folder, str(Path.cwd() / e.file))) for e in entries)
    lines = ",\n".join(
        json.dumps({k: v for k, v in asdict(entry).items() if v}, ensure_ascii=False)
        for entry in placed
    )
    text = f'{{"format": "{FORMAT}", "version": {FORMAT_VERSION}, "declarations": [\n{lines}\n]}}\n'
    try:
        write_whole(path, text.encode(errors="backslashreplace"))
    except OSError as error:
        raise SidelemmaError(
            f"cannot write {path}: {error.strerror}. Give a folder that exists and can be written."
        ) from error
