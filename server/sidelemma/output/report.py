"""Results as JSON and as text."""

import difflib
import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from sidelemma.api import Errored, Models, Open, Proved, Refuted, Result, Skipped, Snapshot, Verdict
from sidelemma_lean.backend import falsity

SCHEMA = 1
STYLES = {"proved": "green", "conditional": "yellow", "open": "yellow", "skipped": "dim"}

WHY_SKIPPED = {
    "data": "it stands for data, not a proof",
    "statement": "the statement is unfinished",
    "unreached": "Lean never reaches it",
}
NOT_REPLAYED = "checked by `lean --server`, with no kernel replay"
WARNINGS = {
    "vacuous": "the hypotheses contradict each other, so the theorem says nothing",
    "likely_false": "evaluation finds a counterexample, but Lean could not confirm it",
}


def envelope(**content: object) -> str:
    return json.dumps({"schema": SCHEMA, **content}, ensure_ascii=False)


def usage_json(models: Models) -> dict[str, object]:
    """Nothing, unless a model was asked."""
    if not models.was_asked:
        return {}
    return {"usage": {**asdict(models.usage), "log": models.log_path and str(models.log_path)}}


def verdict_json(path: Path, verdict: Verdict) -> dict[str, object]:
    return {
        "file": str(path),
        "declaration": verdict.declaration,
        "accepted": verdict.accepted,
        **(
            {"axioms": verdict.axioms, "replayed": verdict.is_replayed}
            if verdict.accepted
            else {"reason": verdict.reason}
        ),
    }


def verdicts_json(verdicts: Sequence[tuple[Path, Verdict]]) -> dict[str, object]:
    results = [verdict_json(*pair) for pair in verdicts]
    return {"accepted": all(verdict.accepted for _, verdict in verdicts), "results": results}


def result_json(path: Path, result: Result) -> dict[str, object]:
    details: dict[str, object]
    match result.outcome:
        case Proved(certificate, _, lemmas):
            details = {
                "proof": certificate.fill.edit.text.strip(),
                "lemmas": lemmas,
                "axioms": certificate.axioms,
                "native": certificate.is_native,
                "replayed": certificate.is_replayed,
            }
            if certificate.depends_on:
                details["depends_on"] = certificate.depends_on
        case Refuted(counterexample, refutation, scope):
            details = {"counterexample": counterexample, "refutation": refutation, "scope": scope}
        case Open(reason, partial):
            progress = partial and {
                "proof": partial.script,
                "goals": partial.goals,
                "lemmas": partial.lemmas,
            }
            details = {"reason": reason, "partial": progress}
        case Skipped(reason) | Errored(reason):
            details = {"reason": reason}
    return {
        "file": str(path),
        "line": result.position.line,
        "column": result.position.column,
        "declaration": result.declaration or None,
        "status": result.status,
        **details,
        "warnings": result.warnings,
        "seconds": round(result.seconds, 3),
    }


def _detail(result: Result) -> str:
    match result.outcome:
        case Proved(certificate):
            notes = ["uses native evaluation"] if certificate.is_native else []
            notes += [] if certificate.is_replayed else [NOT_REPLAYED]
            if certificate.depends_on:
                notes.append(f"rests on the sorry in {', '.join(certificate.depends_on)}")
            if certificate.depends_on and not result.applied:
                notes.append("--allow-conditional uses it")
            return "; ".join(notes + [f"uses the axiom {a}" for a in certificate.own_axioms])
        case Refuted(counterexample, _, scope) as refuted:
            said = falsity(scope, counterexample.items())
            return f"{said}. {refuted.trap}" if refuted.trap else said
        case Open(reason, None) | Errored(reason):
            return reason
        case Open(reason, partial) if partial and result.applied:  # The text shows the rest.
            return reason + "\n" + textwrap.indent("\n\n".join(partial.goals), "    ")
        case Open(reason, partial):
            assert partial
            blocks = ["furthest attempt:", textwrap.indent(partial.text, "  "), "it leaves:"]
            blocks.append(textwrap.indent("\n\n".join(partial.goals), "  "))
            return reason + "\n" + textwrap.indent("\n".join(blocks), "    ")
        case Skipped(reason):
            return WHY_SKIPPED[reason]
    raise AssertionError(result)


def headline(path: Path, result: Result) -> str:
    place = f"{path}:{result.position.line}:{result.position.column}"
    return f"{place}: {result.status} {result.declaration}".rstrip()


def result_text(path: Path, result: Result) -> str:
    head = headline(path, result)
    line = f"{head}: {detail}" if (detail := _detail(result)) else head
    return line + "".join(f"\n    warning: {WARNINGS[name]}" for name in result.warnings)


def summary(results: Iterable[Result]) -> str:
    counts = Counter(result.status for result in results)
    return ", ".join(f"{count} {status}" for status, count in counts.most_common()) or "no sorries"


def diff_lines(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    """A unified diff that `git apply` takes, each line with its style."""
    name = old.path.as_posix().lstrip("/")
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", side.text) for side in (old, new))
    for number, line in enumerate(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}")):
        style = "bold" if number < 2 else {"+": "green", "-": "red", "@": "cyan"}.get(line[0], "")
        yield line.removesuffix("\n"), style
        if not line.endswith("\n"):
            yield "\\ No newline at end of file", ""


def failure_json(path: Path, reason: str, status: str = "error") -> dict[str, object]:
    """A file that could not be worked on, in the shape of a result."""
    nowhere = dict.fromkeys(("line", "column", "declaration"))
    rest = {"status": status, "reason": reason, "warnings": [], "seconds": 0}
    return {"file": str(path), **nowhere, **rest}
