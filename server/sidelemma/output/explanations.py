"""Explanations of errors, as JSON and as text."""

import textwrap
from pathlib import Path

from sidelemma.api import Explanation, Repair
from sidelemma.output.report import diff_lines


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
        "seconds": round(one.seconds, 3),
    }
    if one.counterexample is not None:
        facts = ("counterexample", "refutation", "step", "sides", "rescue")
        entry |= {name: getattr(one, name) for name in facts}
    if repair := one.repair:
        entry["repair"] = {
            "certified": isinstance(repair, Repair),
            "diff": "".join(f"{line}\n" for line, _ in diff_lines(repair.snapshot, repair.result)),
            "depends_on": repair.depends_on,
            "new_proof": one.new_proof,
        }
    return entry


def lines(path: Path, one: Explanation) -> list[tuple[str, str]]:
    """Each with its style."""
    place = f"{path}:{one.position.line}:{one.position.column}"
    head = f"{place}: {one.kind} ({one.basis}) {one.declaration}".rstrip()
    style = "red" if one.kind == "math" else "green" if one.basis == "certified" else "yellow"
    found = [(head, style), (textwrap.indent(one.summary, "    "), "")]
    if others := sorted({error.position.line for error in one.errors} - {one.position.line}):
        found.append((f"    This covers the errors on line {', '.join(map(str, others))}.", "dim"))
    if repair := one.repair:
        changes = list(diff_lines(repair.snapshot, repair.result))[2:]
        found += [(f"    {line}", style) for line, style in changes if line[0] in "+-"]
    return [*found, ("", "")]
