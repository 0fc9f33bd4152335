"""What tools work on."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from sidelemma.jobs.prove.rules.review import Review
from sidelemma.jobs.prove.rules.tools.places import hole_put_at
from sidelemma.jobs.prove.rules.workbench import Workbench
from sidelemma_lean.backend import Backend, Goal, Hole, NameScope, Place
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.source.text import Snapshot, Span


@dataclass
class ToolContext:
    """One Lean file. The agent's context has a hole to fill, and keeps its scratch proof."""

    backend: Backend
    file: Snapshot
    bench_for: Callable[[Hole], Workbench]
    hole: Hole | None = None
    review: Review = field(default_factory=Review)
    _numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    @property
    def snapshot(self) -> Snapshot:
        """What line numbers refer to."""
        return self.review.draft.snapshot if self.review.draft else self.file

    @property
    def extent(self) -> Span:
        if self.review.draft:
            return self.review.draft.extent
        return self.hole.span if self.hole else Span(0, len(self.file.text))

    def offset(self, line: int, column: int | None) -> int:
        """With no column, where the line's text starts."""
        text = self.snapshot[span := self.snapshot.line(line)]
        return span.start + (
            min(column - 1, len(text)) if column else len(text) - len(text.lstrip())
        )

    async def own_sorry(self, line: int, column: int | None) -> Hole | None:
        """The one that stands at this position, or with no column on this line."""
        offset = self.offset(line, column)
        asked = Span(offset, offset) if column else self.snapshot.line(line)
        found = await self.backend.holes(self.snapshot, asked)
        return next((hole for hole in found if hole.role == "proof"), None)

    async def scope(self, line: int | None) -> NameScope:
        """Where names are looked up."""
        if line:
            hole = await self.own_sorry(line, None)
            return Goal(hole) if hole else Place(self.snapshot, self.offset(line, None))
        if self.review.gaps and self.review.gaps[-1].hole.role == "proof":
            return Goal(self.review.gaps[-1].hole)
        return Goal(self.hole) if self.hole else self.file

    def keep(self, review: Review, filled: Hole | None = None) -> Review:
        """Gives the review with its holes numbered. One that has the goal it had keeps its number.

        A proof of which nothing could be kept does not replace one that got somewhere.
        """
        if not (self.hole and (review.proof or (review.draft and not review.draft.is_blank))):
            return review
        old, gaps = [gap for gap in self.review.gaps if gap.hole != filled], []
        for gap in review.gaps:
            if same := next((one for one in old if one.goal == gap.goal), None):
                old.remove(same)
            gaps.append(replace(gap, number=same.number if same else next(self._numbers)))
        self.review = replace(review, complaints=(), gaps=gaps)
        return replace(review, gaps=gaps)

    async def sorries(self) -> list[Hole]:
        found = await self.backend.holes(self.snapshot, self.extent)
        return [hole for hole in found if hole.role == "proof"]

    async def goal_at(
        self, line: int | None, column: int | None, number: int | None = None
    ) -> Hole:
        """Like `sorry_at`, but any position in a tactic proof will do."""
        if column and not line:
            raise SidelemmaError("`column` needs `line`.")
        if number or not line:
            return await self.sorry_at(line, number)
        span, offset = self.snapshot.line(line), self.offset(line, column)
        hole = await self.own_sorry(line, column)
        if not (hole := hole or await hole_put_at(self.backend, self.snapshot, span, offset)):
            raise SidelemmaError(
                "There is no sorry there, and no step of a tactic proof that Lean reaches. "
                "`diagnostics` lists the sorries and the errors."
            )
        return hole

    async def sorry_at(self, line: int | None, number: int | None = None) -> Hole:
        if number and self.review.draft:
            for gap in (gap for gap in self.review.gaps if gap.number == number):
                return gap.hole
            still = ", ".join(str(gap.number) for gap in self.review.gaps) or "none"
            raise SidelemmaError(f"Hole {number} is not open. The open ones: {still}.")
        lines = [(self.snapshot.position(h.span.start).line, h) for h in await self.sorries()]
        for own, hole in lines:
            if line in (None, own):
                return hole
        others = ", ".join(str(own) for own, _ in lines[:30]) or "none"
        raise SidelemmaError(
            f"There is no sorry to prove there. The lines that have one: {others}."
        )


@dataclass(frozen=True)
class Access:
    """What may be looked at beyond that file."""

    root: Path
    loogle: str = ""
    leansearch: str = ""
    """Addresses; empty unless the user has opted in."""
    has_documents: bool = False
    """If not, only Lean files can be read."""
    context: ToolContext | None = None
    """Its file is read from here, not from the disk."""
