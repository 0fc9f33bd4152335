"""What a shorter proof may not exceed: the axioms, warnings and heartbeats of the old one."""

from collections.abc import Collection
from dataclasses import dataclass

from sidelemma_lean.backend import Anatomy, Assumptions

_GROWTH, _SLACK = 0.2, 200
"""A proof may take this share more heartbeats, and this many: about a hundredth of a second."""
_USERS = {
    "Classical.choice": ("grind", "linarith", "positivity"),
    "propext": ("omega", "simp_all"),
}
"""Tactics whose proofs nearly always use the axiom."""


def most_heartbeats(before: int) -> int:
    return round(before * (1 + _GROWTH)) + _SLACK


def assumes_no_more(new: Assumptions, old: Assumptions) -> bool:
    """Each native evaluation has an axiom of its own, whose name can change."""
    is_native = len(new.native) > len(old.native)
    return new.axioms <= old.axioms and new.sorries <= old.sorries and not is_native


@dataclass(frozen=True)
class Bounds:
    """What a new proof must keep to. They come from the proof as its author wrote it."""

    assumptions: Assumptions
    heartbeats: int
    warnings: int
    avoided: Collection[str]
    """Tactics."""

    @classmethod
    def of(cls, old: Anatomy, avoided: Collection[str]) -> "Bounds":
        lacking = _USERS.keys() - old.assumptions.axioms
        ruled_out = [tactic for axiom in sorted(lacking) for tactic in _USERS[axiom]]
        most = most_heartbeats(old.heartbeats)
        return cls(old.assumptions, most, len(old.warnings), (*avoided, *ruled_out))

    def admit(self, new: Anatomy) -> bool:
        is_within = new.heartbeats <= self.heartbeats and len(new.warnings) <= self.warnings
        return is_within and assumes_no_more(new.assumptions, self.assumptions)
