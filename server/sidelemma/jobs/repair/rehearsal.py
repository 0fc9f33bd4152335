"""Trying an edit on the proof state at its step, which spares elaborating a slow declaration."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidelemma.edits.repairs.site import Site, reach
from sidelemma_lean.backend import Limits, Tactic
from sidelemma_lean.source.text import Edit, Span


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
        site = self.site
        begun = [step for step in self.steps if step.span.start <= edit.span.start]
        if not (begun and begun[-1].goals) or edit.span.stop > self.steps[-1].span.stop:
            return False
        span = Span(begun[-1].span.start, self.steps[-1].span.stop)
        if sum(span.start <= problem.offset < span.stop for problem in site.fault.problems) > 1:
            return False
        text = site.snapshot.apply([edit])[Span(span.start, span.stop + edit.growth)]
        found = await site.backend.instead(site.snapshot, begun[-1], text, Limits(self.seconds))
        return not found or (self.is_last and any(trial.goals for trial in found))
