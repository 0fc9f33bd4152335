"""What an editor asks Lean about holes, without searching."""

from dataclasses import dataclass

from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.prove.buffer import hole_at
from sidelemma.jobs.prove.hole import HoleSteps
from sidelemma_lean.backend import Fill, Goal, Hole, Partial
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.source.text import Snapshot, Span


async def holes_of(context: Context, snapshot: Snapshot, within: Span) -> list[Hole]:
    async with leased(context.pool, snapshot, context.settings) as lease:
        return await lease.backend.holes(snapshot, within)


async def is_hidden(context: Context, snapshot: Snapshot, hole: Span) -> bool:
    """Whether an error keeps Lean from seeing what the hole stands for."""
    try:
        return all(one.role == "broken" for one in await holes_of(context, snapshot, hole))
    except SidelemmaError:
        return True


async def line_of_error(context: Context, snapshot: Snapshot, within: Span) -> int | None:
    """Of the first error in the commands that touch the span. The imports count as line 1."""
    try:
        async with leased(context.pool, snapshot, context.settings) as lease:
            messages = await lease.backend.messages(snapshot, within)
    except SidelemmaError:
        return 1
    return next((one.position.line for one in messages if one.severity == "error"), None)


@dataclass(frozen=True)
class Placed:
    """A partial proof, at a hole of the present text."""

    goal: str
    skeleton: Fill | None
    """None if Lean does not accept the partial proof there."""


async def placed(context: Context, snapshot: Snapshot, span: Span, partial: Partial) -> Placed:
    async with leased(context.pool, snapshot, context.settings) as lease:
        hole = await hole_at(lease.backend, snapshot, span)
        if not hole or hole.role != "proof":
            raise SidelemmaError("Lean no longer sees a goal at this sorry. Mend the errors first.")
        goal = (await lease.backend.describe(Goal(hole))).text
        return Placed(goal, await HoleSteps(context, lease, hole).skeleton(partial))
