"""Which declarations pass: on their own, or as the baseline knows them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelemma.api import SidelemmaError
from sidelemma.batch.baseline import Known, here, own_assumptions
from sidelemma.batch.scope import Scope
from sidelemma.jobs.check.job import is_printed
from sidelemma.output.ci.notes import Report, Row
from sidelemma.output.report import NOT_REPLAYED
from sidelemma.output.standings import in_words

_BEST_FIRST = ("proved", "unsafe", "test", "native", "axiom", "conditional", "sorry")
_UNFINISHED = ("conditional", "sorry")
_UPDATE = "If that is meant, run with --update-baseline."
_OTHER_BACK_END = (
    "its statement cannot be compared with the baseline's, since the worker recorded one and "
    "`lean --server` the other. See `sidelemma doctor`, or run with --update-baseline."
)
_LIKENESS: tuple[Callable[[str, str, str], object], ...] = (
    lambda file, name, statement: (file, name, statement),
    lambda _, name, statement: (name, statement),  # moved to another file
    lambda file, name, _: (file, name),
)


@dataclass(frozen=True)
class Baseline:
    entries: Sequence[Known]
    expected: frozenset[Known]
    """Those that the run must come across."""


def beneath(entries: Sequence[Known], scope: Scope) -> frozenset[Known]:
    """Those of the files and folders that were named, whether the file is still there or not."""
    inside = {name for name in {entry.file for entry in entries} if scope.covers(Path(name))}
    return frozenset(entry for entry in entries if entry.file in inside)


def _need(row: Row) -> tuple[bool, int, bool]:
    return bool(own_assumptions(row)), row["sorries"], not row["begun"]


def _paired(rows: Sequence[Row], entries: Sequence[Known]) -> tuple[dict[int, Known], list[Known]]:
    """Each entry stands for at most one declaration, so a known sorry excuses no copy of itself."""
    pairs: dict[int, Known] = {}
    left = list(entries)
    # Examples share a name, so those that need an excuse choose first.
    order = sorted(range(len(rows)), key=lambda number: _need(rows[number]), reverse=True)
    for likeness in _LIKENESS:
        waiting: defaultdict[object, list[Known]] = defaultdict(list)
        for entry in sorted(left, key=lambda e: (len(e.assumes), e.sorries, not e.begun)):
            waiting[likeness(entry.file, entry.declaration, entry.statement)].append(entry)
        for number in (n for n in order if n not in pairs):
            row = rows[number]
            if row["kind"] == "example" and (likeness is _LIKENESS[-1] or not row["assumes"]):
                continue
            if found := waiting[likeness(here(row["file"]), row["declaration"], row["statement"])]:
                pairs[number] = found.pop()
        left = [entry for found in waiting.values() for entry in found]
    return pairs, left


def _objection(row: Row, was: Known | None, known: set[str]) -> tuple[str, str] | None:
    if row["status"] == "error":
        return "error", row["reason"]
    own = own_assumptions(row)
    new = (own - set(was.assumes if was else ())) | (set(row["assumes"]) - own - known)
    is_worse = was and _BEST_FIRST.index(row["status"]) > _BEST_FIRST.index(was.status)
    if new or (is_worse and row["assumes"]):
        rule, sentence = in_words(row, new or row["assumes"])
        if was and was.status == "proved":
            return rule, f"it was proved, and now {sentence}"
        return rule, sentence
    if was and 0 < was.sorries < row["sorries"]:
        return (
            "sorry",
            f"it has {row['sorries']} sorries, and the baseline knows {was.sorries}. {_UPDATE}",
        )
    if was and was.begun and row["sorries"] and not row["begun"]:
        return "sorry", f"it was partly proved, and is now one sorry. {_UPDATE}"
    if was and row["statement"] and is_printed(row["statement"]) != is_printed(was.statement):
        return "changed", _OTHER_BACK_END
    if was and row["statement"] != was.statement and (row["statement"] or was.kind == "theorem"):
        return "changed", f"its statement, or a definition that it mentions, has changed. {_UPDATE}"
    return None


def _verdict(row: Row, objection: tuple[str, str] | None) -> Row:
    if objection is None:
        return {key: row[key] for key in row if key not in ("rule", "reason")} | {"accepted": True}
    return {**row, "accepted": False, "rule": objection[0], "reason": objection[1]}


def _is_finished_theorem(entry: Known) -> bool:
    return entry.kind == "theorem" and entry.status not in _UNFINISHED


def _gone(entry: Known) -> Row:
    row = {"file": entry.file, "line": None, "column": None, "declaration": entry.declaration}
    reason = f"it is in the baseline, and is not there any more. {_UPDATE}"
    return _verdict(row | {"status": "gone"}, ("gone", reason))


def judged(rows: Sequence[Row], baseline: Baseline | None) -> Report:
    entries = baseline.entries if baseline else ()
    pairs, unmatched = _paired(rows, entries)
    known = {assumption for entry in entries for assumption in entry.assumes}
    verdicts = [_verdict(row, _objection(row, pairs.get(n), known)) for n, row in enumerate(rows)]
    # What an error has swallowed is not gone, and the error fails the run already.
    unread = {here(row["file"]) for row in rows if row["status"] == "error"}
    missing = [
        e for e in sorted(unmatched) if baseline and e in baseline.expected and e.file not in unread
    ]
    missing = [e for e in missing if _is_finished_theorem(e)]
    verdicts += map(_gone, missing)
    excused = sum(row["accepted"] and bool(row["assumes"]) for row in verdicts[: len(rows)])
    better = sum(e.status in _UNFINISHED and not rows[n]["assumes"] for n, e in pairs.items())
    remarks = []
    if excused:
        remarks.append(f"The baseline excuses {excused}.")
    if better:
        remarks.append(f"Newly finished: {better}; --update-baseline keeps them so.")
    if not all(row.get("replayed", True) for row in rows):
        remarks.append(f"This was {NOT_REPLAYED}.")
    accepted = all(row["accepted"] for row in verdicts)
    return Report("check", verdicts, {"accepted": accepted}, remark=" ".join(remarks))


def whole(report: Report) -> Report:
    """The report of a whole run, which must have checked something."""
    if not report.rows:
        raise SidelemmaError(
            "these files hold no declaration, so nothing was checked. "
            "Give the folder that holds the project's Lean files."
        )
    return report
