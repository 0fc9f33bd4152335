"""An error, and the text around it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from sidelemma_lean.backend import Backend, Goal
from sidelemma_lean.backend.assistance import Fault, Problem
from sidelemma_lean.source.calls import listings
from sidelemma_lean.source.comments import outside_comments
from sidelemma_lean.source.text import Edit, Snapshot, Span

NAME = r"[^\W\d][\w'!?]*"
_ILL_TYPED = re.compile(
    r"(?i)mismatch(?!: After)|^invalid|instance problem|failed to synthesize|function expected"
)


@dataclass(frozen=True)
class Guess:
    diagnosis: str
    """What was wrong if it works, as a clause."""
    edit: Edit
    is_translation: bool = False
    """It only puts into Lean 4 what the text says, so it is kept even where the step then fails."""
    again: "Kind | None" = None
    """Makes the same change at another place."""
    is_known: bool = False
    """It has worked before, or other evidence speaks for it. If it helps, no other is tried."""
    successor: str | None = None
    """The name that it puts in, if that is known to have the statement of the one that is gone."""


Kind = Callable[["Site"], Iterable[Guess]]


@dataclass
class Precedents:
    """What is known of a project's errors. The files of one run share it."""

    successors: Callable[[str], Sequence[str]] = lambda _: ()
    """What the declaration with this last part of its name is called now."""
    fixes: dict[str, Kind] = field(default_factory=dict)
    """Those that have worked, by diagnosis."""
    options: list[str] = field(default_factory=list)


def reach(problem: Problem) -> int:
    """How far Lean got. It reports unsolved goals at the start of their block."""
    is_at_end = problem.text.startswith("unsolved goals")
    return problem.mend.span.start if is_at_end and problem.mend else problem.offset


@dataclass(frozen=True)
class Site:
    backend: Backend
    fault: Fault
    problem: Problem
    precedents: Precedents = field(default_factory=Precedents)

    @property
    def snapshot(self) -> Snapshot:
        return self.fault.snapshot

    @property
    def body(self) -> Span:
        """The proof or the value; or the whole declaration, if the error comes before that."""
        value = self.fault.value
        start = (
            value if value is not None and value <= self.problem.offset else self.fault.span.start
        )
        return Span(start, self.fault.stop)

    @property
    def is_about_a_term(self) -> bool:
        return bool(_ILL_TYPED.search(self.problem.text.partition("\n")[0]))

    def line(self, shift: int = 0) -> Span:
        number = self.snapshot.position(self.problem.offset).line + shift
        last = self.snapshot.position(self.fault.stop).line
        return self.snapshot.line(max(1, min(number, last)))

    @property
    def newline(self) -> str:
        return self.snapshot.newline_at(self.problem.offset)

    def finding(self, pattern: str, within: Span) -> list[re.Match[str]]:
        """The matches, nearest to the error first."""
        found = re.compile(pattern).finditer(self.snapshot.text, within.start, within.stop)
        return sorted(found, key=lambda match: abs(match.start() - self.problem.offset))

    async def fitting(self, is_for_simp: bool) -> list[str]:
        """The theorems that suit the goal of the failing step."""
        if not (mend := self.problem.mend) or "sorry" not in mend.text:
            return []
        for call in listings(self.snapshot[mend.span], mend.span.start):
            done = self.snapshot[Span(call.name.start, self.problem.offset)].rpartition(",")[0]
            is_at_error = (
                call.name.start == mend.span.start and self.problem.offset < call.place.stop
            )
            if call.tactic == "rw" and done and is_at_error and mend.text == "sorry":
                mend = Edit(mend.span, f"{done}]; sorry")  # The rules before it have held.
        written = Span(mend.span.start, mend.span.start + len(mend.text))
        holes = await self.backend.holes(self.snapshot.apply([mend]), written)
        hole = next((hole for hole in holes if hole.role == "proof"), None)
        return await self.backend.fitting(Goal(hole), is_for_simp) if hole else []

    def rewritten(self, change: Callable[[str], str]) -> Edit:
        text = outside_comments(self.snapshot[self.body].replace("\r\n", "\n"), change)
        return Edit(self.body, text.replace("\n", self.newline))


def replacing(match: re.Match[str], text: str, group: int = 0) -> Edit:
    return Edit(Span(*match.span(group)), text)
