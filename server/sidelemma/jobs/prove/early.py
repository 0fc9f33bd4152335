"""Easy goals, through `lean --server`, while the worker is still being compiled.

It gives only proofs that rest on the standard axioms alone. All else waits for the worker.
"""

from contextlib import suppress

from sidelemma.core.proving import Proved, solve
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.prove.buffer import hole_at
from sidelemma.jobs.prove.hole import Finding, HoleSteps
from sidelemma.jobs.prove.rules.explore import explore
from sidelemma_lean.backend import STANDARD_AXIOMS, Hole
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.source.lexer import code_of
from sidelemma_lean.source.text import Snapshot, Span


async def plain_holes(context: Context, snapshot: Snapshot, within: Span | None) -> list[Hole]:
    """None at all, unless every word that could be a hole is one that stands for a proof."""
    words = Snapshot(snapshot.path, code_of(snapshot.text)).possible_holes
    words = [word for word in words if not within or word.touches(within)]
    with suppress(SidelemmaError):  # The worker will say what is wrong.
        async with leased(context.pool, snapshot, context.settings) as lease:
            holes = await lease.backend.holes(snapshot, within)
        if [hole.span for hole in holes if hole.role == "proof"] == words:
            return holes
    return []


async def easy_proof(
    context: Context, snapshot: Snapshot, span: Span
) -> tuple[Hole, Finding] | None:
    with suppress(SidelemmaError):
        async with leased(context.pool, snapshot, context.settings) as lease:
            hole = await hole_at(lease.backend, snapshot, span)
            if not hole or hole.role != "proof":
                return None
            steps = HoleSteps(context, lease, hole)
            tasks = steps.task.on(hole, context.settings.time)
            found = await solve(tasks, [explore(is_tested=False)])
            if isinstance(found, Proved):
                certificate = found.certificate
                if not certificate.depends_on and STANDARD_AXIOMS.issuperset(certificate.axioms):
                    return hole, await steps.kept(found)
    return None
