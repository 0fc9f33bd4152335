"""Blueprints with no model: the stuck cases and the conjectures of a search, as lemmas."""

from collections.abc import AsyncGenerator

from sidelemma.core.graph import Reduction
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.prove.rules.explore import exploration_of
from sidelemma.jobs.prove.rules.mending import problems_of
from sidelemma.jobs.prove.rules.sketches import Sketch, Sketcher
from sidelemma_lean.backend import FoundLemma, Lifted
from sidelemma_lean.fills.draft import Draft
from sidelemma_lean.fills.layout import theorem_text


def _written(lemma: FoundLemma, lifted: Lifted, parent: str, is_public: bool) -> str:
    guesses = {case.owner for case in lifted.cases.values()}
    if case := lifted.cases.get(lemma.name):
        part = f"Case {', '.join(f'`{tag}`' for tag in case.tags)}" if case.tags else "A step"
        rationale = f"{part} of `{case.owner or parent}`."
    elif lemma.script == "sorry" or lemma.name in guesses:
        rationale = f"A conjecture that `{parent}` needs. Tests found no counterexample."
    else:
        return theorem_text(lemma)
    return theorem_text(lemma, is_public, rationale)


async def lifted_draft(task: Task, is_public: bool, is_whole: bool = False) -> Draft | None:
    """From the job's last search; or with its whole goal as the one lemma."""
    hole = task.goal.hole
    if hole.goals != 1:
        return None
    parent = hole.declaration.rpartition(".")[2]
    stem = "".join(c for c in parent if c.isalnum() or c in "_'").lstrip("0123456789'") or "goal"
    if not (lifted := await task.backend.lifted(task.goal, exploration_of(task), stem, is_whole)):
        return None
    lemmas = [_written(lemma, lifted, parent, is_public) for lemma in lifted.proof.lemmas]
    return Draft.of(hole, lifted.proof.script, lemmas)


def from_draft(draft: Draft, seconds: float, is_new: bool) -> Rule:
    """A sketch for the first goal that needs no reviewer: a lifted one, or a stored one."""

    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        sketcher = Sketcher.of(task, seconds)
        if not task.path and not await problems_of(sketcher.task, draft):
            task.announce("checking the blueprint")
            if isinstance(sketch := await sketcher.checked(draft, is_new), Sketch):
                yield await sketcher.entered(sketch)

    return rule
