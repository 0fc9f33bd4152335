"""Prove the open lemmas: each sorry of this file beneath a theorem, from the theorem down."""

from collections.abc import Iterator
from dataclasses import replace

from sidelemma.api import Span
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer, on_theorem
from sidelemma.lsp.actions.show_blueprint import graph_at
from sidelemma.lsp.document import Document
from sidelemma.lsp.filling import fill
from sidelemma.lsp.job import Job


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    for offer in on_theorem(document, selection):
        extents = (c.extent.now for c in document.findings.checked if c.declaration.sorries)
        if any(extent and extent.touches(offer.span) for extent in extents):
            yield offer


async def prove_beneath(job: Job, name: str) -> None:
    """In a blueprint, a proof from lemmas that are still open is progress."""
    job = replace(job, settings=replace(job.settings, allow_conditional=True))
    tried: set[str] = set()
    while True:
        revision, graph = job.document.current, await graph_at(job, name)
        waiting = [n for n in graph.nodes if n.status == "open" and n.name not in tried]
        if not (
            here := [(n.span, n.name) for n in waiting if n.span and n.file == job.document.path]
        ):
            break
        if revision is job.document.current:
            span, lemma = max(here)
            tried.add(lemma)
            await fill(job, revision.holes_touching(span))
            await job.board.refresh(job.pool, job.settings)
    if waiting:
        job.editor.tell(f"Open in other files: {wording.names(node.name for node in waiting)}.")
    elif not tried:
        job.editor.tell(f"Nothing beneath `{name}` is open.")


async def _run(job: Job, selection: Span) -> None:
    await prove_beneath(job, (await graph_at(job, selection.start)).root.name)


ACTION = Action("sidelemma.proveBlueprint", "Prove the open lemmas", _offers, _run)
