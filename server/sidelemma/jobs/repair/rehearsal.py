"""Trying an edit on a part of a proof, which spares elaborating all of a slow declaration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sidelemma.edits.repairs.site import Site, reach
from sidelemma.edits.syntax import Node, steps_of
from sidelemma_lean.backend import Limits, Tactic
from sidelemma_lean.source.text import Edit, Span

_CASES = ("cdot", "case", "tacticNext_=>_", "inductionAlt")
"""Each closes its goal, so what is done in one does not bear on another."""


def _skips(node: Node, own: Span) -> Iterator[Edit]:
    """A sorry for each other case, and for all that follows. An `exact` may give data, so stays."""
    if node.kind in _CASES and not node.span.covers(own):
        if (steps := steps_of(node)) and steps[0].kind != "exact":
            yield Edit(Span(steps[0].span.start, steps[-1].span.stop), "sorry")
    elif node.span != own:
        is_around = node.kind == "tacticSeq1Indented" and node.span.covers(own)
        later = [part for part in node.parts if is_around and part.span.start >= own.stop]
        for part in (part for part in node.parts if part not in later):
            yield from _skips(part, own)
        if later:
            yield Edit(Span(later[0].span.start, later[-1].span.stop), "all_goals sorry")


@dataclass(frozen=True)
class Rehearsal:
    site: Site
    steps: Sequence[Tactic]
    """Of the error's own block, through the one that fails."""
    is_last: bool
    seconds: float

    @classmethod
    async def of(cls, site: Site, seconds: float) -> "Rehearsal":
        at = reach(site.problem)
        is_parsed = not any(problem.is_syntax for problem in site.fault.problems)
        blocks = await site.backend.blocks(site.fault) if is_parsed else []
        around = [b for b in blocks if b and b[0].span.start <= at <= b[-1].span.stop]
        block = around[-1] if around else []
        steps = [step for step in block if step.span.start <= at]
        return cls(site, steps, len(steps) == len(block), seconds)

    async def fails(self, edit: Edit) -> bool:
        """False also where it cannot tell."""
        at_step = await self._fails_at_step(edit)
        return await self._fails_in_case(edit) if at_step is None else at_step

    async def _fails_at_step(self, edit: Edit) -> bool | None:
        """On the proof state there."""
        site = self.site
        begun = [step for step in self.steps if step.span.start <= edit.span.start]
        if not (begun and begun[-1].goals) or edit.span.stop > self.steps[-1].span.stop:
            return None
        span = Span(begun[-1].span.start, self.steps[-1].span.stop)
        if sum(span.start <= problem.offset < span.stop for problem in site.fault.problems) > 1:
            return None
        text = site.snapshot.apply([edit])[Span(span.start, span.stop + edit.growth)]
        found = await site.backend.instead(site.snapshot, begun[-1], text, Limits(self.seconds))
        return not found or (self.is_last and any(trial.goals for trial in found))

    async def _fails_in_case(self, edit: Edit) -> bool:
        """With only the case that has both the edit and the error, Lean gets no further."""
        site = self.site
        own = next((one.span for one in site.around(*_CASES) if one.span.covers(edit.span)), None)
        if not (self.steps and own and (skips := [*_skips(site.tree, own)])):
            return False
        shift = sum(skip.growth for skip in skips if skip.span.start < own.start)
        start, place = own.start + shift, reach(site.problem) + edit.growth + shift
        return any(start <= error <= place for error in await site.errors_after(edit, *skips))
