"""Shorten this proof."""

from sidelemma import api
from sidelemma.api import Span
from sidelemma.jobs.common.applying import unchecked
from sidelemma.lsp.actions.action import Action, on_theorem
from sidelemma.lsp.applying import apply_or_tell
from sidelemma.lsp.job import Button, EditorJob


async def _run(job: EditorJob, selection: Span) -> None:
    document, revision = job.document, job.document.current
    cursor = Span(selection.start, selection.start)
    place = revision.anchor(cursor)
    found = await api.shorten(
        job.pool,
        revision.snapshot,
        job.settings,
        within=cursor,
        listener=job.listener,
        apply=unchecked,
    )
    if not found:
        job.tell("There is no finished theorem here. Put the cursor in one that has no sorry.")
        return
    one = found[0]
    if one.change and not revision.means_the_same(document.current):
        job.tell("The file has changed since.", Button("Search again", _run, place.now or cursor))
    elif not one.change or await apply_or_tell(job, revision, one.change, "Shorten"):
        job.tell(f"`{one.declaration}`: {one.summary}")


ACTION = Action("sidelemma.shorten", "Shorten this proof", on_theorem, _run)
