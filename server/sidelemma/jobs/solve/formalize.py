"""From a formaliser's reply to a statement that has passed the mechanical guards."""

import re
from dataclasses import dataclass, replace

from sidelemma.core.proving import Proved, solve
from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules import DEFAULT_RULES, QUICK_TEST
from sidelemma.jobs.prove.rules.proposals import tidied
from sidelemma.jobs.solve.answers import number
from sidelemma_lean.backend import Goal, Hole
from sidelemma_lean.backend.assistance import Outlined
from sidelemma_lean.certify import Refutation
from sidelemma_lean.fills.draft import Draft, word
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.text import Snapshot

PLACEHOLDER = "example : True := sorry\n"
"""Stands at the end of the header, so that there is a hole to check new declarations above."""

_OPEN = re.compile(r"(?m)^open(?: +(?!in\b)[\w.]+)+ *$")
_KEYWORDS = {"definition": "def", "noncomputable": "noncomputable def"}
_OTHER_ANSWERS = ("({}) + 1", "¬ ({})", "!({})")
_LONGEST = 20_000


@dataclass(frozen=True)
class Statement:
    """A whole file, whose one theorem has `sorry` as its proof."""

    hole: Hole
    text: str
    """Without the header."""
    refutation: Refutation | None = None


@dataclass(frozen=True)
class Objection:
    text: str


@dataclass(frozen=True)
class Rejected:
    """An earlier attempt, as the formaliser is reminded of it."""

    statement: str
    reason: str


def _pieces(found: list[Outlined], answer: str | None = None) -> list[str]:
    """Of the theorem only the statement is taken. `answer` is a form for another value."""
    *_, main = (one for one in found if one.kind in ("theorem", "example"))
    pieces = []
    for one in (one for one in found if one.kind in _KEYWORDS):
        value = one.value
        if answer and one.name == "answer":
            value = ":= " + answer.format(without_comments(value).removeprefix(":=").strip())
        pieces.append(f"{_KEYWORDS[one.kind]} {one.name}{one.signature}{value}")
    return [*pieces, f"theorem problem{main.signature.rstrip()} := by\n  sorry"]


async def _stated(task: Task, base: Hole, pieces: list[str]) -> Hole | Objection:
    """The gate sees the text before Lean runs it."""
    backend, policy = task.backend, replace(task.policy, is_blueprint=True)
    if problems := await backend.examine(Draft.of(base, "sorry", pieces).fill, policy, 120):
        return Objection("Lean rejects it:\n" + "\n\n".join(p.text for p in problems[:4]))
    text = base.snapshot.text.removesuffix(PLACEHOLDER) + "\n\n".join(pieces) + "\n"
    holes = await backend.holes(Snapshot(base.snapshot.path, text))
    return holes[-1] if holes and holes[-1].role == "proof" else Objection("It is no proposition.")


async def _opened(task: Task, code: str) -> Hole | Objection:
    base = task.goal.hole.snapshot
    if not (lines := [line.strip() for line in _OPEN.findall(code)]):
        return task.goal.hole
    header = base.text.removesuffix(PLACEHOLDER) + "\n".join(lines) + "\n\n"
    snapshot = Snapshot(base.path, header + PLACEHOLDER)
    if errors := await task.backend.elaborate(snapshot):
        return Objection(f"Lean rejects it:\n{errors[0].text}")
    return (await task.backend.holes(snapshot))[-1]


def _about_answer(found: list[Outlined], answer: str) -> Objection | None:
    values = [one.value for one in found if one.name == "answer" and one.kind in _KEYWORDS]
    if not answer:
        return None
    if not values or not word("answer").search(without_comments(_pieces(found)[-1])):
        return Objection("Define `answer`, and let the theorem's conclusion speak of it.")
    stated, given = number(without_comments(values[-1]).removeprefix(":=")), number(answer)
    if stated is not None and given is not None and stated != given:
        return Objection(f"`answer` is {stated}, but the reasoning's answer is {answer}.")
    return None


async def _holds_otherwise(task: Task, base: Hole, found: list[Outlined], seconds: float) -> bool:
    for form in _OTHER_ANSWERS:
        if isinstance(hole := await _stated(task, base, _pieces(found, form)), Hole):
            return isinstance(await solve(task.on(hole, seconds), DEFAULT_RULES), Proved)
    return False


async def guarded(task: Task, block: str, answer: str, seconds: float) -> Statement | Objection:
    """`job` is on the placeholder. A refuted statement passes: it may be a faithful one."""
    task.announce("checking the statement")
    if len(code := tidied(block)) > _LONGEST:
        return Objection(f"A statement may have {_LONGEST:,} characters at most.")
    if isinstance(base := await _opened(task, code), Objection):
        return base
    found = await task.backend.outline(base, code)
    if not any(one.kind in ("theorem", "example") for one in found):
        return Objection("The block has no `theorem … := by sorry` that Lean can read.")
    if objection := _about_answer(found, answer):
        return objection
    if isinstance(hole := await _stated(task, base, _pieces(found)), Objection):
        return hole
    if await task.backend.is_vacuous(Goal(hole)):
        return Objection("Its hypotheses contradict each other, so it says nothing.")
    (test,) = task.on(hole, seconds)
    await solve([test], QUICK_TEST)
    if (
        answer
        and not test.notes.refutation
        and await _holds_otherwise(task, base, found, seconds / 4)
    ):
        return Objection("Lean also proves it for a different answer, so it does not fix that.")
    return Statement(hole, "\n\n".join(_pieces(found)), test.notes.refutation)
