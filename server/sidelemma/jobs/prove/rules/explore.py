"""The back end's search, which also tests the goal. It alone decides what comes when."""

from collections.abc import AsyncGenerator

from sidelemma.core.events import LemmaProved, Searched
from sidelemma.core.graph import Reduction
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.prove.rules.refute import look_for_counterexample
from sidelemma_lean.backend import Exploration
from sidelemma_lean.backend.searching import watcher
from sidelemma_lean.fills.draft import name_of
from sidelemma_lean.fills.layout import theorem_text
from sidelemma_lean.source.lexer import holes_in


def exploration_of(task: Task, is_quick: bool = False, is_tested: bool = True) -> Exploration:
    return Exploration(
        token=f"{task.id} {task.notes.outright}",
        policy=task.policy,
        tactics=task.tactics,
        seconds=task.budget.seconds,
        outright=task.notes.outright,
        reserved=task.reserved,
        banned=task.notes.banned,
        is_quick=is_quick,
        is_tested=is_tested,
        shows_goals=task.is_traced,
    )


async def _show_lemmas(task: Task) -> None:
    """Those of its best line, as far as the first that is open: later ones may rest on that."""
    with task.budget.paused():
        partial = await task.backend.furthest(task.goal, exploration_of(task))
    for lemma in partial.lemmas if partial else ():
        if holes_in(lemma):
            return
        task.emit(LemmaProved(task.goal.hole.snapshot.path, name_of(lemma)))


def explore(is_quick: bool = False, is_tested: bool = True) -> Rule:
    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        budget = task.budget
        # Whoever watches is shown the lemmas that have been proved by half time.
        kept = budget.remaining / 2 if watcher.get() and not is_quick else 0
        while not budget.is_spent and not task.notes.refutation:
            if budget.remaining <= kept:
                await _show_lemmas(task)
                kept = 0
            task.announce("automation" if is_quick else "searching")
            exploration, seconds = exploration_of(task, is_quick, is_tested), budget.remaining
            found = await task.backend.explore(
                task.goal, exploration, seconds - kept, seconds, budget.leeway
            )
            rules = found.proofs[0].rules if found.proofs else ()
            task.emit(Searched(task.goal.hole.snapshot.path, found.trace, dict(found.goals), rules))
            for proof in found.proofs:
                yield task.graph.reduction(proof.script, map(theorem_text, proof.lemmas))
            if found.test:
                await look_for_counterexample(task, found.test.ms / 1000, found.test.count)
            elif found.stop == "needsIndex":
                task.announce("indexing the imports")
                with budget.paused():
                    await task.backend.load_premises(task.goal.hole.snapshot)
            elif found.culprit and found.culprit not in task.notes.banned:
                task.notes.banned += (found.culprit,)
            elif found.stop in ("exhausted", "crashed"):
                return

    return rule
