"""LEAP's decomposition: an informal blueprint, a Lean sketch, revision, and a reviewer.

The search proves the lemmas. If one fails, this rule is resumed, and plans again with the reason.
"""

import re
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace

from sidelemma.core.graph import Reduction
from sidelemma.core.refine import Retry, refine
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.prove.rules.briefing import briefing, prompt
from sidelemma.jobs.prove.rules.direct import Failure, proposer, unless_given_up, without_proof
from sidelemma.jobs.prove.rules.mending import Complaint
from sidelemma.jobs.prove.rules.review import Review
from sidelemma.jobs.prove.rules.sketches import Sketch, Sketcher
from sidelemma.models.broker import Broker, NoReply
from sidelemma.models.protocol import Prompt, Reply, Request
from sidelemma.models.replies import lean_blocks, prose, verdict
from sidelemma_lean.fills.draft import Draft, name_of, word
from sidelemma_lean.fills.layout import docstring_text

PLANNER, REVIEWER = "planner", "reviewer"

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*(?:[-*]|\d+\.|\n)\s*")


@dataclass(frozen=True, kw_only=True)
class Planning:
    attempts: int
    """Proposals for one sketch."""
    sketches: int
    """Accepted ones for one goal."""
    depth: int
    memory: int
    seconds: float
    """Of automation, for each lemma."""
    has_reviewer: bool
    shares_lemmas: bool
    is_public: bool


def _with_rationales(draft: Draft, blueprint: str) -> Draft:
    """A lemma that came with no docstring gets what the informal blueprint says of it."""
    for index, text in enumerate(draft.lemmas):
        if not text.startswith("/--"):
            said = [s for s in _SENTENCE_END.split(blueprint) if word(name_of(text)).search(s)]
            parent = draft.hole.declaration.rpartition(".")[2]
            rationale = said[0][:400] if said else f"A step towards `{parent}`."
            draft = draft.replaced(index, docstring_text(rationale) + text)
    return draft


async def _reviewed(
    broker: Broker, task: Task, goal: Sequence[str], sketch: Sketch, idea: str
) -> Sketch | Review:
    """Lean has checked the sketch, so with no clear verdict it stands."""
    shown = prompt(task, "sketch", idea=idea, draft=sketch.draft, open_lemmas=sketch.open_lemmas)
    request = Request(prompt(task, REVIEWER), (Prompt((*goal, shown)),), stable=len(goal))
    try:
        said = prose((await broker.ask(task, REVIEWER, request)).text)
    except NoReply:
        return sketch
    is_rejected = verdict(said, ("accept", "reject")) == "reject"
    return Review([Complaint("", f"the reviewer rejects it: {said}")]) if is_rejected else sketch


def _surroundings(task: Task) -> str:
    """The state reader's part beyond the file: what other branches have proved or failed at."""
    graph = task.graph
    others = [
        lemma
        for lemma in graph.lemmas
        if lemma.fingerprint and not word(lemma.name).search(task.goal.hole.snapshot.text)
    ]
    return prompt(
        task,
        "graph",
        ancestors=[lemma.text.rpartition(" :=")[0] for lemma in task.path[:-1]],
        proved=[lemma.text.rpartition(" :=")[0] for lemma in others if graph.is_proved(lemma)],
        failed=[lemma.text.rpartition(" :=")[0] for lemma in others if lemma in graph.failed],
    )


def _backtracked(task: Task, accepted: Failure, reduction: Reduction) -> Failure:
    complaints = [
        Complaint(lemma.name, f"this lemma was not proved: {task.graph.failed[lemma]}")
        for lemma in reduction.offered
        if lemma in task.graph.failed
    ]
    return replace(accepted, review=Review(complaints or [Complaint("", "it was not finished")]))


def decompose(broker: Broker, planning: Planning) -> Rule:
    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        if len(task.path) >= planning.depth:
            task.notes.setback = task.notes.setback or f"lemmas are {planning.depth} deep (`depth`)"
            return
        sketcher = Sketcher.of(task, planning.seconds, planning.shares_lemmas)
        goal = await briefing(task)

        async def check(reply: Reply) -> tuple[Sketch, Failure] | Retry[Failure]:
            idea, blocks = prose(reply.text), lean_blocks(reply.text)
            found: Sketch | Review = without_proof(reply)
            if blocks:
                draft, complaints = await sketcher.bench.mended(blocks, planning.is_public)
                found = await sketcher.checked(_with_rationales(draft, idea)) if draft else Review()
                if isinstance(found, Review):
                    found = replace(found, complaints=[*complaints, *found.complaints])
            if isinstance(found, Sketch) and found.open_lemmas and planning.has_reviewer:
                found = await _reviewed(broker, task, goal, found, idea)
            review = found if isinstance(found, Review) else Review()
            task.log("sketch", accepted=isinstance(found, Sketch), reason=review.headline)
            attempt = Failure(idea, "".join(blocks[-1:]), review)
            return (found, attempt) if isinstance(found, Sketch) else Retry(attempt)

        lessons: list[Failure] = []
        for _ in range(planning.sketches):
            propose = proposer(broker, task, PLANNER, (*goal, _surroundings(task)))
            trying = refine(propose, check, planning.attempts, planning.memory, lessons)
            why = f"no sketch was accepted in {planning.attempts} tries (`attempts`)"
            if not (found := await unless_given_up(task, trying, why)):
                return
            sketch, attempt = found
            yield (reduction := await sketcher.entered(sketch, attempt.idea))
            lessons.append(_backtracked(task, attempt, reduction))
        task.notes.setback = f"lemmas of {planning.sketches} sketches stayed open (`sketches`)"

    return rule
