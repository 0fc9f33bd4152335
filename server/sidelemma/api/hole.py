"""One hole: what is stored, then automation, then a model."""

from collections.abc import Sequence
from dataclasses import replace

from sidelemma.api.memory import Memory
from sidelemma.api.models import Models
from sidelemma.api.results import Open, Outcome, Proved, Refuted
from sidelemma.api.settings import Settings
from sidelemma.core.budget import Budget
from sidelemma.core.events import Listener
from sidelemma.core.search import Job, Rule, Task, search
from sidelemma.core.solve import solve
from sidelemma.core.turns import Turns
from sidelemma.rules import CHEAP_RULES, DEFAULT_RULES, QUICK_TEST, REFUTING_RULES
from sidelemma.rules.explore import exploration_of
from sidelemma.rules.lift import from_draft
from sidelemma_lean.backend import Goal, Hole, Partial, Rejection
from sidelemma_lean.certify import Refutation
from sidelemma_lean.running.pool import Lease

Finding = tuple[Outcome, tuple[str, ...]]
"""An outcome with its warnings."""

_GLANCE_SECONDS = 2.0


def job_for(lease: Lease, hole: Hole, settings: Settings, emit: Listener) -> Job:
    """For the hole as a whole, with the time that a model gets."""
    budget = Budget(settings.model_time)
    job = Job(lease.backend, Goal(hole), settings.policy, budget, emit, settings.tactics)
    job.is_traced = settings.trace
    return job


def refuted(refutation: Refutation) -> Finding:
    found = refutation.counterexample
    return Refuted(dict(found.values), refutation.text, found.scope, found), ()


def left_open(outcome: Open, likely_false: bool) -> Finding:
    return outcome, ("likely_false",) if likely_false else ()


async def with_warnings(lease: Lease, hole: Hole, proved: Proved) -> Finding:
    return proved, ("vacuous",) if await lease.backend.is_vacuous(Goal(hole)) else ()


async def refute_hole(lease: Lease, hole: Hole, settings: Settings, emit: Listener) -> Finding:
    jobs = job_for(lease, hole, settings, emit).on(hole, settings.time)
    for job in jobs:
        with job.budget.at_most(settings.time / len(jobs)):
            await anext(search(Task(job), REFUTING_RULES), None)
        if job.refutation:
            return refuted(job.refutation)
    doubt = _doubt(jobs)
    return left_open(Open(doubt or "no counterexample found"), doubt is not None)


async def recalled(lease: Lease, hole: Hole, settings: Settings) -> Finding | None:
    memory = Memory(lease, hole, settings)
    if refutation := await memory.refutation():
        return refuted(refutation)
    return await with_warnings(lease, hole, proved) if (proved := await memory.proof()) else None


async def prove_hole(
    models: Models | None, lease: Lease, hole: Hole, settings: Settings, emit: Listener
) -> Finding:
    if known := await recalled(lease, hole, settings):
        return known
    stored = Memory(lease, hole, settings).failure()
    finding = left_open(*stored) if stored else await searched(lease, hole, settings, emit)
    outcome, warnings = finding
    if isinstance(outcome, Open) and not warnings:
        return await asked(models, lease, hole, settings, emit, outcome)
    return finding


async def glanced(lease: Lease, hole: Hole, settings: Settings, emit: Listener) -> Finding:
    """Only the cheap rules. What search could better is not stored."""
    jobs = job_for(lease, hole, settings, emit).on(hole, min(settings.time, _GLANCE_SECONDS))
    found = await solve(jobs, CHEAP_RULES if "automation" in settings.rules else ())
    if refutation := _refutation(lease, jobs, settings):
        return refutation
    if not isinstance(found, Proved):
        return Open("no single tactic proves it, and the run ended before its search"), ()
    if found.certificate.depends_on:
        return await with_warnings(lease, hole, found)
    return await kept(lease, hole, settings, found)


async def searched(lease: Lease, hole: Hole, settings: Settings, emit: Listener) -> Finding:
    jobs = job_for(lease, hole, settings, emit).on(hole, settings.time)
    return await automate(lease, jobs, settings)


async def asked(
    models: Models | None,
    lease: Lease,
    hole: Hole,
    settings: Settings,
    emit: Listener,
    failure: Open,
) -> Finding:
    if not (models and models.can_prove(settings)):
        return failure, ()
    outcome = await _ask(models, lease, job_for(lease, hole, settings, emit), settings, failure)
    if isinstance(outcome, Proved):
        return await kept(lease, hole, settings, outcome)
    return outcome, ()


def _refutation(lease: Lease, jobs: Sequence[Job], settings: Settings) -> Finding | None:
    for job in jobs:
        if job.refutation:
            Memory(lease, job.goal.hole, settings).keep_refutation(job.refutation, job.goal)
            return refuted(job.refutation)
    return None


async def kept(lease: Lease, hole: Hole, settings: Settings, proof: Proved) -> Finding:
    Memory(lease, hole, settings).keep_proof(proof)
    return await with_warnings(lease, hole, proof)


async def automate(lease: Lease, jobs: Sequence[Job], settings: Settings) -> Finding:
    """Even with automation off, the goal is tested: a false one is not worth a call."""
    hole = jobs[0].goal.hole
    memory, is_on = Memory(lease, hole, settings), "automation" in settings.rules
    found = await solve(jobs, DEFAULT_RULES if is_on else QUICK_TEST)
    if refutation := _refutation(lease, jobs, settings):
        return refutation
    if isinstance(found, Proved):
        return await kept(lease, hole, settings, found)
    partial = None
    for job in reversed(jobs):  # Only the last to have searched has anything.
        partial = partial or await lease.backend.furthest(job.goal, exploration_of(job))
    doubt = _doubt(jobs)
    failure = Open(doubt or _why_open(jobs[0].budget, found), partial), doubt is not None
    if is_on:
        memory.keep_failure(*failure)
    return left_open(*failure)


def take_over(job: Job, settings: Settings, failure: Open) -> None:
    """Readies the job for what comes after automation."""
    job.partial, job.was_automated = failure.partial, "automation" in settings.rules
    job.budget, job.turns = Budget(settings.model_time), Turns(settings.lemma_jobs)


def resumed(memory: Memory, is_public: bool) -> list[Rule]:
    draft = memory.sketch(is_public)
    return [from_draft(draft, 0, is_new=False)] if draft else []


def given_up(job: Job, settings: Settings) -> str:
    return job.setback or f"the model has had its {settings.model_time:g} s (`model_time`)"


async def _ask(
    models: Models, lease: Lease, job: Job, settings: Settings, failure: Open
) -> Proved | Open:
    """A conditional proof ends the search: bettering it is not worth paying for."""
    memory, graph = Memory(lease, job.goal.hole, settings), job.graph

    async def remember() -> None:
        if furthest := graph.furthest(None):
            memory.keep_sketch(graph.solution(furthest), is_public=False)

    take_over(job, settings, failure)
    job.on_progress = remember
    rules = [*resumed(memory, False), *models.rules(job.goal.hole.snapshot.path, settings)]
    found = await solve([job], rules, may_rest_on=lambda _: True)
    if isinstance(found, Proved):
        job.log("verdict", certified=True, proof=found.script, lemmas=found.lemmas)
        return found
    job.log("verdict", certified=False, reason=(why := given_up(job, settings)))
    if (furthest := graph.furthest(None)) and furthest.offered:
        sketch = graph.solution(furthest)
        holes = [one.hole for one in graph.lemmas if one.hole and one.text in sketch.lemmas]
        goals = [(await job.backend.describe(Goal(hole))).text for hole in holes]
        job.partial = Partial(sketch.script, tuple(goals), sketch.lemmas)
    return replace(failure, reason=f"no proof found; {why}", partial=job.partial)


def _doubt(jobs: Sequence[Job]) -> str | None:
    return next((f"when it is run, {job.likely_false}" for job in jobs if job.likely_false), None)


def _why_open(budget: Budget, rejection: Rejection | None) -> str:
    reason = "no proof found"
    if budget.is_spent:
        reason += f" in {budget.seconds:g} s (`time` sets this)"
    if rejection:
        reason += f"; one candidate was not certified: {rejection.reason.partition(chr(10))[0]}"
    return reason
