"""Certifying text for one hole, in a warm process."""

from dataclasses import dataclass

from sidelemma_lean.backend import STANDARD_AXIOMS, Auditing, Fill, Hole, Policy, Rejection
from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.certify import axioms
from sidelemma_lean.certify._seal import SEAL, Sealed
from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.fills.layout import layouts
from sidelemma_lean.source.text import Edit, Snapshot
from sidelemma_lean.words import quoted


@dataclass(frozen=True)
class Certificate(Sealed):
    """This fill, in exactly the text of `fill.hole.snapshot`, proves its hole."""

    fill: Fill
    axioms: tuple[str, ...]
    depends_on: tuple[str, ...]
    """Sorried declarations that the proof rests on. If there are any, it is conditional."""
    is_native: bool
    warnings: tuple[str, ...]
    """What Lean's linters say about the new text."""
    is_blueprint: bool
    """The gate admitted definitions, and lemmas with holes, which are in `depends_on`."""
    is_replayed: bool
    """Otherwise `lean --server` stood in, and the kernel checked the proof only once."""
    reach: Reach

    @property
    def own_axioms(self) -> tuple[str, ...]:
        """Those of the axioms that the user or a library of theirs declared."""
        return tuple(a for a in self.axioms if a not in STANDARD_AXIOMS and "_native" not in a)

    @property
    def snapshot(self) -> Snapshot:
        return self.fill.hole.snapshot

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.fill.edits

    @property
    def result(self) -> Snapshot:
        return self.fill.result


async def certify_fill(backend: Auditing, fill: Fill, policy: Policy) -> Certificate | Rejection:
    hole, replaced = fill.hole, fill.edit.span
    if hole.role not in ("proof", "invariant"):
        return Rejection("this hole does not stand for a proof")
    if replaced.stop != hole.span.stop or hole.snapshot[replaced].lstrip(" ") not in (
        "sorry",
        "admit",
    ):
        return Rejection("the edit changes text outside the hole")
    try:
        evidence = await backend.audit(fill, policy)
    except LeanStopped as error:
        return Rejection(str(error))
    if isinstance(evidence, Rejection):
        return evidence
    own, gained = evidence.assumptions, evidence.gained
    # The gate lets no axiom be declared, so every axiom but a native one is the user's own.
    for assumptions in (own, gained):
        if reason := axioms.objection(assumptions, frozenset(), policy):
            return Rejection(f"the proof {reason}")
    if evidence.refuted:
        return Rejection(f"the proof rests on {quoted(evidence.refuted)}, which is false")
    if gained.sorries:
        return Rejection(f"the declaration would come to rest on {quoted(gained.sorries)}")
    used = tuple(sorted(own.axioms | own.native))
    depends_on = tuple(sorted(own.sorries))
    facts = (used, depends_on, bool(own.native), evidence.warnings, policy.is_blueprint)
    return Certificate(fill, *facts, evidence.is_replayed, evidence.reach, seal=SEAL)


async def certify_script(
    backend: Auditing, hole: Hole, script: str, lemmas: tuple[str, ...], policy: Policy
) -> Certificate | Rejection:
    """Certify a tactic script in the first layout that works in its place."""
    rejection = Rejection("no layout fits", misfit=True)
    for fill in layouts(hole, script, lemmas):
        outcome = await certify_fill(backend, fill, policy)
        if isinstance(outcome, Certificate):
            return outcome
        if rejection.misfit:
            rejection = outcome
    return rejection
