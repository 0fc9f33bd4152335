"""Explanations of errors, as JSON and as text."""

import textwrap
from pathlib import Path

from sidelemma.api import Explanation, Repair, Suggestion
from sidelemma.output.ci.notes import Place, Row, is_stopgap
from sidelemma.output.report import diff_lines

_MOST_LINES = 16
"""Of Lean's message, in text."""


def diff_of(change: Suggestion) -> str:
    return "".join(f"{line}\n" for line, _ in diff_lines(change.snapshot, change.result))


def as_json(path: Path, one: Explanation) -> dict[str, object]:
    entry: dict[str, object] = {
        "file": str(path),
        "line": one.position.line,
        "column": one.position.column,
        "declaration": one.declaration or None,
        "kind": one.kind,
        "basis": one.basis,
        "summary": one.summary,
        "errors": [
            {"line": error.position.line, "column": error.position.column, "message": error.text}
            for error in one.errors
        ],
        "goal": one.goal or None,
        "tried": one.tried,
        "seconds": round(one.seconds, 3),
    }
    if one.counterexample is not None:
        facts = ("counterexample", "refutation", "step", "sides", "rescue")
        entry |= {name: getattr(one, name) for name in facts}
    if repair := one.repair:
        entry["repair"] = {
            "certified": isinstance(repair, Repair),
            "diff": diff_of(repair),
            "depends_on": repair.depends_on,
            "new_proof": one.new_proof,
            "stopgap": one.is_stopgap,
        }
    return entry


def _status(one: Explanation) -> str:
    if one.applied:
        return "sorried" if one.sorried else "repaired"
    if one.repair:
        return "suggested"
    return "deprecated" if one.is_deprecation else "broken"


def repair_json(path: Path, one: Explanation) -> dict[str, object]:
    status, entry = _status(one), as_json(path, one)
    if one.sorried:
        entry["sorry"] = {"diff": diff_of(one.sorried)}
    return entry | {"status": status, "accepted": status == "repaired", "cause": one.cause}


def changed_lines(diff: str) -> list[tuple[str, str]]:
    changed = (line for line in diff.split("\n")[2:] if line[:1] in tuple("+-"))
    return [(f"    {line}", "green" if line[0] == "+" else "red") for line in changed]


def _details(row: Row) -> list[tuple[str, str]]:
    found = [(textwrap.indent(row["summary"], "    "), "")]
    if row["basis"] != "certified" and "repair" not in row:
        said = row["errors"][0]["message"].partition("[grind]")[0].partition("\n")[2].strip("\n")
        shown = "\n".join(filter(None, [said, row["goal"]])).split("\n")
        cut = [*shown[: _MOST_LINES // 2], "…", *shown[-_MOST_LINES // 2 :]]
        found += [(f"      {line}", "dim") for line in min(shown, cut, key=len) if line]
    if others := sorted({error["line"] for error in row["errors"]} - {row["line"]}):
        found.append((f"    This covers the errors on line {', '.join(map(str, others))}.", "dim"))
    for change in filter(None, [row.get("sorry") or row.get("repair")]):
        found += changed_lines(change["diff"])
    return [*found, ("", "")]


def _head(row: Row, verdict: str) -> str:
    return f"{Place.of(row)}: {verdict} {row['declaration'] or ''}".rstrip()


def lines(path: Path, one: Explanation) -> list[tuple[str, str]]:
    """Each with its style."""
    style = "red" if one.kind == "math" else "green" if one.basis == "certified" else "yellow"
    row = as_json(path, one)
    verdict = "unknown" if one.basis == "default" else f"{one.kind} ({one.basis})"
    return [(_head(row, verdict), style), *_details(row)]


def repair_lines(row: Row) -> list[tuple[str, str]]:
    style = {"repaired": "green", "broken": "red"}.get(row["status"], "yellow")
    if is_stopgap(row):
        return [(_head(row, "repaired by a stopgap:"), "yellow"), *_details(row)]
    return [(_head(row, row["status"]), style), *_details(row)]
