"""Find a counterexample."""

from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Span
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    for hole in document.goals_near(selection)[:1]:
        yield Offer(hole)


async def _run(job: EditorJob, selection: Span) -> None:
    revision = job.document.current
    if not (holes := job.document.holes_meant_by(selection)):
        job.tell(wording.NO_SORRY)
        return
    search = api.refute(
        job.pool, revision.snapshot, job.settings, within=holes[0], listener=job.listener
    )
    match [result async for result in search]:
        case []:
            job.tell("Lean sees no sorry here.")
        case [result, *_] if result.status == "open" and not result.warnings:
            job.tell("No counterexample was found. That does not show that the goal is true.")
        case [result, *_]:
            job.document.findings.record_attempt(revision, holes[0], result, was_asked_for=False)
            job.tell(wording.dated(wording.summary(result), revision, job.document.current))


ACTION = Action("sidelemma.refute", "Find a counterexample", _offers, _run)
