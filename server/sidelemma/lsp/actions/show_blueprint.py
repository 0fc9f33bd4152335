"""Show blueprint: the graph of what a theorem rests on, or of a LaTeX document."""

import re
from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Span
from sidelemma.lsp.actions.action import Action, Offer, on_named_theorem
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob

_MARK = re.compile(r"\\(?:lean|leanok|uses)\b")


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    snapshot = document.current.snapshot
    if not document.is_latex:
        yield from on_named_theorem(document, selection)
    elif _MARK.search(snapshot[snapshot.line(snapshot.position(selection.start).line)]):
        yield Offer(selection)


async def graph_at(job: EditorJob, place: str | int) -> api.Blueprint:
    snapshot = job.document.current.snapshot
    return await api.dependencies(job.pool, snapshot, place, job.settings, test=False)


async def _run(job: EditorJob, selection: Span) -> None:
    document = job.document
    name = (
        document.path.name
        if document.is_latex
        else (await graph_at(job, selection.start)).root.name
    )
    await job.board.show(job.pool, job.settings, document, name)


ACTION = Action("sidelemma.showBlueprint", "Show blueprint", _offers, _run, is_for_latex=True)
