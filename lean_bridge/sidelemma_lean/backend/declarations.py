"""The declarations of a file, and what each one rests on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sidelemma_lean.source.text import Position, Span


@dataclass(frozen=True)
class Support:
    """An axiom, or an unfinished declaration, that something rests on."""

    name: str
    file: Path | None
    """None if its source is not at hand."""
    position: Position | None


@dataclass(frozen=True, kw_only=True)
class Declaration:
    name: str
    span: Span
    name_span: Span
    is_theorem: bool
    """Or an `example`."""
    is_unsafe: bool
    has_errors: bool
    has_sorry: bool
    """In its own text, helpers under `where` included."""
    failure: str | None
    """Why it could not be checked. If set, the fields below say nothing."""
    sorries: tuple[Support, ...]
    """Other declarations that still hold a `sorry`, or whose proof failed."""
    axioms: tuple[Support, ...]
    native: tuple[Support, ...]
    """Axioms that record the result of running compiled code."""


@dataclass(frozen=True, kw_only=True)
class Vertex:
    """A declaration with those that it uses directly."""

    id: str
    name: str
    kind: Literal["theorem", "definition", "axiom"]
    is_private: bool
    module: str | None
    """None for the file that was asked about."""
    ranges: tuple[Position, ...]
    """Its start, the two ends of its name, and its end; or nothing."""
    docstring: str
    has_sorry: bool
    is_native: bool
    is_hidden: bool
    """It is imported into a `module`, which cannot see its proof."""
    failure: str | None
    statement_uses: tuple[str, ...]
    proof_uses: tuple[str, ...]
    is_replayed: bool = True
    has_sorry_in_statement: bool = False
    successor: str | None = None
    """If it is deprecated, what is to be used instead."""

    @property
    def uses(self) -> tuple[str, ...]:
        return self.statement_uses + self.proof_uses
