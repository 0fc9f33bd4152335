"""Search over proof states, with premise selection and lemma discovery, inside the back end."""

from collections.abc import AsyncGenerator

from sidelemma.core.events import Searched
from sidelemma.core.graph import Reduction
from sidelemma.core.search import Job, Rule, Task
from sidelemma_lean.backend import Exploration
from sidelemma_lean.fills.layout import theorem_text


def exploration_of(job: Job, is_ladder: bool = False) -> Exploration:
    return Exploration(
        token=f"{job.id} {job.outright}",
        policy=job.policy,
        tactics=job.tactics,
        seconds=job.budget.seconds,
        outright=job.outright,
        reserved=job.reserved,
        banned=job.banned,
        is_ladder=is_ladder,
        shows_goals=job.is_traced,
    )


def explore(share: float, is_ladder: bool = False) -> Rule:
    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        job, budget = task.job, task.job.budget
        kept = (1 - share) * budget.remaining
        while budget.remaining > kept:
            job.announce("automation" if is_ladder else "searching")
            seconds = budget.remaining - kept
            found = await job.backend.explore(
                job.goal, exploration_of(job, is_ladder), seconds, budget.remaining, budget.leeway
            )
            rules = found.proofs[0].rules if found.proofs else ()
            job.emit(Searched(job.goal.hole.snapshot.path, found.trace, dict(found.goals), rules))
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
