"""Safe, for one problem: get solutions, divide them, check each step, score them and choose."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from sidelemma.core.search import Task
from sidelemma.core.turns import Turns
from sidelemma.jobs.steps import opinions
from sidelemma.jobs.steps.by_model import Stated, StepCheck, StepPlan, without_false_premises
from sidelemma.jobs.steps.by_rule import Piece, Read, read_all
from sidelemma.jobs.steps.numbering import numbered
from sidelemma.jobs.steps.results import Exercise, Ranking, Solution, Step
from sidelemma.jobs.steps.scoring.answers import final_answer
from sidelemma.jobs.steps.scoring.choice import Method, best_of
from sidelemma.jobs.steps.scoring.scorer import Scorer
from sidelemma.jobs.steps.scoring.signs import Trace
from sidelemma.jobs.steps.split import split
from sidelemma.models.broker import Broker, NoReply
from sidelemma_lean.running.tasks import task_group

_T = TypeVar("_T")
_Work = Callable[[Broker, Task], Awaitable[_T]]

_REMEMBERED = 60
"""Earlier steps, in what a model is shown."""


@dataclass(frozen=True, kw_only=True)
class Course:
    brokers: Mapping[str, Broker]
    """For each role that a model is to play."""
    plan: StepPlan
    samples: int
    is_rule_first: bool
    width: int
    """How many calls may be under way."""
    scorer: Scorer
    method: Method


class Pipeline:
    """`job` is on the placeholder."""

    def __init__(self, task: Task, course: Course, exercise: Exercise) -> None:
        self._task, self._course, self._exercise = task, course, exercise
        self._problem = exercise.problem
        self._setback: str | None = None

    async def run(self) -> Ranking:
        written = self._exercise.solutions or await self._sampled()
        pieces = await self._divided(written)
        solutions = await self._checked(await read_all(self._task, self._problem, pieces))
        texts = [[step.text for step in steps] for steps in solutions]
        answers = [*map(final_answer, texts)]
        traces = [Trace(self._problem, *pair) for pair in zip(solutions, answers, strict=True)]
        given = iter(self._course.scorer.scores([trace for trace in traces if trace.steps]))
        retro = [next(given) if steps else 0.0 for steps in solutions]
        pro = self._exercise.scores or await self._prospects(texts)
        scores = self._course.method.scores(retro, pro, answers)
        ranked = (
            Solution(
                steps=tuple(numbered(steps, text) if isinstance(text, str) else steps),
                answer=answers[at],
                retrospective=retro[at],
                prospective=pro[at] if pro else None,
                score=scores[at],
            )
            for at, (steps, text) in enumerate(zip(solutions, written, strict=True))
        )
        return Ranking(tuple(ranked), best_of(scores), self._setback)

    async def _all(self, role: str, works: Mapping[str, _Work[_T]]) -> dict[str, _T]:
        """By their names in the run log. Those that get no reply are left out."""
        if not (broker := self._course.brokers.get(role)):
            return {}
        turns, waiting, done = Turns(), iter(works.items()), {}

        async def attend() -> None:
            for name, work in waiting:
                async with turns.taken():
                    hole = replace(self._task.goal.hole, declaration=name)
                    (task,) = self._task.on(hole, self._task.budget.seconds)
                    try:
                        done[name] = await work(broker, replace(task, turns=turns))
                    except NoReply as error:
                        self._setback = self._setback or str(error)

        async with task_group() as group:
            for _ in range(self._course.width):
                group.create_task(attend())
        return {name: done[name] for name in works if name in done}

    async def _sampled(self) -> list[str]:
        work = partial(opinions.sampled, problem=self._problem)
        found = await self._all("reasoner", {_name(at): work for at in range(self._course.samples)})
        return [*found.values()] or [""]

    async def _divided(self, solutions: Sequence[str | Sequence[str]]) -> list[list[Piece]]:
        works = {
            _name(at): partial(opinions.divided, solution=solution)
            for at, solution in enumerate(solutions)
            if isinstance(solution, str) and solution.strip()
        }
        found = await self._all("splitter", works)
        return [
            [(given[s.start : s.stop], s) for s in found.get(_name(at)) or split(given)]
            if isinstance(given, str)
            else [(step, None) for step in given]
            for at, given in enumerate(solutions)
        ]

    def _is_for_model(self, step: Step) -> bool:
        is_settled = step.state == "proved" and self._course.is_rule_first
        return step.state != "refuted" and not is_settled and bool(step.text.strip())

    async def _checked(self, solutions: list[list[Read]]) -> list[list[Step]]:
        if "step_formalizer" not in self._course.brokers:
            return [[read.step for read in reads] for reads in solutions]

        async def check(reads: list[Read], at: int, broker: Broker, task: Task) -> Stated:
            before = (read.step for read in reads[max(0, at - _REMEMBERED) : at])
            earlier = [step.text for step in before if step.state != "refuted"]
            plan, problem = self._course.plan, self._problem
            return await StepCheck(broker, task, plan, problem, earlier, reads[at]).run()

        works = {
            _name(number, at): partial(check, reads, at)
            for number, reads in enumerate(solutions)
            for at, read in enumerate(reads)
            if self._is_for_model(read.step)
        }
        found = await self._all("step_formalizer", works)
        return [
            without_false_premises(
                [found.get(_name(number, at), Stated(read.step)) for at, read in enumerate(reads)]
            )
            for number, reads in enumerate(solutions)
        ]

    async def _prospects(self, solutions: list[list[str]]) -> list[float] | None:
        """None unless every solution gets one: a guess for the rest would decide the choice."""
        for role, rate in (
            ("solution_judge", opinions.judged),
            ("reward_model", opinions.rewarded),
        ):
            works = {
                _name(at): partial(rate, problem=self._problem, steps=steps)
                for at, steps in enumerate(solutions)
                if steps
            }
            if (found := await self._all(role, works)) and len(found) == len(works):
                return [found.get(_name(at), 0.0) for at in range(len(solutions))]
        return None


def _name(*indices: int) -> str:
    return "solution_" + "_".join(str(index + 1) for index in indices)
