"""Show blueprint: the graph of what a theorem rests on."""

from sidelemma import api
from sidelemma.api import Span
from sidelemma.lsp.actions.action import Action, on_named_theorem
from sidelemma.lsp.job import EditorJob


async def graph_at(job: EditorJob, place: str | int) -> api.Blueprint:
    snapshot = job.document.current.snapshot
    return await api.dependencies(job.pool, snapshot, place, job.settings, test=False)


async def _run(job: EditorJob, selection: Span) -> None:
    name = (await graph_at(job, selection.start)).root.name
    await job.board.show(job.pool, job.settings, job.document, name)


ACTION = Action("sidelemma.showBlueprint", "Show blueprint", on_named_theorem, _run)
