"""What a report has to say, whatever its form: one note for each result that needs a reader."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from sidelemma.output.report import WARNINGS, WHY_SKIPPED
from sidelemma_lean.backend import falsity, proof_text
from sidelemma_lean.lake.paths import real
from sidelemma_lean.words import counted

Row = Mapping[str, Any]
"""One of the `results` of the JSON."""
Level = Literal["error", "warning", "notice"]

RULES = {
    "sorry": "A declaration has a sorry",
    "conditional": "A declaration rests on the sorry in another",
    "axiom": "A declaration rests on an axiom that is not allowed",
    "native": "A declaration rests on native evaluation",
    "changed": "A statement differs from the baseline's",
    "gone": "A theorem of the baseline is gone",
    "error": "Something could not be checked",
    "proved": "A proof was found",
    "refuted": "A goal is false",
    "open": "No proof was found",
    "skipped": "A sorry stands for no proof",
    "rejected": "A completion is not accepted",
    "repaired": "A broken declaration has a repair",
    "sorried": "A broken step has become a sorry",
    "suggested": "A change compiles, but may alter a statement",
    "deprecated": "A deprecated name has no replacement",
    "broken": "A declaration has an error",
    "shortened": "A shorter proof was found",
    "kept": "A theorem has hypotheses that are needless or contradictory",
    "false_leanok": "A blueprint claims more than Lean has",
    "missing_leanok": "A blueprint claims less than Lean has",
    "name": "A blueprint names a declaration that is gone",
    "missing_uses": "A blueprint lacks an edge",
    "label": "A blueprint's label does not exist, or exists twice",
    "cycle": "A blueprint's statement rests on itself",
}
_PROVER_LEVELS: Mapping[str, Level] = {
    "proved": "notice",
    "skipped": "notice",
    "conditional": "warning",
    "open": "warning",
    "repaired": "notice",
    "sorried": "warning",
    "deprecated": "warning",
    "shortened": "notice",
    "kept": "warning",
}
_NOTHING = {"repair": "nothing to repair", "shorten": "no finished theorems"}
_NOTHING |= {"blueprint": "the document is in step with Lean"}


@dataclass(frozen=True)
class Place:
    file: str
    line: int | None
    column: int | None
    declaration: str | None

    @classmethod
    def of(cls, row: Row) -> "Place":
        return cls(row["file"], row.get("line"), row.get("column"), row["declaration"])

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True)
class Note:
    place: Place
    rule: str
    level: Level
    message: str
    chain: tuple[Place, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.rule} {self.place.declaration or ''}".rstrip()


def is_stopgap(row: Row) -> bool:
    return row.get("status") == "repaired" and bool(row["repair"].get("stopgap"))


@dataclass(frozen=True)
class Report:
    command: str
    rows: Sequence[Row]
    more: Mapping[str, object] = field(default_factory=dict)
    """Beside `results` in the JSON."""
    patch: str = ""
    remark: str = ""

    @property
    def notes(self) -> list[Note]:
        return [note for row in self.rows for note in _NOTES[self.command](row)]

    @property
    def exit_code(self) -> int:
        if any(row.get("status") == "error" and row["line"] is None for row in self.rows):
            return 2
        return int(not all(row.get("accepted", row.get("status") == "proved") for row in self.rows))

    @property
    def counts(self) -> list[tuple[str, int]]:
        verdicts = ("rejected", "accepted")
        return Counter(
            row.get("status") or verdicts[row["accepted"]] for row in self.rows
        ).most_common()

    @property
    def causes(self) -> list[str]:
        """Those that several declarations share."""
        counts = Counter(row["cause"] for row in self.rows if row.get("cause"))
        return [f"{count} × {cause}" for cause, count in counts.most_common() if count > 1]

    @property
    def summary(self) -> str:
        stopgaps = sum(map(is_stopgap, self.rows))
        remarks = {"repaired": f" ({stopgaps} by a stopgap)"} if stopgaps else {}
        tally = ", ".join(
            f"{count} {status}{remarks.get(status, '')}" for status, count in self.counts
        )
        if self.command == "shorten" and (rows := [row for row in self.rows if row.get("diff")]):
            sums = [
                sum(row[k][when] for row in rows)
                for k in ("tokens", "heartbeats")
                for when in ("before", "after")
            ]
            return "{}: from {:,} to {:,} tokens, and from {:,} to {:,} heartbeats".format(
                tally, *sums
            )
        if self.command != "check":
            return tally or _NOTHING.get(self.command, "no sorries")
        failing = sum(not row["accepted"] for row in self.rows)
        ending = counted(failing, "finding") if failing else "passed"
        return f"{tally or 'no declarations'}: {ending}"


def _checked(row: Row) -> Iterator[Note]:
    if not row["accepted"]:
        chain = tuple(Place.of(step) for step in row.get("chain", ()) if step["file"])
        yield Note(Place.of(row), row["rule"], "error", row["reason"], chain)


def _unindented(row: Row) -> str:
    """A proof's later lines are indented for its place in the file."""
    return re.sub(rf"\n {{0,{row['column'] - 1}}}", "\n", row["proof"].replace("\r", ""))


def _proved(row: Row) -> Iterator[Note]:
    status = row["status"]
    if "proof" in row:
        resting = (
            f", resting on the sorry in {', '.join(row['depends_on'])}"
            if "depends_on" in row
            else ""
        )
        message = f"a proof was found{resting}:\n{proof_text(row['lemmas'], _unindented(row))}"
    elif status == "refuted":
        message = falsity(row["scope"], row["counterexample"].items())
    else:
        message = WHY_SKIPPED[row["reason"]] if status == "skipped" else row["reason"]
    message += "".join(f"\nwarning: {WARNINGS[name]}" for name in row["warnings"])
    yield Note(Place.of(row), status, _PROVER_LEVELS.get(status, "error"), message)


def _verified(row: Row) -> Iterator[Note]:
    if not row["accepted"]:
        yield Note(Place.of(row), "rejected", "error", row["reason"])


def _rewritten(row: Row) -> Iterator[Note]:
    if (status := row["status"]) != "kept" or row["unused"] or row["vacuous"]:
        message = row.get("summary") or row["reason"]
        level = "warning" if is_stopgap(row) else _PROVER_LEVELS.get(status, "error")
        yield Note(Place.of(row), status, level, message)


def _compared(row: Row) -> Iterator[Note]:
    if "warnings" in row:
        yield from _proved(row)
    elif row["accepted"]:
        yield Note(Place.of(row), row["status"], "notice", f"mended: {row['reason']}")
    else:
        yield Note(Place.of(row), row["status"], "error", row["reason"])


_NOTES = {"check": _checked, "prove": _proved, "verify": _verified}
_NOTES |= {"repair": _rewritten, "shorten": _rewritten, "blueprint": _compared}


@cache
def _repository(folder: Path) -> Path:
    return next((f for f in [folder, *folder.parents] if (f / ".git").exists()), folder)


def from_root(file: str | Path) -> str:
    """As git and GitHub name it: from the top of the repository that we were started in."""
    return Path(os.path.relpath(real(Path(file)), _repository(Path.cwd()))).as_posix()
