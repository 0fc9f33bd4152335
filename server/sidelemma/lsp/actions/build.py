"""Build imports: the only action that starts Lake on a build without the setting `build`."""

from collections.abc import Iterator

from sidelemma.api import Span, StaleImports
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if isinstance(document.findings.failure, StaleImports):
        yield Offer(Span(0, 0))


async def build(job: EditorJob, _: Span) -> None:
    await job.pool.setup(job.document.current.snapshot, may_build=True)
    job.document.findings.forget_check()
    job.document.surroundings_changed()


ACTION = Action("sidelemma.buildImports", "Build imports", _offers, build, is_for_declaration=False)
