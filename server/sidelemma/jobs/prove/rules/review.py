"""What Lean made of a proposed proof."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidelemma.core.proving import Proved
from sidelemma.jobs.prove.rules.mending import Complaint
from sidelemma_lean.backend import Counterexample, Hole
from sidelemma_lean.fills.draft import Draft
from sidelemma_lean.source.lexer import tokens


@dataclass(frozen=True)
class Gap:
    """A hole of a draft."""

    hole: Hole
    goal: str
    counterexample: Counterexample | None
    number: int = 0
    """What the agent knows it by; it stays while other holes are filled."""

    @property
    def line(self) -> int:
        return self.hole.snapshot.position(self.hole.span.start).line


@dataclass(frozen=True)
class Review:
    complaints: Sequence[Complaint] = ()
    """About the text as it was proposed."""
    draft: Draft | None = None
    """What Lean accepts of it, with what automation added."""
    gaps: Sequence[Gap] = ()
    proof: Proved | None = None
    is_altered: bool = False
    """The draft is not what was proposed."""

    @property
    def progress(self) -> float:
        """The accepted text for each open goal. A draft with a false step leads nowhere."""
        if not (self.draft and self.gaps) or any(gap.counterexample for gap in self.gaps):
            return 0
        return sum(not token.is_hole for token in tokens(self.draft.text)) / len(self.gaps)

    @property
    def headline(self) -> str:
        refuted = [str(gap.counterexample) for gap in self.gaps if gap.counterexample]
        errors = [f"{c.line}: {c.text}".removeprefix(": ") for c in self.complaints]
        goals = [f"unproved: {gap.goal.rpartition('⊢')[2]}" for gap in self.gaps]
        return " ".join("".join([*refuted, *errors, *goals][:1]).split())
