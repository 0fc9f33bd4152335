"""Proving holes of a document, and telling what became of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from sidelemma.api import Edit, Open, Snapshot, Span
from sidelemma.jobs.prove.filling import NOT_INSERTED, Filling, Slot
from sidelemma.lsp import wording
from sidelemma.lsp.applying import apply_or_tell, tell_refusal
from sidelemma.lsp.buffer import EditorBuffer, inserted
from sidelemma.lsp.findings import Attempt
from sidelemma.lsp.job import Button, EditorJob
from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.fallback.reading import reach_of

_COUNTED_AS = {"open": "not proved", "error": "could not be checked"}
_LONGER = 6
"""How many times the usual time "Search longer" gives."""


@dataclass(frozen=True)
class _Skeleton:
    """A partial proof has no certificate, so its reach is told from its text."""

    snapshot: Snapshot
    edits: Sequence[Edit]

    @property
    def result(self) -> Snapshot:
        return self.snapshot.apply(self.edits)

    @property
    def reach(self) -> Reach:
        return reach_of(self.snapshot, self.result, self.edits[-1].span.start)


def _after_insertion(job: EditorJob, attempt: Attempt) -> None:
    job.document.findings.forget_attempt(attempt)
    if "vacuous" in attempt.result.warnings:
        job.editor.warn(f"`{attempt.result.declaration}`: {wording.VACUOUS}")


async def insert_waiting(job: EditorJob, selection: Span) -> None:
    if not ((attempt := job.document.proof_waiting(selection)) and attempt.proof):
        job.tell("No proof is waiting here.", Button("Search", fill_near, selection))
    elif await inserted(job, attempt.revision, attempt.proof, "The proof"):
        _after_insertion(job, attempt)
    else:
        job.document.findings.forget_attempt(attempt)


async def _search_longer(job: EditorJob, hole: Span) -> None:
    await fill_near(job.with_settings(time=_LONGER * job.settings.time), hole)


async def _ask_for_key(job: EditorJob, _: Span) -> None:
    job.editor.server.protocol.notify("sidelemma/setApiKey", {})


def next_steps(job: EditorJob, attempt: Attempt) -> Iterator[Button]:
    async def show_progress(job: EditorJob, _: Span) -> None:
        text = wording.of_result(attempt.result)
        job.editor.server.protocol.notify("sidelemma/showText", {"text": text})

    async def insert_skeleton(job: EditorJob, hole: Span) -> None:
        assert isinstance(outcome, Open) and outcome.skeleton
        if attempt.revision.means_the_same(job.document.current):
            skeleton = _Skeleton(attempt.revision.snapshot, outcome.skeleton.edits)
            await apply_or_tell(job, attempt.revision, skeleton, "Insert a skeleton")
        else:
            job.tell("The file has changed since.", Button("Search again", fill_near, hole))

    outcome, hole = attempt.result.outcome, attempt.hole.now
    if hole and attempt.proof:
        yield Button("Insert the conditional proof", insert_waiting, hole)
    elif hole and isinstance(outcome, Open) and not attempt.result.warnings:
        if outcome.skeleton:
            yield Button("Insert the skeleton", insert_skeleton, hole)
        if outcome.partial:
            yield Button("See how far it got", show_progress)
        yield Button("Search longer", _search_longer, hole)
        if job.models and job.models.lacking:
            yield Button("Set a key", _ask_for_key)


def _report(job: EditorJob, slot: Slot, is_alone: bool) -> str:
    """A proof speaks for itself. Gives what the result counts as."""
    result, document = slot.result, job.document
    job.editor.log(f"{document.path}: {result.status} {result.declaration}")
    name = "" if is_alone else f"`{result.declaration}`: "
    if slot.refusal:
        tell_refusal(job, name + NOT_INSERTED.capitalize(), slot.refusal)
        return "dropped"
    if slot.found_on:
        attempt = document.findings.record_attempt(*slot.found_on, result, was_asked_for=True)
        if result.applied:
            if document.current.snapshot == result.applied.result:
                document.findings.carry_vacuities(attempt.revision, document.current)
            _after_insertion(job, attempt)
        elif is_alone or result.status == "refuted":
            said = name + wording.dated(wording.summary(result), attempt.revision, document.current)
            could_ask = job.models and job.models.lacking and result.status == "open"
            job.tell(f"{said} {wording.NO_KEY}" if could_ask else said, *next_steps(job, attempt))
    return _COUNTED_AS.get(result.status, result.status)


async def fill(job: EditorJob, holes: Sequence[Span], is_alone: bool) -> Counter[str]:
    """A hole that another job is working on is left to that one."""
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
