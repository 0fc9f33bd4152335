"""Testing a goal on values. It reduces nothing, but a certified counterexample ends the search."""

from collections.abc import AsyncGenerator

from sidelemma.core.graph import Reduction
from sidelemma.core.search import Rule, Task
from sidelemma_lean.certify import Refutation, certify_refutation


def refute(share: float, trials: int) -> Rule:
    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        job = task.job
        if job.likely_false:
            return
        job.announce("looking for a counterexample")
        seconds = share * job.budget.remaining
        if found := await job.backend.find_counterexample(
            job.goal, seconds, trials, job.budget.leeway
        ):
            outcome = await certify_refutation(job.backend, job.goal, found, job.policy)
            if isinstance(outcome, Refutation):
                job.refutation = outcome
            elif not found.is_approximate:
                job.likely_false = found
        return
        yield  # This makes the function a generator, as every rule is.

    return rule
