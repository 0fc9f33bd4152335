"""What Lean found in a project's constants. `certify.standing` says what follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from sidelemma_lean.backend.declarations import Support
from sidelemma_lean.source.text import Position

Kind = Literal["theorem", "definition", "example", "axiom"]
UNREPLAYED = "printed-"
"""Begins the digest of a statement that the stand-in read. It cannot be compared with another."""


@dataclass(frozen=True, eq=False)
class Flaw:
    """A constant that has, or rests on, a sorry, an axiom or something that the kernel rejects."""

    place: Support
    """The declaration that it is part of."""
    has_sorry: bool
    axiom: str | None
    is_native: bool
    rejection: str | None
    uses: tuple["Flaw", ...] = field(repr=False)


@dataclass(frozen=True)
class Entry:
    """A declaration, with what was found in its constants."""

    place: Support
    kind: Kind
    is_unsafe: bool
    extent: tuple[Position, Position] | None
    flaws: tuple[Flaw, ...]
    statement: str | None
    """A digest of what it says, with the project's definitions that it mentions."""
    sorry_count: int
    is_begun: bool
    """Its value is more than one `sorry`."""
    is_recovered: bool = False
    """It has a `sorry` that Lean put in the place of an error."""
    is_test: bool = False
    """It is there to show that error, which `#guard_msgs` expects."""


@dataclass(frozen=True)
class Error:
    position: Position | None
    """None if the file could not be examined at all."""
    text: str
    command: Position | None = None
    """Where its command starts."""


@dataclass(frozen=True)
class ProjectFindings:
    entries: Mapping[Path, Sequence[Entry]]
    errors: Mapping[Path, Sequence[Error]]
    flaws: Sequence[Flaw]
    """Each after those that it uses."""
    is_replayed: bool = True
