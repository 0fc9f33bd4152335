"""Shorten this proof."""

from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Repair, Span
from sidelemma.jobs.common.applying import unchecked
from sidelemma.jobs.common.revision import Revision
from sidelemma.jobs.shorten.job import carried_over
from sidelemma.lsp.actions.action import Action, Offer, theorem_at
from sidelemma.lsp.applying import apply, tell_refusal
from sidelemma.lsp.buffer import PAUSE_SECONDS
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob
from sidelemma.lsp.preview import Preview, answer_to, diff_of, is_long
from sidelemma_lean.guard.guard import Refused


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if (theorem := theorem_at(document, selection)) and theorem.is_named and not theorem.holes:
        yield theorem.offer


async def _apply(job: EditorJob, revision: Revision, change: Repair) -> None:
    """After typing elsewhere, the same edit is certified again. Raises `Refused`."""
    (edit,) = change.edits
    place = revision.anchor(edit.span)
    while not await apply(job, revision, change, "Shorten"):
        revision = await job.document.at_rest(PAUSE_SECONDS)
        if not (span := place.now):
            raise Refused("the proof was edited meanwhile")
        if again := await carried_over(job, revision.snapshot, api.Edit(span, edit.text)):
            change = again
        else:
            raise Refused("it does not hold after the latest edits")


async def _run(job: EditorJob, selection: Span) -> None:
    revision = job.document.current
    found = await api.shorten(
        job.pool,
        revision.snapshot,
        job.settings,
        within=Span(selection.start, selection.start),
        listener=job.listener,
        apply=unchecked,
    )
    if not found:
        job.tell("There is no finished theorem here. Put the cursor in one that has no sorry.")
        return
    one = found[0]
    diff = diff_of(revision.snapshot, one.change.result) if one.change else []
    if is_long(diff):
        job.progress.report("waiting for your answer")
        preview = Preview(about=one.declaration, question=one.summary, choices=["Apply"], diff=diff)
        if not await answer_to(job.editor, preview):
            return
    try:
        if one.change:
            await _apply(job, revision, one.change)
    except Refused as why:
        tell_refusal(job, "The shorter proof was not applied", why, one.declaration)
    else:
        if not is_long(diff):
            job.tell(one.summary, about=one.declaration)


ACTION = Action("sidelemma.shorten", "Shorten this proof", _offers, _run)
