"""The tools that try to close a goal."""

from typing import Annotated

from pydantic import Field

from sidelemma.core.proving import solve
from sidelemma.jobs.prove.rules import REFUTING_RULES
from sidelemma.jobs.prove.rules.briefing import feedback
from sidelemma.jobs.prove.rules.tools.context import ToolContext
from sidelemma.jobs.prove.rules.tools.tool import Arguments, tools
from sidelemma_lean.backend import Closed, Failed, Goal, GoalsLeft, Limits
from sidelemma_prompts import clipped

_TACTIC = Limits(seconds=10)
_PATIENCE = 2
"""Asked for by name, automation gets this many times what it gets unasked."""


class _AtSorry(Arguments):
    line: int | None = Field(None, ge=1, description="The sorry's line; by default the first one")
    hole: int | None = Field(None, ge=1, description="The hole's number; by default the first one")


class _AtGoal(_AtSorry):
    line: int | None = Field(
        None, ge=1, description="Any line of a tactic proof; by default the first sorry's"
    )
    column: int | None = Field(
        None, ge=1, description="Of a step; past the line's end means after its last step"
    )


class ProofAtSorry(Arguments):
    code: str = Field(
        min_length=1,
        description="Tactics; or new theorems followed by the whole declaration. May hold `sorry`",
    )
    line: int | None = Field(None, ge=1, description="The line of the sorry that it is to replace")
    hole: int | None = Field(None, ge=1, description="The number of the hole that it is to fill")


class _Tactics(_AtGoal):
    tactics: list[Annotated[str, Field(max_length=4_000)]] = Field(min_length=1, max_length=10)


async def check_proof(context: ToolContext, given: ProofAtSorry) -> str:
    """Check a proof, or a sketch with `have ... := sorry` steps, in a scratch copy of the file.

    Each broken step becomes a sorry, and automation tries every sorry. Gives the errors and the
    goals that remain, or says that the proof is certified.
    """
    if (draft := context.review.draft) and (given.line or given.hole):
        bench = context.bench_for(hole := await context.sorry_at(given.line, given.hole))
        review = context.keep(await bench.review_step([given.code], draft, hole), hole)
    else:
        bench = context.bench_for(context.hole or await context.sorry_at(given.line))
        review = context.keep(await bench.review([given.code]))
    return feedback(bench.task, review, with_lines=context.hole is not None)


async def try_tactics(context: ToolContext, given: _Tactics) -> str:
    """Try each of some tactic scripts on a goal, independently. Nothing is kept."""
    hole = await context.goal_at(given.line, given.column, given.hole)
    policy, answers = context.bench_for(hole).task.policy, []
    for number, tactic in enumerate(given.tactics, 1):
        match await context.backend.attempt(Goal(hole), tactic, policy, _TACTIC, explain=True):
            case Closed():
                answer = "closes the goal"
            case GoalsLeft(goals):
                answer = "leaves\n" + "\n\n".join(goals)
            case Failed(reason):
                answer = f"fails: {reason}"
        answers.append(f"{number}. {clipped(answer, 1_500)}")
    return "\n\n".join(answers)


async def run_automation(context: ToolContext, given: _AtSorry) -> str:
    """Search for a proof of a sorry with induction, simp, grind and lemma discovery.

    It has more time than in check_proof.
    """
    hole = await context.sorry_at(given.line, given.hole)
    bench, draft = context.bench_for(hole), context.review.draft
    if not (proof := await bench.automate(hole, draft, _PATIENCE)):
        return "No proof was found. That does not show that the goal is false."
    found = "\n\n".join([*proof.lemmas, proof.script])
    if not context.hole:
        return f"Found:\n{found}"
    review = context.keep(await bench.adopt(proof, draft), hole)
    return f"Found, and put in place:\n{found}\n\n{feedback(bench.task, review, with_lines=True)}"


async def find_counterexample(context: ToolContext, given: _AtGoal) -> str:
    """Test a goal on values. Do this before spending effort on a step that may be false."""
    hole = await context.goal_at(given.line, given.column, given.hole)
    bench = context.bench_for(hole)
    task = bench.task.on(hole, bench.seconds)[0]
    await solve([task], REFUTING_RULES)
    if task.notes.refutation:
        return f"False, as Lean has checked: {task.notes.refutation.counterexample}."
    if task.notes.likely_false:
        return f"By evaluation, which Lean could not confirm, {task.notes.likely_false}."
    return "None was found. That does not show that the goal is true."


TOOLS = tools(check_proof, try_tactics, run_automation, find_counterexample)
