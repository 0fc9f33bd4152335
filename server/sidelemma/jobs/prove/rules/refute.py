"""Testing a goal on values. It reduces nothing, but a certified counterexample ends the search."""

from collections.abc import AsyncGenerator

from sidelemma.core.graph import Reduction
from sidelemma.core.search import Rule, Task
from sidelemma_lean.certify import Refutation, certify_refutation


async def look_for_counterexample(task: Task, seconds: float, trials: int) -> None:
    if task.notes.likely_false:
        return
    task.announce("looking for a counterexample")
    if found := await task.backend.find_counterexample(
        task.goal, seconds, trials, task.budget.leeway
    ):
        outcome = await certify_refutation(task.backend, task.goal, found, task.policy)
        if isinstance(outcome, Refutation):
            task.notes.refutation = outcome
        elif not found.is_approximate:
            task.notes.likely_false = found


def refute(share: float, trials: int) -> Rule:
    """The share is of the time that is left."""

    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        await look_for_counterexample(task, share * task.budget.remaining, trials)
        return
        yield  # This makes the function a generator, as every rule is.

    return rule
