"""Holes, their goals, and what comes of trying a tactic on one."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sidelemma_lean.source.text import Edit, Position, Snapshot, Span

Role = Literal["proof", "invariant", "data", "statement", "unreached", "broken", "admitted"]


@dataclass(frozen=True)
class Message:
    position: Position
    text: str
    severity: Literal["error", "warning", "information"] = "error"

    @property
    def headline(self) -> str:
        return self.text.partition("\n")[0]


@dataclass(frozen=True)
class Hole:
    """A `sorry` or `admit`, as Lean's parser and elaborator see it."""

    snapshot: Snapshot
    span: Span
    command: Span
    """The whole declaration, with its docstring, attributes and `... in` prefixes."""
    declaration: str
    parent: str
    """The declaration itself, or the one whose `where` or `let rec` declares it."""
    is_tactic: bool
    role: Role
    goals: int
    """One hole can stand for several goals, as in `constructor <;> sorry`."""
    cause: Message | None
    """The error that makes a hole `broken`."""
    is_in_grind: bool = False
    """It stands among the steps of `grind =>`, which has tactics of its own."""


@dataclass(frozen=True)
class Goal:
    hole: Hole
    index: int = 0


@dataclass(frozen=True)
class Place:
    """The command at an offset, for the names that are in scope there."""

    snapshot: Snapshot
    offset: int


NameScope = Goal | Place | Snapshot
"""A whole file has all that it declares, and whichever of its namespaces gives a name a meaning."""


@dataclass(frozen=True)
class Policy:
    """What a proof may use."""

    allow_native: bool = False
    avoid_tactics: tuple[str, ...] = ()
    avoid_rules: tuple[str, ...] = ()
    """Rules of the search."""
    is_blueprint: bool = False
    """New declarations may be definitions, and theorems whose proofs have holes."""
    is_skeleton: bool = False
    """The proof itself may have holes, and then rests on its own declaration."""


@dataclass(frozen=True)
class Limits:
    seconds: float
    heartbeats: int = 100_000
    """In thousands, like `maxHeartbeats`: half of Lean's default, so proofs keep some slack."""
    leeway: float = math.inf
    """Seconds after which the request is over, even if Lean's process has to be ended for that."""


@dataclass(frozen=True)
class Closed:
    pass


@dataclass(frozen=True)
class GoalsLeft:
    goals: tuple[str, ...]


@dataclass(frozen=True)
class Failed:
    reason: str


Attempt = Closed | GoalsLeft | Failed


@dataclass(frozen=True)
class Description:
    text: str
    pinned: str | None
    """The goal's statement, if in place it has unknowns that only later text determines."""
    tactics: tuple[str, ...]
    """Those of the tactics asked about that exist here."""


@dataclass(frozen=True)
class Fill:
    """Text for a hole, and whole new theorems to stand before its declaration."""

    hole: Hole
    edit: Edit
    lemmas: str = ""

    @property
    def edits(self) -> tuple[Edit, ...]:
        before = Span(self.hole.command.start, self.hole.command.start)
        return (Edit(before, self.lemmas), self.edit) if self.lemmas else (self.edit,)

    @cached_property
    def result(self) -> Snapshot:
        return self.hole.snapshot.apply(self.edits)
