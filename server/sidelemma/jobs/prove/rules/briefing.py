"""What a prover is shown about its goal. It is bounded, however long the file is."""

import os
import secrets
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules.explore import exploration_of
from sidelemma.jobs.prove.rules.review import Review
from sidelemma.models.protocol import ModelUnusable
from sidelemma_lean.backend import Goal, Hole
from sidelemma_lean.backend.assistance import CommandAbove
from sidelemma_lean.ladder import single_tactics
from sidelemma_lean.lake.paths import home_of
from sidelemma_lean.source.commands import command_at
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_prompts import PromptError, clipped, render

_LEAST_SHARED, _SHARED_ROOM = 100, 8_000
"""Characters from the top of the file. All its holes share them, so a provider caches them."""
_ROOM = {"scope": 2_000, "definition": 40_000, "other": 1_500}
"""Characters of the rest of the file, for the commands of each bearing."""
_LONGEST_PROOF = 300
_HINTS_SHARE, _LEAST_HINTS, _MOST_HINTS = 0.25, 200, 2_000
"""At first, hints get this share of the characters of Lean that are shown, or none if too few."""
_IMPORTED_SHARE, _LEAST_IMPORTED = 0.5, 2_000
_SHORT_FILE = 1_500
"""Characters. In such a file, a statement says enough of its goal."""
_RECALLING = ("recall_proof", "recall_imported")
_CUT = secrets.token_hex(8)
"""In a prompt, it parts what holes share from what is one hole's own."""
_ELISION = "-- …\n"
_MARK = " /- ← this one -/"
_ALWAYS_THERE = (
    "rfl",
    "assumption",
    "decide",
    "contradiction",
    "simp",
    "simp_all",
    "decreasing_tactic",
)
_CORE_TACTICS = ("grind", "omega", "fun_induction", "bv_omega", "ac_rfl")
_OTHER_TACTICS = (
    "by_contra",
    "push_neg",
    "push Not",
    "use",
    "set",
    "ring_nf",
    "interval_cases",
    "simp_rw",
)
_SAMPLES = {
    "fun_induction": "fun_induction f",
    "use": "use 0",
    "set": "set x := 0",
    "interval_cases": "interval_cases x",
    "simp_rw": "simp_rw [h]",
}
"""For the tactics that do not parse on their own."""


def prompt(task: Task, template: str, /, **values: object) -> str:
    try:
        return render(template, home_of(task.goal.hole.snapshot.path), **values)
    except PromptError as error:
        raise ModelUnusable(str(error)) from error


def _outline(text: str) -> str:
    """A finished theorem is known by its statement."""
    if len(text) > _LONGEST_PROOF and (command := command_at(text, 0)).is_theorem:
        start, stop = (command.value or command.tokens[-1]).span.start, command.span.stop
        if stop - start > _LONGEST_PROOF:
            return f"{text[:start]}:= {'sorry' if command.holes else '…'}{text[stop:]}"
    return text


def abridged(snapshot: Snapshot, commands: Sequence[CommandAbove], stop: int) -> tuple[str, str]:
    """The top of the file; and of the rest up to `stop`, what bears on the goal or is nearest."""
    top = [clipped(snapshot.text[: commands[0].span.start if commands else stop], 1_000)]
    for command in commands:
        if sum(map(len, top)) + len(text := _outline(snapshot[command.span])) > _SHARED_ROOM:
            break
        top.append(text)
    room, kept, rest = dict(_ROOM), {}, commands[len(top) - 1 :]
    for command in reversed(rest):
        if room[command.bearing] > 0:
            kept[command] = clipped(_outline(snapshot[command.span]), _ROOM[command.bearing])
            room[command.bearing] -= len(kept[command])
    parts = [""]
    for command in rest:
        if command in kept or parts[-1] != _ELISION:
            parts.append(kept.get(command, _ELISION))
    return "".join(top), "".join(parts)


def _declaration(hole: Hole) -> str:
    before = hole.snapshot[Span(hole.command.start, hole.span.stop)]
    after = hole.snapshot[Span(hole.span.stop, hole.command.stop)].rstrip()
    has_others = len(Snapshot(hole.snapshot.path, before + after).possible_holes) > 1
    mark = _MARK if has_others else ""
    return clipped(before, 20_000) + mark + clipped(after, 20_000)


async def _recalled(task: Task) -> tuple[list[str], list[str]]:
    """From the nearest proofs above: the steps that run on the goal, and whole ones that do not."""
    found = await task.backend.suggestions(task.goal, exploration_of(task), _RECALLING, 24)
    steps = dict.fromkeys(one.tactic for one in found if one.runs)
    proofs = dict.fromkeys(one.tactic for one in found if not one.runs and "\n" in one.tactic)
    return list(steps)[:5], list(proofs)[:1]


def _within(room: float, *groups: Sequence[str]) -> list[list[str]]:
    """Of each group in turn, as many from its start as the room holds."""
    kept = []
    for group in groups:
        count = bisect_right([*accumulate(map(len, group))], room)
        kept.append([*group[:count]])
        room -= sum(map(len, kept[-1]))
    return kept


def _is_whole_proof(hole: Hole) -> bool:
    command = command_at(hole.snapshot[hole.command], 0)
    proof = [t.text for t in command.tokens if command.value and t.span >= command.value.span]
    return command.is_theorem and proof[:-1] in ([":="], [":=", "by"])


async def _facts(task: Task, with_partial: bool) -> dict[str, Any]:
    """The variables of the templates."""
    backend, hole = task.backend, task.goal.hole
    with task.budget.paused():
        await backend.load_premises(hole.snapshot)
    known = [name for name in single_tactics() if name.isidentifier() and name not in _ALWAYS_THERE]
    names = [*task.tactics, *_CORE_TACTICS, *known, *_OTHER_TACTICS]
    samples = {_SAMPLES.get(name, name): name for name in names}
    setting = await backend.setting(task.goal, list(samples))
    goals = [await backend.describe(Goal(hole, i), list(samples)) for i in range(hole.goals)]
    top, rest = abridged(hole.snapshot, setting.commands, hole.command.start)
    shared, path = top.rstrip() if len(top) >= _LEAST_SHARED else "", hole.snapshot.path
    own = (top.removeprefix(shared) + rest + _declaration(hole)).lstrip("\r\n")
    file = shared + _CUT + own if shared else own
    steps, proofs = await _recalled(task)
    usable = set(goals[0].tactics) - set(setting.deprecated)
    return {
        "version": setting.version,
        "name": Path(os.path.relpath(path.resolve(), home_of(path).resolve())).as_posix(),
        "line": hole.snapshot.position(hole.span.start).line,
        "file": file.replace("\r\n", "\n"),
        "goals": [goal.text for goal in goals],
        "imported": setting.imported,
        "premises": [
            p for p in setting.premises if f"theorem {p.split()[0].rpartition('.')[2]} " not in file
        ],
        "recalled_steps": steps,
        "recalled_proofs": proofs,
        "present": [name for sample, name in samples.items() if sample in usable],
        "absent": [name for sample, name in samples.items() if sample not in usable],
        "own_tactics": task.tactics,
        "avoided": task.policy.avoid_tactics,
        "allow_native": task.policy.allow_native,
        "guidance": task.guidance,
        "partial": task.notes.partial if with_partial else None,
        "was_automated": task.was_automated,
        "is_brief": False,
        "is_plain": False,
    }


def _in_proportion(facts: dict[str, Any], hole: Hole) -> dict[str, Any]:
    size, kinds = len(facts["file"]), ("recalled_steps", "recalled_proofs", "premises")
    (imported,) = _within(max(_IMPORTED_SHARE * size, _LEAST_IMPORTED), facts["imported"])
    room = min(_HINTS_SHARE * (size + sum(map(len, imported))), _MOST_HINTS)
    hints = _within(room if room >= _LEAST_HINTS else 0, *(facts[kind] for kind in kinds))
    is_plain = size < _SHORT_FILE and _is_whole_proof(hole)
    brief = {"imported": imported, "is_brief": True, "is_plain": is_plain}
    return facts | dict(zip(kinds, hints, strict=True)) | brief


async def briefing(task: Task, with_partial: bool = True) -> list[str]:
    """First what the holes of a file share, then the rest."""
    return prompt(task, "goal", **await _facts(task, with_partial)).split(_CUT)


async def briefings(task: Task, template: str) -> tuple[list[str], list[str]]:
    """For a first attempt, with hints in proportion to the Lean text; and for the later ones."""
    facts = await _facts(task, with_partial=True)
    first = prompt(task, template, **_in_proportion(facts, task.goal.hole))
    return first.split(_CUT), prompt(task, template, **facts).split(_CUT)


def feedback(task: Task, review: Review, with_lines: bool = False, show_draft: bool = False) -> str:
    """What Lean made of a proposal. With lines, which are the draft's, holes have their numbers."""
    return prompt(task, "review", review=review, with_lines=with_lines, show_draft=show_draft)
