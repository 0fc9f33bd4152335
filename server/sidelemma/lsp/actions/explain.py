"""Explain this error."""

from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Span
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import Job


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    broken = (c.extent.now for c in document.findings.checked if c.declaration.has_errors)
    if any(extent and extent.touches(selection) for extent in broken):
        yield Offer(selection)


async def explained(job: Job, within: Span, was_asked_for: bool) -> list[api.Explanation]:
    """Each is recorded as it is found."""
    revision, found = job.document.current, []
    async for one in api.explain(
        job.pool,
        revision.snapshot,
        job.settings,
        within=within,
        models=job.models,
        listener=job.listener(),
    ):
        job.document.findings.record_explanation(revision, one, was_asked_for)
        job.show_findings()
        found.append(one)
    return found


async def _run(job: Job, selection: Span) -> None:
    revision = job.document.current
    for one in (found := await explained(job, selection, was_asked_for=True)):
        job.editor.tell(wording.dated(one.summary, revision, job.document.current))
    if not found:
        job.editor.tell("Lean sees no error here.")


ACTION = Action("sidelemma.explain", "Explain this error", _offers, _run, is_for_errors=True)
