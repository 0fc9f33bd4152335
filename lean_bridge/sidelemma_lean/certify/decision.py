"""Certifying closed propositions, many at a time, by evaluation in the kernel."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidelemma_lean.backend import Auditing, Evaluated, Goal, Policy, Rejection
from sidelemma_lean.certify import axioms
from sidelemma_lean.certify._seal import SEAL, Sealed


@dataclass(frozen=True)
class Decision(Sealed):
    """`decide +kernel` proves the proposition if it holds, and otherwise its negation."""

    proposition: str
    holds: bool


def _judged(proposition: str, found: Evaluated | Rejection, policy: Policy) -> Decision | Rejection:
    if isinstance(found, Rejection):
        return found
    if reason := axioms.objection_to_outright(found.assumptions, policy):
        return Rejection(f"the proof {reason}")
    return Decision(proposition, found.holds, seal=SEAL)


async def certify_decisions(
    backend: Auditing, goal: Goal, propositions: Sequence[str], policy: Policy
) -> list[Decision | Rejection]:
    found = await backend.decide(goal, propositions, policy)
    return [_judged(*pair, policy) for pair in zip(propositions, found, strict=True)]
