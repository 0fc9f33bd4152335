"""Shorter proofs, as JSON and as text."""

from pathlib import Path

from sidelemma.api import Shortening
from sidelemma.output.ci.notes import Place, Row
from sidelemma.output.explanations import changed_lines, diff_of


def as_json(path: Path, one: Shortening) -> dict[str, object]:
    status = "broken" if one.is_broken else "shortened" if one.change else "kept"
    return {
        "file": str(path),
        "line": one.position.line,
        "column": one.position.column,
        "declaration": one.declaration,
        "status": status,
        "accepted": not (one.is_broken or one.is_vacuous),
        "summary": one.summary,
        "tokens": dict(zip(("before", "after"), one.tokens, strict=True)),
        "heartbeats": dict(zip(("before", "after"), one.heartbeats, strict=True)),
        "not_applied": one.refusal,
        "unused": one.unused,
        "vacuous": one.is_vacuous,
        "diff": diff_of(one.change) if one.change else None,
        "seconds": round(one.seconds, 3),
    }


def lines(row: Row) -> list[tuple[str, str]]:
    """Each with its style. Of a proof that stays, and has nothing to tell, there are none."""
    if row["status"] == "kept" and row["accepted"] and not (row["unused"] or row["not_applied"]):
        return []
    head = f"{Place.of(row)}: {row['status']} {row['declaration']}"
    style = "green" if row["diff"] and row["accepted"] else "yellow"
    return [
        (head, style),
        (f"    {row['summary']}", ""),
        *changed_lines(row["diff"] or ""),
        ("", ""),
    ]
