"""What can become of a hole."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sidelemma.core.proving import Proved as Proved
from sidelemma_lean.backend import Counterexample, Fill, Partial, Scope
from sidelemma_lean.certify import Certificate
from sidelemma_lean.source.text import Position


@dataclass(frozen=True)
class Refuted:
    """The kernel has checked the negation."""

    counterexample: Mapping[str, str]
    refutation: str
    """An `example` that states the negation and proves it."""
    scope: Scope
    """`statement` if the theorem itself is false; `step` if only this goal is known to be."""
    found: Counterexample | None = field(default=None, compare=False, repr=False)
    """What was certified, so that another process can do the same."""

    @property
    def trap(self) -> str | None:
        """A convention of Lean's that may be the cause. The refutation's proof opens with it."""
        _, _, proof = self.refutation.partition(":= by\n  -- ")
        return proof.partition("\n")[0] or None


@dataclass(frozen=True)
class Open:
    """Nothing was found. That says nothing about whether the goal is true."""

    reason: str
    partial: Partial | None = None
    skeleton: Fill | None = field(default=None, compare=False, repr=False)
    """Puts a model's partial proof in place of the hole. Lean accepts it, but for its sorries."""


@dataclass(frozen=True)
class Skipped:
    reason: Literal["data", "statement", "unreached"]


@dataclass(frozen=True)
class Errored:
    reason: str


Outcome = Proved | Refuted | Open | Skipped | Errored
Status = Literal["proved", "conditional", "refuted", "open", "skipped", "error"]


@dataclass(frozen=True, kw_only=True)
class Result:
    position: Position
    """In the text as it was given."""
    declaration: str
    outcome: Outcome
    seconds: float
    applied: Certificate | None = None
    """The proof that later results build on. Applied in order, these give the finished text."""
    warnings: tuple[str, ...] = ()
    """`vacuous` or `likely_false`."""

    @property
    def status(self) -> Status:
        match self.outcome:
            case Proved(certificate):
                return "conditional" if certificate.depends_on else "proved"
            case Refuted():
                return "refuted"
            case Open():
                return "open"
            case Skipped():
                return "skipped"
            case Errored():
                return "error"
