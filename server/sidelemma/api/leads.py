"""What a search found, as plain data. It is worth nothing until it is certified where it stands."""

from dataclasses import dataclass, replace

from sidelemma.api import hole as holes
from sidelemma.api.hole import Finding
from sidelemma.api.memory import Memory
from sidelemma.api.results import Open, Outcome, Proved, Refuted
from sidelemma.api.settings import Settings
from sidelemma.core.graph import Solution
from sidelemma_lean.backend import Counterexample, Goal, Hole
from sidelemma_lean.certify import Certificate, Refutation, certify_refutation, certify_script
from sidelemma_lean.running.pool import Lease


@dataclass(frozen=True)
class Fruitless:
    failure: Open
    likely_false: bool


Lead = Solution | Counterexample | Fruitless


def lead_of(outcome: Outcome, warnings: tuple[str, ...] = ()) -> Lead | None:
    match outcome:
        case Proved(certificate, script, lemmas):
            return Solution(script, lemmas, is_blueprint=certificate.is_blueprint)
        case Refuted():
            return outcome.found
        case Open():
            return Fruitless(outcome, "likely_false" in warnings)
    return None


async def followed(lease: Lease, hole: Hole, settings: Settings, lead: Lead) -> Finding | None:
    """None if it does not hold."""
    match lead:
        case Solution(script, lemmas):
            policy = replace(settings.policy, is_blueprint=lead.is_blueprint)
            found = await certify_script(lease.backend, hole, script, lemmas, policy)
            if isinstance(found, Certificate):
                return await holes.with_warnings(lease, hole, Proved(found, script, lemmas))
        case Counterexample():
            for goal in (Goal(hole, index) for index in range(hole.goals)):
                outcome = await certify_refutation(lease.backend, goal, lead, settings.policy)
                if isinstance(outcome, Refutation):
                    Memory(lease, hole, settings).keep_refutation(outcome, goal)
                    return holes.refuted(outcome)
        case Fruitless(failure, likely_false):
            return holes.left_open(failure, likely_false)
    return None


async def adopted(lease: Lease, hole: Hole, settings: Settings, lead: Lead) -> Finding | None:
    """From a search elsewhere, and stored as one of our own would be."""
    finding, memory = await followed(lease, hole, settings, lead), Memory(lease, hole, settings)
    if isinstance(lead, Fruitless):
        memory.keep_failure(lead.failure, lead.likely_false)
    elif finding and isinstance(finding[0], Proved):
        memory.keep_proof(finding[0])
    return finding
