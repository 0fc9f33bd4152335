"""Editing a proof in stages. Each starts from the whole proof as Lean has checked it."""

import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from sidelemma.core.budget import Budget
from sidelemma.edits.shortening import steps
from sidelemma.edits.shortening.bounds import Bounds
from sidelemma.edits.shortening.closing import close_blocks
from sidelemma.edits.shortening.parts import reduce_parts
from sidelemma.edits.shortening.trials import Outcome, Trials
from sidelemma_lean.backend import Anatomy, Backend
from sidelemma_lean.backend.assistance import Original, Problem
from sidelemma_lean.source.calls import listings
from sidelemma_lean.source.text import Edit, Snapshot, Span

_Stage = Callable[[Trials], Awaitable[None]]
_SMALL_EDITS = ((steps.drop_lemmas, 0.3), (steps.drop_steps, 0.4), (reduce_parts, 0.7))
_STAGES: tuple[tuple[_Stage, float], ...] = (
    (close_blocks, 0.35),
    *_SMALL_EDITS,
    (partial(close_blocks, is_thorough=True), 0.6),
    *_SMALL_EDITS,
)
"""Each with its share of the time that is left. A trial that was made before costs nothing."""
_SQUEEZING = 1.0
"""Seconds."""
_UNUSED_LEMMA = re.compile("This simp argument is unused")
_UNUSED_VARIABLE = re.compile(r"(?i)unused variable|variable name .* not explicitly referenced")


@dataclass(frozen=True)
class Version:
    theorem: Original
    anatomy: Anatomy


def _without_unused(theorem: Original, warnings: Sequence[Problem]) -> Iterator[Edit]:
    """An edit can take away the last use of a variable, or the need for a lemma of `simp`."""
    text, proof = theorem.snapshot, Span(theorem.value or 0, theorem.stop)

    def spans(pattern: re.Pattern[str]) -> list[Span]:
        found = {Span(one.offset, one.stop) for one in warnings if pattern.match(one.text)}
        return sorted(filter(proof.covers, found))

    if names := [span for span in spans(_UNUSED_VARIABLE) if text[span] != "_"]:
        yield from (Edit(span, "_") for span in names)
        return
    for call in [*listings(text[proof], proof.start)][::-1]:
        idle = {text[span] for span in spans(_UNUSED_LEMMA) if call.place.covers(span)}
        if idle.intersection(call.lemmas):
            yield steps.relisted(text, call, [one for one in call.lemmas if one not in idle])
            return


@dataclass
class Stages:
    backend: Backend
    bounds: Bounds
    versions: list[Version]
    """The original, and then those that keep within the bounds."""
    _outcomes: dict[tuple[str, str], Outcome | None] = field(default_factory=dict)

    async def _measured(self, text: Snapshot) -> Version | None:
        theorem = self.versions[0].theorem.in_text(text)
        if not (found := await self.backend.anatomy(theorem)):
            return None
        if self.bounds.admit(found):
            return Version(theorem, found)
        edits = [*_without_unused(theorem, found.warnings)]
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
        budget = Budget(seconds)
        for stage, share in _STAGES:
            await self._run(stage, share * budget.remaining)
        await self._run(steps.squeeze, _SQUEEZING)
