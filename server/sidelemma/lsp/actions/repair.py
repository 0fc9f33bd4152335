"""Apply a repair that is waiting, and find one."""

from collections.abc import Iterator
from dataclasses import replace

from sidelemma import api
from sidelemma.api import Repair, Span, Suggestion
from sidelemma.jobs.common.applying import unchecked
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.applying import apply_or_tell, send_or_tell
from sidelemma.lsp.document import Document
from sidelemma.lsp.findings import Explained
from sidelemma.lsp.job import EditorJob


async def explained(job: EditorJob, within: Span, was_asked_for: bool) -> list[api.Explanation]:
    """Each is recorded as it is found."""
    revision, found = job.document.current, []
    async for one in api.explain(
        job.pool,
        revision.snapshot,
        job.settings,
        within=within,
        models=job.models,
        listener=job.listener,
        deprecations=was_asked_for,
        apply=unchecked,
    ):
        job.document.findings.record_explanation(revision, one, was_asked_for)
        job.show_findings()
        found.append(one)
    return found


def _waiting(document: Document, selection: Span) -> Explained | None:
    here = (
        e for e in document.findings.explanations if e.text.now and e.text.now.touches(selection)
    )
    return next((one for one in here if one.explanation.repair), None)


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if waiting := _waiting(document, selection):
        if not isinstance(waiting.explanation.repair, Repair):
            yield Offer(selection, "Apply suggested change")
        elif proof := waiting.explanation.new_proof:
            yield Offer(selection, f"Replace the whole proof with: {wording.in_brief(proof)}")
        else:
            yield Offer(selection, is_preferred=True)


async def _run(job: EditorJob, selection: Span) -> None:
    document = job.document
    if (waiting := _waiting(document, selection)) and not waiting.applies_to(document.current):
        place = document.current.anchor(selection)
        await explained(replace(job, models=None), selection, was_asked_for=True)
        waiting = _waiting(document, place.now or selection)
    current = document.current
    match waiting.explanation.repair if waiting and waiting.applies_to(current) else None:
        case Repair() as repair:
            await apply_or_tell(job, current, repair, "Repair")
        case Suggestion() as suggestion:
            await send_or_tell(job, current, suggestion.edits, "Repair")
        case None:
            job.tell('No repair fits this text. "Explain this error" looks for one.')


ACTION = Action("sidelemma.repair", "Apply certified repair", _offers, _run)
