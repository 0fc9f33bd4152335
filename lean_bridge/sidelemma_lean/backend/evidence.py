"""What Lean reports of a text for `certify`, which alone gives verdicts."""

from dataclasses import dataclass

from sidelemma_lean.backend.changes import Reach

STANDARD_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})


@dataclass(frozen=True)
class Assumptions:
    """What a term rests on."""

    axioms: frozenset[str]
    native: frozenset[str]
    """Axioms that record the result of running compiled code."""
    sorries: frozenset[str]
    """Declarations that still hold a `sorry`, or whose proof failed."""


@dataclass(frozen=True)
class Evidence:
    """A fill passed the gate, elaborated, was replayed by the kernel and changed no constant."""

    assumptions: Assumptions
    gained: Assumptions
    """What the surrounding declaration now rests on, and did not before."""
    warnings: tuple[str, ...]
    reach: Reach
    refuted: frozenset[str] = frozenset()
    """Those of the sorried declarations beneath the fill that fail a test."""
    is_replayed: bool = True
    """The stand-in cannot replay, and counts on the check that Lean made as it elaborated."""


@dataclass(frozen=True)
class Mended:
    """A rewritten declaration has no error, and was replayed by the kernel."""

    assumptions: Assumptions
    is_same: bool
    """It means what the original did. Otherwise there was nothing to compare it with."""
    reach: Reach
    has_hole: bool = False
    gained_sorries: tuple[str, ...] = ()
    """Other unfinished declarations that it rests on. The original did not, nor, if it was
    broken, did any declaration that it named or that has replaced one of those."""


@dataclass(frozen=True)
class Negation:
    """The kernel accepted a proof of this negated claim."""

    text: str
    assumptions: Assumptions
    is_classical: bool = False
    """The text needs the namespace `Classical` open."""


@dataclass(frozen=True)
class Evaluated:
    """The kernel accepted a proof, by evaluation, of a closed proposition or of its negation."""

    holds: bool
    assumptions: Assumptions


@dataclass(frozen=True)
class Rejection:
    reason: str
    misfit: bool = False
    """The text did not parse as one proof in its place; another layout of it may."""


@dataclass(frozen=True)
class Comparison:
    """One declaration of a candidate file, beside the original's."""

    name: str
    line: int | None
    """In the original; None for a declaration that the candidate added."""
    was_open: bool
    is_unsafe: bool
    change: str | None
    before: Assumptions
    after: Assumptions


@dataclass(frozen=True)
class Judgement:
    """The kernel accepted all of a candidate file's constants; this is how they compare."""

    declarations: tuple[Comparison, ...]
    new_axioms: frozenset[str]
    is_replayed: bool = True
