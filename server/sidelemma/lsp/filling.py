"""Proving holes of a document, and telling what became of them."""

import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace

from sidelemma.api import Open, Span
from sidelemma.jobs.prove.filling import NOT_INSERTED, Filling, Slot
from sidelemma.lsp import wording
from sidelemma.lsp.applying import tell_refusal
from sidelemma.lsp.buffer import EditorBuffer, inserted
from sidelemma.lsp.findings import Attempt, Search
from sidelemma.lsp.furthest import insert_skeleton, show_attempt
from sidelemma.lsp.job import Button, EditorJob

_COUNTED_AS = {"open": "not proved", "error": "could not be checked"}
_LONGER = 3
"""How many times the last search's time "Search longer" gives."""


def _after_insertion(job: EditorJob, attempt: Attempt, name: str) -> None:
    job.document.findings.forget_attempt(attempt)
    if "vacuous" in attempt.result.warnings:
        job.warn(wording.VACUOUS, about=name)


async def insert_waiting(job: EditorJob, selection: Span) -> None:
    if not ((attempt := job.document.proof_waiting(selection)) and attempt.proof):
        job.tell("No proof is waiting here.", Button("Search", fill_near, selection))
    elif await inserted(job, attempt.revision, attempt.proof, "The proof"):
        _after_insertion(job, attempt, job.subject)
    else:
        job.document.findings.forget_attempt(attempt)


async def search_longer(job: EditorJob, selection: Span) -> None:
    """It goes on with a search that ran out of time. One that ran out of moves starts wider."""
    seconds, attempt = job.settings.time, job.document.attempt_near(selection)
    if attempt and attempt.search:
        seconds = max(seconds, attempt.search.seconds)
        was_cut_off = attempt.may_go_on and attempt.result.seconds >= attempt.search.seconds
        if was_cut_off and attempt.holds_for(job.document.current):
            job = replace(job, search_id=attempt.search.id)
    await fill_near(job.with_settings(time=_LONGER * seconds), selection)


async def _choose_model(job: EditorJob, _: Span) -> None:
    job.editor.server.protocol.notify("sidelemma/chooseModel", {})


def next_steps(job: EditorJob, attempt: Attempt) -> Iterator[Button]:
    outcome, hole = attempt.result.outcome, attempt.hole.now
    if hole and attempt.proof:
        yield Button("Insert the conditional proof", insert_waiting, hole)
    elif hole and isinstance(outcome, Open) and attempt.may_go_on:
        if outcome.skeleton:
            yield Button("Insert the skeleton", insert_skeleton, hole)
        if outcome.partial:
            yield Button("See how far it got", show_attempt, hole)
        yield Button("Search longer", search_longer, hole)
        if job.models and job.models.lacking:
            yield Button("Use a model", _choose_model)


def _tell_failure(job: EditorJob, attempt: Attempt, name: str) -> None:
    result = attempt.result
    said = wording.dated(wording.summary(result), attempt.revision, job.document.current)
    could_ask = job.models and job.models.lacking and attempt.may_go_on
    if could_ask and not job.editor.has("sidelemmaButtons"):
        said += f" {wording.NO_MODEL}"
    job.tell(said, *next_steps(job, attempt), about=name)


def _report(job: EditorJob, slot: Slot, is_alone: bool) -> str:
    """A proof speaks for itself. Gives what the result counts as."""
    result, document = slot.result, job.document
    job.editor.log(f"{document.path}: {result.status} {result.declaration}")
    name = result.declaration
    if name in ("", "example"):
        name = f"{name or 'sorry'} on line {result.position.line}"
        name = job.subject if is_alone and job.subject else name
    if slot.refusal:
        tell_refusal(job, NOT_INSERTED.capitalize(), slot.refusal, name)
        return "dropped"
    if slot.found_on:
        search = Search(job.search_id, job.settings.time)
        attempt = document.findings.record_attempt(
            *slot.found_on, result, was_asked_for=True, search=search
        )
        if result.applied:
            if document.current.snapshot == result.applied.result:
                document.findings.carry_vacuities(attempt.revision, document.current)
            _after_insertion(job, attempt, name)
        elif is_alone or result.status == "refuted":
            _tell_failure(job, attempt, name)
    return _COUNTED_AS.get(result.status, result.status)


async def fill(job: EditorJob, holes: Sequence[Span], is_alone: bool) -> Counter[str]:
    """A hole that another job is working on is left to that one."""
    job = replace(job, search_id=job.search_id or uuid.uuid4().hex)
    filling, counts = Filling(EditorBuffer(job)), Counter[str]()
    with job.document.claiming(holes) as free:
        for slot in filling.choose(free):
            last = job.document.findings.attempt_at(slot.span)
            if last and last.proof and last.result.status == "proved":
                slot.outcome, slot.warnings = last.proof, last.result.warnings
                slot.hole, slot.found_on = (
                    last.proof.certificate.fill.hole,
                    (last.revision, last.span),
                )
            elif (
                last and last.was_asked_for
            ):  # Asking twice means that a stored failure will not do.
                job = job.with_settings(cache=False)
        async with aclosing(filling.advance(job)) as slots:
            async for slot in slots:
                counts[_report(job, slot, is_alone)] += 1
                job.show_findings()
    if free and not counts:
        job.tell("Lean sees no sorry here.")
    return counts


async def fill_and_count(job: EditorJob, holes: Sequence[Span]) -> None:
    if (counts := await fill(job, holes, is_alone=len(holes) == 1)) and len(holes) > 1:
        job.tell(wording.tally(counts))


async def fill_near(job: EditorJob, selection: Span) -> None:
    if holes := job.document.holes_meant_by(selection):
        await fill_and_count(job, holes)
    else:
        job.tell(wording.NO_SORRY)
