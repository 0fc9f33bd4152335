"""Prove all sorries in this file."""

from collections.abc import Iterator

from sidelemma.api import Span
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.filling import fill_and_count
from sidelemma.lsp.job import EditorJob


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if document.goals_near(selection):
        yield Offer(Span(0, 0))


async def _run(job: EditorJob, _: Span) -> None:
    if holes := job.document.current.holes:
        await fill_and_count(job, holes)
    else:
        job.tell("This file has no sorry.")


ACTION = Action(
    "sidelemma.proveAll", "Prove all sorries in this file", _offers, _run, is_for_declaration=False
)
