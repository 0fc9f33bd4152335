"""Making a proof shorter, in stages. Each starts from the whole proof as Lean has checked it."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from sidelemma.core.budget import Budget
from sidelemma.edits.listings import listings
from sidelemma.edits.shortening import squeezing, steps
from sidelemma.edits.shortening.bounds import Bounds
from sidelemma.edits.shortening.closing import close_blocks
from sidelemma.edits.shortening.parts import reduce_parts
from sidelemma.edits.shortening.trials import Outcome, Trials
from sidelemma.edits.syntax import Node, tree
from sidelemma_lean.backend import Anatomy, Backend
from sidelemma_lean.backend.assistance import Original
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


@dataclass(frozen=True)
class Version:
    theorem: Original
    anatomy: Anatomy

    @property
    def proof(self) -> Node:
        return tree(self.theorem.snapshot, self.anatomy.nodes)


def _without_unused(version: Version, region: Span) -> Iterator[Edit]:
    """An edit can take away the last use of a variable, or the need for a lemma of `simp`."""

    def spans(kind: str) -> set[Span]:
        found = (one for one in version.anatomy.warnings if one.kind == kind)
        return set(filter(region.covers, (Span(one.offset, one.stop) for one in found)))

    if names := [
        span for span in spans("unused variable") if version.theorem.snapshot[span] != "_"
    ]:
        yield from (Edit(span, "_") for span in names)
        return
    idle = spans("unused lemma")
    for call in listings(version.proof)[::-1] if idle else ():
        pairs = zip(call.items, call.lemmas, strict=True)
        if len(kept := [lemma for item, lemma in pairs if item.span not in idle]) < len(call.items):
            yield call.relisted(kept)
            return


@dataclass
class Minimiser:
    backend: Backend
    bounds: Bounds
    versions: list[Version]
    """The original, and then those that keep within the bounds."""
    region: Span
    """The part of the original that may change."""
    _outcomes: dict[tuple[str, str], Outcome | None] = field(default_factory=dict)

    def region_in(self, theorem: Original) -> Span:
        growth = len(theorem.snapshot.text) - len(self.versions[0].theorem.snapshot.text)
        return Span(self.region.start, self.region.stop + growth)

    def _quieter(self, version: Version) -> Snapshot | None:
        edits = [*_without_unused(version, self.region_in(version.theorem))]
        return version.theorem.snapshot.apply(edits) if edits else None

    async def _measured(self, text: Snapshot) -> Version | None:
        theorem = self.versions[0].theorem.in_text(text)
        if not (found := await self.backend.anatomy(theorem)):
            return None
        if self.bounds.admit(found):
            return Version(theorem, found)
        quieter = self._quieter(Version(theorem, found))
        return await self._measured(quieter) if quieter else None

    async def offer(self, text: Snapshot | None) -> bool:
        """It becomes the latest version if it keeps within the bounds."""
        found = await self._measured(text) if text else None
        self.versions += filter(None, [found])
        return bool(found)

    async def _run(self, stage: _Stage, seconds: float) -> None:
        """An edit that held at its step can fail in the whole. Such edits are found by halving."""
        last = self.versions[-1]
        trials = Trials(
            backend=self.backend,
            theorem=last.theorem,
            region=self.region_in(last.theorem),
            anatomy=last.anatomy,
            bounds=self.bounds,
            budget=Budget(seconds),
            outcomes=self._outcomes,
        )
        await stage(trials)
        kept: list[Edit] = []
        pending, checking = [trials.edits], Budget(seconds)
        while pending and (edits := pending.pop()):
            if await self.offer(trials.with_edits([*kept, *edits])):
                kept += edits
            elif len(edits) > 1 and not checking.is_spent:
                pending += [edits[len(edits) // 2 :], edits[: len(edits) // 2]]

    async def shorten(self, seconds: float) -> None:
        budget = Budget(seconds)
        for stage, share in _STAGES:
            await self._run(stage, share * budget.remaining)

    async def squeeze(self, seconds: float, always: Collection[str] = ()) -> None:
        """`always` names the tactics that get an `only` even where they end a proof."""
        await self._run(partial(squeezing.squeeze, always=always), seconds)

    async def mend_warnings(self) -> None:
        """Those of unused names and lemmas. No later version may have them again."""
        while await self.offer(self._quieter(self.versions[-1])):
            self.bounds = replace(self.bounds, warnings=len(self.versions[-1].anatomy.warnings))
