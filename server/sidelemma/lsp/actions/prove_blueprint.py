"""Prove the open lemmas: each sorry of this file beneath a theorem, from the theorem down."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from sidelemma.api import Node, Span
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer, on_named_theorem
from sidelemma.lsp.actions.show_blueprint import graph_at
from sidelemma.lsp.document import Document
from sidelemma.lsp.filling import fill
from sidelemma.lsp.job import EditorJob


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    for offer in on_named_theorem(document, selection):
        extents = (c.extent.now for c in document.findings.checked if c.declaration.sorries)
        if any(extent and extent.touches(offer.span) for extent in extents):
            yield offer


def _topmost(nodes: Sequence[Node], waiting: Collection[str]) -> list[Node]:
    """Those that no other waiting one rests on. Its proof may turn out not to need them."""
    covered: set[str] = set()
    for node in reversed(nodes):
        covered.update(node.uses if node.name in waiting or node.name in covered else ())
    return [node for node in nodes if node.name in waiting and node.name not in covered]


async def prove_beneath(job: EditorJob, name: str) -> None:
    """In a blueprint, a proof from lemmas that are still open is progress."""
    job, tried, counts = job.with_settings(allow_conditional=True), set[str](), Counter[str]()
    while True:
        revision, graph = job.document.current, await graph_at(job, name)
        waiting = [n for n in graph.nodes if n.status == "open" and n.name not in tried]
        here = {node.name for node in waiting if node.span and node.file == job.document.path}
        if not here:
            break
        if revision is job.document.current:
            lemmas = _topmost(graph.nodes, here)
            tried.update(lemma.name for lemma in lemmas)
            holes = {h for n in lemmas if n.span for h in revision.holes_touching(n.span)}
            counts += await fill(job, sorted(holes), is_alone=False)
            await job.board.refresh(job.pool, job.settings)
    said = [f"Its lemmas: {wording.tally(counts)}"] if counts else []
    if waiting:
        said.append(f"Open in other files: {wording.names(n.name for n in waiting)}.")
    job.tell(" ".join(said) or "Nothing beneath it is open.", about=name)


async def _run(job: EditorJob, selection: Span) -> None:
    await prove_beneath(job, (await graph_at(job, selection.start)).root.name)


ACTION = Action("sidelemma.proveBlueprint", "Prove the open lemmas", _offers, _run)
