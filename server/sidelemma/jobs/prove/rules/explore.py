"""Search over proof states, with premise selection and lemma discovery, inside the back end."""

from collections.abc import AsyncGenerator

from sidelemma.core.events import Searched
from sidelemma.core.graph import Reduction
from sidelemma.core.search import Rule, Task
from sidelemma_lean.backend import Exploration
from sidelemma_lean.fills.layout import theorem_text


def exploration_of(task: Task, is_ladder: bool = False) -> Exploration:
    return Exploration(
        token=f"{task.id} {task.notes.outright}",
        policy=task.policy,
        tactics=task.tactics,
        seconds=task.budget.seconds,
        outright=task.notes.outright,
        reserved=task.reserved,
        banned=task.notes.banned,
        is_ladder=is_ladder,
        shows_goals=task.is_traced,
    )


def explore(share: float, is_ladder: bool = False) -> Rule:
    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        budget = task.budget
        kept = (1 - share) * budget.remaining
        while budget.remaining > kept:
            task.announce("automation" if is_ladder else "searching")
            seconds = budget.remaining - kept
            found = await task.backend.explore(
                task.goal, exploration_of(task, is_ladder), seconds, budget.remaining, budget.leeway
            )
            rules = found.proofs[0].rules if found.proofs else ()
            task.emit(Searched(task.goal.hole.snapshot.path, found.trace, dict(found.goals), rules))
            for proof in found.proofs:
                yield task.graph.reduction(proof.script, map(theorem_text, proof.lemmas))
            if found.stop == "needsIndex":
                task.announce("indexing the imports")
                with budget.paused():
                    await task.backend.load_premises(task.goal.hole.snapshot)
            elif found.culprit and found.culprit not in task.notes.banned:
                task.notes.banned += (found.culprit,)
            elif found.stop != "solved":
                return

    return rule
