"""The steps and the syntax tree of a finished proof."""

from dataclasses import dataclass

from sidelemma_lean.backend.assistance import Problem
from sidelemma_lean.backend.evidence import Assumptions
from sidelemma_lean.source.text import Span


@dataclass(frozen=True)
class Tactic:
    span: Span
    goals: int
    """How many it meets; 0 if it never runs."""
    is_term: bool = False
    """It is no tactic, but a whole proof, or one alternative of it."""


@dataclass(frozen=True)
class SyntaxNode:
    span: Span
    kind: str
    """The last part of its name; or `null`, `ident` or `atom`."""
    depth: int
    is_proof: bool


@dataclass(frozen=True)
class Citation:
    span: Span
    name: str
    is_theorem: bool
    """Otherwise it is a definition."""


@dataclass(frozen=True)
class Anatomy:
    """Of a finished proof."""

    blocks: tuple[tuple[Tactic, ...], ...]
    """The outer ones first."""
    citations: tuple[Citation, ...]
    nodes: tuple[SyntaxNode, ...]
    """In preorder."""
    heartbeats: int
    """In thousands, like `maxHeartbeats`."""
    warnings: tuple[Problem, ...]
    assumptions: Assumptions
    unused: tuple[str, ...]
    """Hypotheses."""


@dataclass(frozen=True)
class Trial:
    """Of tactics that ran with no error."""

    goals: int
    """How many remain."""
    state: str
    """A hash of those."""
    is_warned: bool
    heartbeats: int
    assumptions: Assumptions
    said: tuple[str, ...]
