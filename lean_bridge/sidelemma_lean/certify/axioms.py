"""The rule on axioms that fills and whole files share."""

from sidelemma_lean.backend import Assumptions, Policy
from sidelemma_lean.words import quoted


def objection(assumptions: Assumptions, new_axioms: frozenset[str], policy: Policy) -> str | None:
    """Why a proof may not rest on this, as the end of a sentence about the proof.

    Allowed are the standard axioms and those that the user already had: all but `new_axioms`.
    """
    if assumptions.native and not policy.allow_native:
        return "rests on native evaluation, which `--allow-native` admits"
    if unknown := (assumptions.axioms | assumptions.native) & new_axioms:
        return f"rests on the new axiom {quoted(unknown)}"
    return None


def objection_to_outright(assumptions: Assumptions, policy: Policy) -> str | None:
    """For a proof that may rest on no sorry: a false lemma with one would refute anything."""
    if assumptions.sorries:
        return f"rests on the sorry in {quoted(assumptions.sorries)}"
    return objection(assumptions, frozenset(), policy)
