"""A proof with the edits that have held so far, and trying one more at one of its steps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sidelemma.core.budget import Budget
from sidelemma.edits.listings import Listing, listings
from sidelemma.edits.shortening.bounds import Bounds, assumes_no_more, most_heartbeats
from sidelemma.edits.syntax import Node, tactics_tree, tree
from sidelemma_lean.backend import Anatomy, Backend, Limits, Tactic, Trial
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.source.comments import keeping_comments, orphans_comment
from sidelemma_lean.source.style import size
from sidelemma_lean.source.text import WIDTH, Edit, Snapshot, Span

_FOR_A_TOKEN, _NOISE = 40, 0.03
"""An edit may add so many heartbeats for each token that it saves, and this share."""


def _widest(text: str, column: int) -> int:
    return max(map(len, (" " * column + text).splitlines()), default=0)


def _stacked_bullets(text: str) -> int:
    return sum(line.split()[:2] == ["·", "·"] for line in text.splitlines())


@dataclass(frozen=True)
class Place:
    """A step, with the later ones of its block."""

    step: Tactic
    later: Sequence[Tactic]

    @property
    def span(self) -> Span:
        return Span(self.step.span.start, (self.later or [self.step])[-1].span.stop)


@dataclass(frozen=True)
class Outcome:
    """Of tactics in the place of a step, over all the times that it runs."""

    states: tuple[str, ...]
    """Hashes of the goals that are left."""
    heartbeats: int


@dataclass
class Trials:
    """All places and edits refer to the text of `theorem`."""

    backend: Backend
    theorem: Original
    region: Span
    """Nothing outside it is edited."""
    anatomy: Anatomy
    bounds: Bounds
    budget: Budget
    outcomes: dict[tuple[str, str], Outcome | None]
    """Of tactics, by the proof before them and their text. They hold for any version."""
    edits: list[Edit] = field(default_factory=list)
    _added: int = 0
    """Heartbeats."""

    @property
    def snapshot(self) -> Snapshot:
        return self.theorem.snapshot

    @cached_property
    def blocks(self) -> list[list[Place]]:
        """The outer ones first."""
        ran = (block for block in self.anatomy.blocks if all(step.goals for step in block))
        places = ([Place(step, block[at + 1 :]) for at, step in enumerate(block)] for block in ran)
        return [[p for p in block if self.region.covers(p.step.span)] for block in places]

    @cached_property
    def tree(self) -> Node:
        return tree(self.snapshot, self.anatomy.nodes)

    @cached_property
    def _innermost(self) -> dict[Span, Node]:
        return {node.span: node for node in self.tree.walk() if node.kind != "atom"}

    def node(self, step: Tactic) -> Node:
        """As it was before any edit."""
        return self._innermost.get(step.span) or Node(self.snapshot, step.span, "")

    async def parsed(self, steps: Span) -> Node:
        """As the edits have left them. The tree is of a text of its own."""
        margin = " " * (self.snapshot.position(steps.start).column - 1)
        return await tactics_tree(self.backend, self.theorem, margin + self.text(steps))

    @cached_property
    def calls(self) -> list[Listing]:
        """Of the tactics that take a list of lemmas."""
        return [call for call in listings(self.tree) if self.region.covers(call.name)]

    @cached_property
    def places(self) -> list[Place]:
        """From the last to the first, so that an edit leaves the states still to come alone."""
        return sorted((p for block in self.blocks for p in block), key=lambda p: -p.span.start)

    def with_edits(self, edits: Iterable[Edit]) -> Snapshot:
        return self.snapshot.apply(keeping_comments(self.snapshot, edit) for edit in edits)

    def is_gone(self, span: Span) -> bool:
        return any(e.span.start <= span.start < e.span.stop for e in self.edits)

    def is_removed(self, span: Span) -> bool:
        """Not even a replacement stands for it."""
        return any(e.span.covers(span) and (e.span != span or not e.text) for e in self.edits)

    def place_around(self, span: Span) -> Place | None:
        """The innermost."""
        return next((place for place in self.places if place.step.span.covers(span)), None)

    def later(self, place: Place) -> list[Tactic]:
        """The later steps that are still there, or at whose start their replacement stands."""
        starts = {edit.span.start for edit in self.edits if edit.text}
        return [s for s in place.later if s.span.start in starts or not self.is_gone(s.span)]

    def text(self, span: Span, more: Edit | None = None) -> str:
        edits = [edit for edit in self._with(more) if span.covers(edit.span)]
        return self.snapshot.until(span.stop).apply(edits).text[span.start :]

    def _with(self, edit: Edit | None) -> list[Edit]:
        edits = self.edits
        return [*(e for e in edits if not edit.span.covers(e.span)), edit] if edit else edits

    async def run(self, step: Tactic, text: str, heartbeats: int) -> list[Trial]:
        """A warning counts as a failure."""
        if self.budget.is_spent:
            return []
        limits = Limits(self.budget.remaining, max(1, heartbeats))
        found = await self.backend.instead(self.snapshot, step, text, limits)
        return [] if any(trial.is_warned for trial in found) else found

    async def _outcome(self, step: Tactic, text: str, heartbeats: int) -> Outcome | None:
        """None if the text fails, or assumes too much."""
        key = self.snapshot[Span(self.theorem.value or 0, step.span.start)], text
        if key not in self.outcomes:
            found, old = await self.run(step, text, heartbeats), self.bounds.assumptions
            if not found and self.budget.is_spent:
                return None
            states = tuple(trial.state for trial in found if trial.goals)
            holds = found and all(assumes_no_more(trial.assumptions, old) for trial in found)
            outcome = Outcome(states, sum(trial.heartbeats for trial in found))
            self.outcomes[key] = outcome if holds else None
        return self.outcomes[key]

    async def _compared(
        self, step: Tactic, span: Span, edit: Edit, saved: int
    ) -> tuple[Outcome, Outcome] | None:
        """What the text from this step on does before the edit, and after it if that is cheap."""
        whole = self.anatomy.heartbeats
        if not (old := await self._outcome(step, self.text(span), 2 * most_heartbeats(whole))):
            return None
        worth = _FOR_A_TOKEN * max(1, saved) + round(_NOISE * old.heartbeats)
        allowed = old.heartbeats + min(self.bounds.heartbeats - whole - self._added, worth)
        new = await self._outcome(step, self.text(span, edit), allowed)
        return (old, new) if new and new.heartbeats <= allowed else None

    def _stretches(self, place: Place, edit: Edit) -> Iterator[Span]:
        """If the edited steps leave the goals that they did, the later ones need not run."""
        ends = (step.span.stop for step in (place.step, *place.later))
        spans = (Span(place.span.start, end) for end in ends if end >= edit.span.stop)
        whole = (
            s for s in spans if not any(e.span.start < s.stop < e.span.stop for e in self.edits)
        )
        return iter(dict.fromkeys((next(whole, place.span), place.span)))

    async def holds(self, place: Place, edit: Edit, saving: float = 1) -> bool:
        """Then it is kept. It must save so many tokens, and not make the block much slower."""
        others, column = self._with(edit)[:-1], self.snapshot.position(place.span.start).column - 1
        if not place.span.covers(edit.span) or any(
            e.span.start < edit.span.stop and edit.span.start < e.span.stop for e in others
        ):
            return False
        if not self.region.covers(edit.span) or orphans_comment(self.snapshot, edit):
            return False
        old, new = self.text(place.span), self.text(place.span, edit)
        if _stacked_bullets(self.text(self.region, edit)) > _stacked_bullets(
            self.text(self.region)
        ):
            return False
        saved = size(old) - size(new)
        if saved < saving or _widest(new, column) > max(WIDTH, _widest(old, column)):
            return False
        for span in self._stretches(place, edit):
            if not (found := await self._compared(place.step, span, edit, saved)):
                return False
            if found[0].states == found[1].states:
                self._added += found[1].heartbeats - found[0].heartbeats
                self.edits = self._with(edit)
                return True
        return False

    async def holds_one(self, place: Place, edits: Iterable[Edit]) -> bool:
        for edit in edits:
            if await self.holds(place, edit):
                return True
        return False
