"""Editing a proof in stages. Each starts from the whole proof as Lean has checked it."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from sidelemma.core.budget import Budget
from sidelemma.reasoning.shortening import steps
from sidelemma.reasoning.shortening.closing import close_blocks
from sidelemma.reasoning.shortening.parts import reduce_parts
from sidelemma.reasoning.shortening.trials import Bounds, Outcome, Trials
from sidelemma_lean.assistance import Original
from sidelemma_lean.backend import Anatomy, Backend
from sidelemma_lean.source.text import Edit, Snapshot, Span

_Stage = Callable[[Trials], Awaitable[None]]
_ROUND: tuple[tuple[_Stage, float], ...] = (
    (close_blocks, 0.4),
    (steps.drop_lemmas, 0.3),
    (steps.drop_steps, 0.4),
    (reduce_parts, 0.7),
)
"""Each with its share of the time that is left."""
_ROUNDS = 2
_SQUEEZING = 1.0
"""Seconds."""
_UNUSED = re.compile(r"(?i)unused variable|variable name .* not explicitly referenced")


@dataclass(frozen=True)
class Version:
    theorem: Original
    anatomy: Anatomy


@dataclass
class Stages:
    backend: Backend
    bounds: Bounds
    versions: list[Version]
    """The original, and then those that keep within the bounds."""
    _outcomes: dict[tuple[str, str], Outcome | None] = field(default_factory=dict)

    async def _measured(self, text: Snapshot) -> Version | None:
        """An edit can take away the last use of a variable, which then needs no name."""
        old = self.versions[0].theorem
        theorem = replace(old, snapshot=text, span=old.span_in(text))
        if not (found := await self.backend.anatomy(theorem)):
            return None
        if self.bounds.admit(found):
            return Version(theorem, found)
        idle = {Span(w.offset, w.stop) for w in found.warnings if _UNUSED.match(w.text)}
        edits = [Edit(s, "_") for s in idle if s.start > (old.value or 0) and text[s] != "_"]
        return await self._measured(text.apply(edits)) if edits else None

    async def offer(self, text: Snapshot | None) -> bool:
        """It becomes the latest version if it keeps within the bounds."""
        found = await self._measured(text) if text else None
        self.versions += filter(None, [found])
        return bool(found)

    async def _run(self, stage: _Stage, seconds: float) -> None:
        """An edit that held at its step can fail in the whole. Such edits are found by halving."""
        last = self.versions[-1]
        trials = Trials(
            self.backend, last.theorem, last.anatomy, self.bounds, Budget(seconds), self._outcomes
        )
        await stage(trials)
        kept: list[Edit] = []
        pending, checking = [trials.edits], Budget(seconds)
        while pending and (edits := pending.pop()):
            if await self.offer(trials.with_edits([*kept, *edits])):
                kept += edits
            elif len(edits) > 1 and not checking.is_spent:
                pending += [edits[len(edits) // 2 :], edits[: len(edits) // 2]]

    async def edit(self, seconds: float) -> None:
        budget, idle = Budget(seconds), 0
        for stage, share in _ROUND * _ROUNDS:
            if budget.is_spent or idle == len(_ROUND):
                break
            count = len(self.versions)
            await self._run(stage, share * budget.remaining)
            idle = idle + 1 if len(self.versions) == count else 1
        await self._run(steps.squeeze, _SQUEEZING)
