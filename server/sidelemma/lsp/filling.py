"""Proving holes one after another, each on the text as it is when its turn comes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sidelemma import api
from sidelemma.api import Span
from sidelemma.lsp import wording
from sidelemma.lsp.findings import Attempt
from sidelemma.lsp.job import Job
from sidelemma.lsp.landing import Dropped, land
from sidelemma.lsp.revision import Anchor

_COUNTED_AS = {"open": "not proved", "error": "could not be checked"}


async def attempt(job: Job, hole: Span, was_asked_for: bool, prefix: str = "") -> Attempt | None:
    """Searches, and records the result. None if Lean sees no hole there."""
    revision = job.document.current
    search = api.prove(
        job.pool,
        revision.snapshot,
        job.settings,
        within=hole,
        models=job.models,
        listener=job.listener(prefix),
    )
    for result in [result async for result in search]:
        return job.document.findings.record_attempt(revision, hole, result, was_asked_for)
    return None


async def insert(job: Job, found: Attempt) -> Dropped | None:
    assert found.proof
    document, findings = job.document, job.document.findings
    vacuities = [v for v in findings.vacuities if v.holds_for(document.current)]
    dropped = await land(job, found.revision, found.proof)
    findings.forget_attempt(found)
    if not dropped and document.current.snapshot == found.proof.certificate.result:
        for vacuity in vacuities:  # A proof and its lemmas change no statement's meaning.
            if statement := vacuity.statement.now:
                findings.record_vacuity(document.current, statement)
    if not dropped and "vacuous" in found.result.warnings:
        job.editor.warn(f"`{found.result.declaration}`: {wording.VACUOUS}")
    return dropped


async def _fill(job: Job, hole: Anchor, prefix: str) -> Attempt | Dropped | None:
    waiting = hole.now and job.document.findings.attempt_at(hole.now)
    if waiting and waiting.result.status == "proved" and not await insert(job, waiting):
        return waiting
    if waiting and waiting.was_asked_for:  # Asking twice means that a stored failure will not do.
        job = replace(job, settings=replace(job.settings, cache=False))
    if not (hole.now and (found := await attempt(job, hole.now, True, prefix))):
        return None
    return (await insert(job, found) or found) if found.result.applied else found


async def fill(job: Job, holes: Sequence[Span]) -> None:
    """A proof speaks for itself; whatever else happens is told."""
    anchors = [job.document.current.anchor(hole) for hole in holes]
    counts: Counter[str] = Counter()
    for number, anchor in enumerate(anchors, 1):
        outcome = await _fill(job, anchor, f"{number}/{len(holes)} " if len(holes) > 1 else "")
        job.show_findings()
        if isinstance(outcome, Dropped):
            job.editor.warn(f"A proof was found, but not inserted: {outcome.reason}.")
            counts["dropped"] += 1
        elif outcome:
            result = outcome.result
            counts[_COUNTED_AS.get(result.status, result.status)] += 1
            job.editor.log(f"{job.document.path}: {result.status} {result.declaration}")
            if len(holes) == 1 and not result.applied:
                said = wording.dated(
                    wording.summary(result), outcome.revision, job.document.current
                )
                could_ask = job.models and job.models.missing_key and result.status == "open"
                job.editor.tell(f"{said} {wording.NO_KEY}" if could_ask else said)
    if not counts:
        job.editor.tell("Lean sees no sorry here.")
    elif len(holes) > 1:
        job.editor.tell(", ".join(f"{count} {what}" for what, count in counts.most_common()) + ".")
