"""Keeping the valid part of a failed proof: each broken step becomes a hole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sidelemma.core.search import Task
from sidelemma_lean.backend.assistance import Problem
from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.fills.draft import Draft
from sidelemma_lean.source.text import Edit, Snapshot, Span

_ROUNDS = 12
_CHECK_SECONDS = 120.0
_MOST_TOLD = 6
_LAST_WORD = re.compile(r"[\w.'!?]*$")
_LEAD = re.compile(r" *(?:(?:·|\|[^\n]*?=>) *)*")


@dataclass(frozen=True)
class Complaint:
    """An error, with what is needed to understand it."""

    line: str
    text: str
    goals: str = ""


async def problems_of(task: Task, draft: Draft) -> list[Problem]:
    seconds = min(_CHECK_SECONDS, max(task.budget.remaining, 10))
    try:
        return await task.backend.examine(draft.fill, task.policy_for(draft.lemmas), seconds)
    except LeanStopped as error:
        return [Problem(draft.hole.command.start - 1, f"{error} while checking this proof")]


def _blame_script(draft: Draft, problems: list[Problem]) -> bool:
    return any(p.offset >= draft.hole.command.start + len(draft.fill.lemmas) for p in problems)


async def likeliest(task: Task, drafts: Sequence[Draft]) -> tuple[Draft, list[Problem]]:
    """The first reading with no fault, or else the first of all."""
    first = await problems_of(task, drafts[0])
    for draft in drafts[1:] if _blame_script(drafts[0], first) else ():
        if not _blame_script(draft, problems := await problems_of(task, draft)):
            return draft, problems
    return drafts[0], first


def _unparsed_in(draft: Draft, problem: Problem) -> Edit | None:
    if not (spans := [span for span in draft.spans if span.start <= problem.offset]):
        return None
    edit = unparsed_step(draft.snapshot, spans[-1], problem)
    is_statement = edit and edit.span.start <= spans[-1].start and spans[-1] != draft.spans[-1]
    return None if is_statement else edit


def unparsed_step(snapshot: Snapshot, piece: Span, problem: Problem) -> Edit | None:
    """Text that does not parse has no tree, so here a step is a line and those that hang on it."""
    offset = min(problem.offset, piece.stop - 1)
    line = snapshot.line(snapshot.position(offset).line)
    text = snapshot[line]
    if "unknown tactic" in problem.text:  # Lean points just inside the word.
        skipped = len(_LAST_WORD.sub("", text[: offset + 1 - line.start]))
    else:
        skipped = len(text) - len(_LEAD.sub("", text, count=1))
    start = line.start + skipped
    indent = len(text) - len(text.lstrip())
    deeper = indent if skipped == indent else indent + 1
    hanging = re.compile(rf"[^\r\n]*(?:[\r\n]+ {{{deeper},}}\S[^\r\n]*)*")
    block = hanging.match(snapshot.text, start, piece.stop)
    return Edit(Span(start, block.end()), "sorry") if block else None


def _with_holes(draft: Draft, problems: list[Problem]) -> Draft:
    edits, hopeless = [], []
    for problem in problems:
        edit = _unparsed_in(draft, problem) if problem.is_syntax else problem.mend
        if edit and draft.edited([edit]) != draft:
            edits.append(edit)
        elif (index := draft.piece_at(problem.offset)) is not None and index < len(draft.lemmas):
            hopeless.append(index)
    return draft.edited(edits).without(hopeless)


async def _hint(task: Task, problem: Problem) -> str:
    """Models guess the names of other versions and libraries; the nearest real ones save a call."""
    words = re.findall(r"[._]?[A-Z]?[^A-Z._ ]+", problem.unknown_name or "")
    for count in range(min(len(words), 6), 1, -1):
        if found := await task.backend.lookup(
            task.goal, "".join(words[:count]), by_type=False, count=5
        ):
            return "\nNames like it:\n" + "\n".join(signature[:250] for signature in found)
    return ""


async def _complaint(task: Task, draft: Draft, problem: Problem) -> Complaint:
    snapshot = draft.snapshot
    is_inside = draft.piece_at(problem.offset) is not None
    line = snapshot[snapshot.line(snapshot.position(problem.offset).line)] if is_inside else ""
    text = problem.text + await _hint(task, problem)
    return Complaint(line.strip(), text, "" if "⊢" in problem.text else problem.goals)


async def mended(
    task: Task, draft: Draft, problems: list[Problem]
) -> tuple[Draft | None, list[Complaint]]:
    """A draft that Lean accepts but for its holes, if one is near; and what was wrong."""
    complaints: list[Complaint] = []
    for _ in range(_ROUNDS):
        if not problems:
            return draft, list(dict.fromkeys(complaints))
        complaints += [await _complaint(task, draft, problem) for problem in problems[:_MOST_TOLD]]
        if (changed := _with_holes(draft, problems)) == draft:
            break
        draft, problems = changed, await problems_of(task, changed)
    return None, list(dict.fromkeys(complaints))
