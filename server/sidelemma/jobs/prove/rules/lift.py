"""A sketch that is at hand already, as a rule."""

from collections.abc import AsyncGenerator

from sidelemma.core.graph import Reduction
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.prove.rules.mending import problems_of
from sidelemma.jobs.prove.rules.sketches import Sketch, Sketcher
from sidelemma_lean.fills.draft import Draft


def from_draft(draft: Draft, seconds: float, is_new: bool) -> Rule:
    """A sketch for the first goal that needs no reviewer: one from the search, or a stored one."""

    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        sketcher = Sketcher.of(task, seconds)
        if not task.path and not await problems_of(sketcher.task, draft):
            task.announce("checking the blueprint")
            if isinstance(sketch := await sketcher.checked(draft, is_new), Sketch):
                yield await sketcher.entered(sketch)

    return rule
