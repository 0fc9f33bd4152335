"""Certifying that a claim is false."""

import textwrap
from dataclasses import dataclass

from sidelemma_lean.backend import Auditing, Counterexample, Goal, Policy, Rejection
from sidelemma_lean.certify import axioms
from sidelemma_lean.certify._seal import SEAL, Sealed


@dataclass(frozen=True)
class Refutation(Sealed):
    counterexample: Counterexample
    text: str
    """An `example` that states the negation and proves it. It compiles at the file's end."""


async def certify_refutation(
    backend: Auditing, goal: Goal, found: Counterexample, policy: Policy
) -> Refutation | Rejection:
    if found.script is None:
        return Rejection("no proof of the negation was found")
    negation = await backend.audit_negation(goal, found.scope, found.script, policy)
    if isinstance(negation, Rejection):
        return negation
    if reason := axioms.objection_to_outright(negation.assumptions, policy):
        return Rejection(f"the refutation {reason}")
    text = f"example : {negation.text} := by\n{textwrap.indent(found.script, '  ')}"
    if negation.is_classical:
        text = f"open Classical in\n{text}"
    return Refutation(found, text, seal=SEAL)
