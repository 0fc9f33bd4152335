"""Blueprints with no model: from the conjectures of a search, or as a proof's skeleton."""

from dataclasses import dataclass

from sidelemma.core.graph import ProofText
from sidelemma.core.proving import Proved, certify
from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules.explore import exploration_of
from sidelemma.jobs.prove.rules.mending import problems_of
from sidelemma.jobs.prove.rules.proposals import apart_from_project
from sidelemma.jobs.prove.rules.sketches import Sketcher, fingerprints
from sidelemma_lean.backend import Hole
from sidelemma_lean.fills.draft import Draft
from sidelemma_lean.fills.layout import theorem_text
from sidelemma_lean.source.commands import Command, command_at, commands

_NEIGHBOURS = 6


def _is_private(command: Command) -> bool:
    start = command.heads[0][0].span.start if command.heads else command.span.stop
    return any(token.text == "private" and token.span.start < start for token in command.outer)


def are_lemmas_public(hole: Hole) -> bool:
    """As most of the nearest theorems are, and never more public than their own theorem."""
    own = command_at(hole.snapshot.text, hole.span.start)
    if hole.declaration == "example" or _is_private(own):
        return False
    others = [
        command
        for command in commands(hole.snapshot.text)
        if command.is_theorem and command is not own and command.heads[0][0].text != "example"
    ]
    nearest = sorted(others, key=lambda other: abs(other.span.start - own.span.start))[:_NEIGHBOURS]
    return 2 * sum(map(_is_private, nearest)) <= len(nearest)


async def planned_draft(search: Task, seconds: float) -> Draft | None:
    """From the task's last search, which goes on for so long."""
    hole = search.goal.hole
    if hole.goals != 1:
        return None
    search.announce("planning")
    if not (plan := await search.backend.planned(search.goal, exploration_of(search), seconds)):
        return None
    is_public = are_lemmas_public(hole)
    lemmas = [theorem_text(lemma, is_public) for lemma in plan.lemmas]
    return Draft.of(hole, plan.script, lemmas)


async def extracted_draft(task: Task) -> Draft | None:
    """With the whole goal as its one lemma."""
    hole = task.goal.hole
    parent = hole.declaration.rpartition(".")[2]
    stem = "".join(c for c in parent if c.isalnum() or c in "_'").lstrip("0123456789'") or "goal"
    if not (proof := await task.backend.lifted(task.goal, exploration_of(task), stem)):
        return None
    is_public, docstring = are_lemmas_public(hole), f"A step of `{parent}`."
    lemmas = [theorem_text(lemma, is_public, docstring) for lemma in proof.lemmas]
    return apart_from_project(Draft.of(hole, proof.script, lemmas))


async def restates_theorem(task: Task, draft: Draft) -> bool:
    marks = await fingerprints(task, draft)
    return marks.statement in marks.named.values()


@dataclass(frozen=True)
class Skeleton(Proved):
    """Certified but for its own sorries."""

    goals: tuple[str, ...] = ()


async def skeleton_of(task: Task, draft: Draft, seconds: float) -> Proved | None:
    """Each sorry gets a search of its own first. None if one of them is refuted."""
    bench, draft = Sketcher.of(task, seconds).bench, apart_from_project(draft)
    if await problems_of(bench.task, draft) or await restates_theorem(task, draft):
        return None
    task.announce("checking the skeleton")
    draft = (await bench.automated(draft)).pruned()
    gaps = [await bench.gap(hole) for hole in await bench.holes(draft)]
    own = [gap.goal for gap in gaps if draft.piece_at(gap.hole.span.start) == len(draft.lemmas)]
    solution = ProofText(draft.script, draft.lemmas, is_blueprint=True, is_skeleton=bool(own))
    found = None if any(gap.counterexample for gap in gaps) else await certify(task, solution)
    if not isinstance(found, Proved):
        return None
    return Skeleton(found.certificate, found.script, found.lemmas, tuple(own)) if own else found
