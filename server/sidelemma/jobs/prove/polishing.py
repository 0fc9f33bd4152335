"""The minimiser on a found proof that is long, is warned of, or is not in its file's style."""

import textwrap
from contextlib import suppress
from dataclasses import replace

from sidelemma.core.proving import Proved, certify
from sidelemma.core.search import Task
from sidelemma.edits.shortening.bounds import Bounds
from sidelemma.edits.shortening.minimiser import Minimiser, Version
from sidelemma.jobs.prove.linting import without_unused_names
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.source.style import habits, without_only
from sidelemma_lean.source.text import Span

_SHORT = 5
"""Lines. The search has tidied its proofs, so little is left to gain on so few."""
_MOST_SECONDS, _LEAST_SECONDS = 1.5, 0.3
_SHARE = 0.25
"""Of the time that is left. Measuring each version and certifying the last come on top."""


def _script(version: Version, region: Span) -> str | None:
    """The outermost tactics in the region."""
    blocks = ([s for s in block if region.covers(s.span)] for block in version.anatomy.blocks)
    steps = next((steps for steps in blocks if steps and not steps[0].is_term), None)
    if not steps:
        return None
    text, span = version.theorem.snapshot, Span(steps[0].span.start, steps[-1].span.stop)
    margin = " " * (text.position(span.start).column - 1)
    return textwrap.dedent(margin + text[span].replace("\r\n", "\n"))


async def _minimised(task: Task, proof: Proved, seconds: float, squeezed: set[str]) -> Proved:
    fill = proof.certificate.fill
    start = fill.edit.span.start + len(fill.lemmas)
    region = Span(start, start + len(fill.edit.text))
    theorems = await task.backend.theorems(fill.result, Span(start, start), task.policy)
    if not (theorems and (anatomy := await task.backend.anatomy(theorems[0]))):
        return proof
    bounds = Bounds.of(anatomy, task.policy.avoid_tactics)
    minimiser = Minimiser(task.backend, bounds, [first := Version(theorems[0], anatomy)], region)
    await minimiser.mend_warnings()
    if _is_long(proof):
        await minimiser.shorten(seconds)
    if _is_long(proof) or squeezed:
        await minimiser.squeeze(seconds, squeezed)
    last = minimiser.versions[-1]
    if last is first or not (script := _script(last, minimiser.region_in(last.theorem))):
        return proof
    found = await certify(task, replace(proof.solution, script=script))
    return found if isinstance(found, Proved) and _is_no_worse(found, proof) else proof


def _is_long(proof: Proved) -> bool:
    return len(proof.script.splitlines()) > _SHORT


def _is_no_worse(new: Proved, old: Proved) -> bool:
    before, after = old.certificate, new.certificate
    rests_on_no_more = set(after.depends_on) <= set(before.depends_on)
    return rests_on_no_more and len(after.warnings) <= len(before.warnings)


async def polished(task: Task, proof: Proved) -> Proved:
    """Its theorem must have no other hole or error, since the minimiser measures the whole."""
    hole, seconds = task.goal.hole, min(_MOST_SECONDS, _SHARE * task.budget.leeway)
    open_lists = without_only(proof.script)
    text = hole.snapshot.text
    squeezed = open_lists & habits(text) if open_lists and "only" in text else set()
    if seconds > _LEAST_SECONDS and (_is_long(proof) or squeezed or proof.certificate.warnings):
        with suppress(SidelemmaError):  # The worker has no such part, or a trial has crashed it.
            proof = await _minimised(task, proof, seconds, squeezed)
    return await without_unused_names(task, proof)
