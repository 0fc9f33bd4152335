"""Findings as diagnostics: only what Lean's own messages do not say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from sidelemma.api import Span, Support
from sidelemma.lsp import wording
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.findings import Attempt, Checked, Explained, Faulted, own_axioms
from sidelemma.lsp.links import location
from sidelemma.output.steps.results import why
from sidelemma_lean.words import plural

_OUTDATED = "(Found before the latest changes; saving checks again.)"
_UNCHECKED = "(Found by an earlier check; the file could not be checked again.)"
_EARLIER_STEP = "(Found before an earlier step was edited.)"
_MOST_LINKS = 20

_FOR_STATUS = {
    "proved": ("proof-ready", Severity.Hint),
    "conditional": ("conditional-proof", Severity.Information),
    "refuted": ("refuted", Severity.Error),
    "open": ("not-proved", Severity.Information),
    "error": ("could-not-check", Severity.Information),
}
_ONLY_IF_ASKED = ("conditional", "open", "error")


@dataclass(frozen=True)
class _Note:
    code: str
    severity: Severity
    text: str
    supports: Sequence[Support] = ()


def _of_declaration(document: Document, checked: Checked) -> Iterator[_Note]:
    declaration = checked.declaration
    if declaration.has_errors:
        return
    if declaration.failure:
        text = f"Could not check this declaration: {declaration.failure}"
        yield _Note("could-not-check", Severity.Warning, text)
    if declaration.has_sorry or not declaration.is_theorem:
        return
    sorried: list[Support] = []
    failed: list[Support] = []
    for support in declaration.sorries:
        local = document.findings.local(support, document.path)
        if local is None or local.text.now:  # If it was edited, it may be finished by now.
            (failed if local and local.declaration.has_errors else sorried).append(support)
    causes = [
        f"the {what} in {wording.names(support.name for support in supports)}"
        for what, supports in (("sorry", sorried), ("error", failed))
        if supports
    ]
    if causes:
        text = f"This looks finished, but rests on {' and '.join(causes)}."
        yield _Note("rests-on-sorry", Severity.Warning, text, sorried + failed)
    if axioms := own_axioms(declaration):
        listed = wording.names(axiom.name for axiom in axioms)
        text = f"This rests on the non-standard {plural('axiom', len(axioms))} {listed}."
        yield _Note("axiom", Severity.Information, text, axioms)
    if declaration.native:
        text = "This rests on native evaluation: it trusts the compiler as well as the kernel."
        yield _Note("native", Severity.Information, text, declaration.native)


def _of_attempt(attempt: Attempt) -> Iterator[_Note]:
    status = attempt.result.status
    if status in _FOR_STATUS and (attempt.was_asked_for or status not in _ONLY_IF_ASKED):
        yield _Note(*_FOR_STATUS[status], wording.of_result(attempt.result))
    if "likely_false" in attempt.result.warnings:
        yield _Note("likely-false", Severity.Warning, wording.LIKELY_FALSE)


def _of_explanation(explained: Explained) -> Iterator[_Note]:
    one = explained.explanation
    if one.refutation:
        yield _Note("math-error", Severity.Error, one.summary)
    elif one.repair:
        yield _Note("repair-ready", Severity.Information, one.summary)
    elif explained.was_asked_for:
        yield _Note(
            "judged" if one.basis == "judged" else "unexplained", Severity.Information, one.summary
        )


def _of_step(faulted: Faulted) -> _Note:
    step = faulted.step
    stated = "A model states this step as" if step.stated_by == "model" else "This step reads as"
    text = f"{stated}\n{step.statement}\n{why(step.state, step.remark)}."
    if not faulted.lead_up.now:
        text += f"\n{_EARLIER_STEP}"
    severity = Severity.Error if step.state == "refuted" else Severity.Information
    return _Note(f"step-{step.state}", severity, text)


def _notes(document: Document) -> Iterator[tuple[Span, _Note, bool]]:
    """Each with its place, and whether it is known to hold for the current text."""
    findings, current = document.findings, document.current
    if findings.failure:
        text = f"Could not check this file: {wording.of_error(findings.failure)}"
        yield current.snapshot.line(1), _Note("could-not-check", Severity.Warning, text), True
    for checked in findings.checked:
        for note in _of_declaration(document, checked):
            if checked.text.now and (name := checked.name.now):
                yield name, note, findings.is_current(checked, current)
    for attempt in findings.attempts:
        for note in _of_attempt(attempt):
            if hole := attempt.hole.now:
                yield hole, note, attempt.holds_for(current)
    for explained in findings.explanations:
        for note in _of_explanation(explained):
            if explained.text.now and (error := explained.error.now):
                yield error, note, explained.holds_for(current)
    for faulted in findings.steps:
        if faulted.text.now and (place := faulted.place.now):
            yield place, _of_step(faulted), True
    for vacuity in findings.vacuities:
        if statement := vacuity.statement.now:
            names = (c.name.now for c in findings.checked)
            name = next((n for n in names if n and n.touches(statement)), statement)
            yield (
                name,
                _Note("vacuous", Severity.Warning, wording.VACUOUS),
                vacuity.holds_for(current),
            )


def diagnostics(editor: Editor, document: Document) -> list[types.Diagnostic]:
    found = []
    caveat = _UNCHECKED if document.findings.failure else _OUTDATED
    for span, note, holds in _notes(document):
        related = [
            types.DiagnosticRelatedInformation(
                location=place,
                message="native evaluation" if note.code == "native" else support.name,
            )
            for support in note.supports[:_MOST_LINKS]
            if (place := location(editor, document, support))
        ]
        found.append(
            types.Diagnostic(
                range=editor.range(document.current.snapshot, span),
                message=note.text if holds else f"{note.text}\n{caveat}",
                severity=note.severity,
                code=note.code,
                source="sidelemma",
                related_information=related or None,
            )
        )
    return found
