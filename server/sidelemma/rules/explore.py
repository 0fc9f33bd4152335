"""Search over proof states, with premise selection and lemma discovery, inside the back end."""

from collections.abc import AsyncGenerator

from sidelemma.core.graph import Reduction
from sidelemma.core.search import Job, Rule, Task
from sidelemma_lean.backend import Exploration
from sidelemma_lean.source.layout import theorem_text


def exploration_of(job: Job) -> Exploration:
    token = f"{job.id} {job.outright}"
    return Exploration(token, job.policy, job.closers, job.outright, job.reserved, job.banned)


def explore(share: float) -> Rule:
    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        job, budget = task.job, task.job.budget
        kept = (1 - share) * budget.remaining
        while budget.remaining > kept:
            job.announce("searching")
            seconds = budget.remaining - kept
            found = await job.backend.explore(
                job.goal, exploration_of(job), seconds, budget.remaining
            )
            for proof in found.proofs:
                yield job.graph.reduction(proof.script, map(theorem_text, proof.lemmas))
            if found.stop == "needsIndex":
                job.announce("indexing the imports")
                with budget.paused():
                    await job.backend.load_premises(job.goal.hole.snapshot)
            elif found.culprit and found.culprit not in job.banned:
                job.banned += (found.culprit,)
            elif found.stop != "solved":
                return

    return rule
