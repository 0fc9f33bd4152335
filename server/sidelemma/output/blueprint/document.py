"""A LaTeX document's findings and its ready statements, as rows and as text."""

from collections.abc import Iterator, Mapping, Sequence

from sidelemma.jobs.document.comparison import Comparison, Ready
from sidelemma.jobs.document.findings import Finding
from sidelemma.jobs.document.latex.document import Place
from sidelemma.output.ci.notes import Row
from sidelemma_lean.backend import falsity
from sidelemma_lean.lake.paths import nearby
from sidelemma_lean.words import counted


def _place_json(place: Place) -> dict[str, object]:
    position = place.source.position(place.span.start)
    file = nearby(place.source.path).as_posix()
    return {"file": file, "line": position.line, "column": position.column}


def finding_json(finding: Finding, is_written: bool) -> Row:
    return {
        **_place_json(finding.place),
        "declaration": finding.subject,
        "status": finding.kind,
        "reason": finding.reason,
        "mendable": finding.can_be_mended,
        "accepted": is_written and finding.can_be_mended,
    }


def ready_json(ready: Ready, counterexample: Mapping[str, str] | None) -> Row:
    return {
        **_place_json(ready.statement.place),
        "label": ready.statement.title,
        "lean": [name.text for name in ready.statement.names],
        "work": ready.work,
        "unblocks": ready.unblocks,
        **({} if counterexample is None else {"counterexample": counterexample}),
    }


def ready_lines(rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    """Each with its style."""
    yield ("Ready to be worked on:" if rows else "Nothing is ready to be worked on."), "bold"
    for row in rows:
        line = f"  {row['work']} {row['label']}: unblocks {row['unblocks']}"
        place = f"  {row['file']}:{row['line']}"
        if "counterexample" in row:
            yield f"{line} ({falsity('statement', row['counterexample'].items())}){place}", "red"
        else:
            yield line + place, ""


def remark(comparison: Comparison, is_written: bool) -> str:
    said = []
    if mendable := sum(finding.can_be_mended for finding in comparison.findings):
        share = f"{mendable} of the {counted(len(comparison.findings), 'finding')}"
        said.append(f"Mended {share}." if is_written else f"--write mends {share}.")
    if unchecked := len(comparison.unchecked):
        said.append(
            f"Not checked: {counted(unchecked, 'statement')} with `\\leanok` and no `\\lean`."
        )
    return " ".join(said)
