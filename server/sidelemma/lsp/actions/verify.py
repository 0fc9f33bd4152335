"""Verify this theorem: replay it, and all in the file that it uses, through the kernel."""

from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Span
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer, theorem_at
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if theorem := theorem_at(document, selection):
        yield theorem.offer


async def _run(job: EditorJob, selection: Span) -> None:
    revision = job.document.current
    cursor = Span(selection.start, selection.start)
    async with job.pool.for_checks(job.document.path) as pool:
        found = await api.inspect(pool, revision.snapshot, job.settings, within=cursor)
    if not found.declarations:
        job.tell("Lean sees no declaration here. Put the cursor in one that it can read.")
        return
    job.document.findings.record_check(revision, found, is_whole=False)
    is_finished, sentence = wording.verdict(found.declarations[0])
    sentence = wording.dated(sentence, revision, job.document.current)
    name = found.declarations[0].name
    (job.tell if is_finished else job.warn)(
        sentence, about=job.subject if name == "example" else name
    )


ACTION = Action("sidelemma.verify", "Verify this theorem", _offers, _run)
