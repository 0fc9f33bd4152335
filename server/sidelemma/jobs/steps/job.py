"""Checking informal solutions step by step, and choosing among them."""

from collections.abc import AsyncGenerator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sidelemma.core import events
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.asking import at_most, model_rules
from sidelemma.jobs.solve.job import LONGEST_PROBLEM
from sidelemma.jobs.solve.scratch import library_for, scratch_task
from sidelemma.jobs.steps.results import Exercise, Ranking
from sidelemma.jobs.steps.scoring.choice import DEFAULT_ALPHA, Method
from sidelemma.models.broker import Broker
from sidelemma.models.protocol import ModelUnusable
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.pool.pool import Pool

if TYPE_CHECKING:
    from sidelemma.jobs.steps.pipeline import Course

MOST_SOLUTIONS, MOST_TEXT = 1_000, 2_000_000
"""For one problem; the second is characters, in all of its solutions."""


def fault_in(exercise: Exercise) -> str | None:
    """What keeps it from being checked, with the remedy."""
    solutions, scores = exercise.solutions, exercise.scores
    if len(exercise.problem) > LONGEST_PROBLEM:
        return f"the problem has over {LONGEST_PROBLEM:,} characters. Shorten it"
    if not (solutions or exercise.problem.strip()):
        return "there is neither a problem nor a solution. Give one"
    size = sum(len(s) if isinstance(s, str) else len(s) + sum(map(len, s)) for s in solutions)
    if len(solutions) > MOST_SOLUTIONS or size > MOST_TEXT:
        limits = f"{MOST_SOLUTIONS:,} solutions, with {MOST_TEXT:,} characters in all"
        return f"a problem may have {limits}. Divide them"
    if scores is not None and (
        len(scores) != len(solutions) or not all(0 <= s <= 1 for s in scores)
    ):
        return "there must be one score for each solution, from 0 to 1. Rescale them, or give none"
    return None


def require_model(models: Models | None, settings: Settings, role: str, task: str) -> Broker:
    if not models:
        raise ModelUnusable(f"{task} needs a model. Allow one.")
    return models.require(role, settings, task)


def _brokers(models: Models | None, settings: Settings) -> dict[str, Broker]:
    """A role that was asked for by name may not be dropped in silence."""
    roles = ["reasoner", "step_formalizer"]
    if settings.splitter == "model":
        roles.append("splitter")
    found = {role: models.broker_for(role, settings) for role in roles} if models else {}
    rater = {"judge": "solution_judge", "reward": "reward_model"}.get(settings.prospective)
    if rater and models and not settings.no_model:
        found[rater] = require_model(models, settings, rater, "the setting `prospective`")
    return {role: broker for role, broker in found.items() if broker}


def _course(path: Path, settings: Settings, models: Models | None, library: str) -> "Course":
    """These modules take a while to import, and no other job needs them."""
    from sidelemma.jobs.steps.by_model import StepPlan
    from sidelemma.jobs.steps.pipeline import Course
    from sidelemma.jobs.steps.scoring.stored import DEFAULT, load_scorer

    scorer = load_scorer(Path(settings.scorer).expanduser() if settings.scorer else DEFAULT)
    alpha = next(a for a in (settings.alpha, scorer.alpha, DEFAULT_ALPHA) if a is not None)
    direct = at_most("direct", settings)
    plan = StepPlan(
        statements=settings.step_statements,
        memory=settings.memory,
        seconds=settings.time,
        automates="automation" in settings.rules,
        has_judge=bool(
            settings.statement_judge and models and models.broker_for("step_judge", settings)
        ),
        library=library,
        provers=model_rules(models, path, direct) if models else (),
    )
    return Course(
        brokers=_brokers(models, settings),
        plan=plan,
        samples=min(settings.samples, MOST_SOLUTIONS),
        is_rule_first=settings.rule_first,
        width=settings.lemma_jobs,
        scorer=scorer,
        method=Method(settings.combination, alpha, settings.pool_answers),
    )


async def check_steps(
    pool: Pool,
    exercises: Iterable[Exercise],
    path: Path,
    settings: Settings | None = None,
    *,
    models: Models | None = None,
    listener: events.Listener = events.ignore,
) -> AsyncGenerator[Ranking, None]:
    """One result for each exercise, from one Lean process. `path` only picks the project."""
    from sidelemma.jobs.steps.pipeline import Pipeline

    settings = settings or Settings()
    path = path.with_suffix(".lean")
    listener(events.Loading(path))
    # Arithmetic needs no import, and Mathlib takes seconds to load.
    has_formalizer = "step_formalizer" in _brokers(models, settings)
    library = await library_for(pool, path, settings) if has_formalizer else ""
    course = _course(path, settings, models, library)
    async with scratch_task(Context(pool, settings, models, listener), path, library) as task:
        for exercise in exercises:
            if fault := fault_in(exercise):
                raise SidelemmaError(f"{fault}.")
            if not exercise.solutions:
                require_model(models, settings, "reasoner", "a problem with no solution")
            yield await Pipeline(task, course, exercise).run()
