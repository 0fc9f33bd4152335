"""Solving a problem that is given in words."""

from dataclasses import dataclass
from pathlib import Path

from sidelemma.core import events
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.solve.scratch import library_for, scratch_task
from sidelemma.models.broker import Broker
from sidelemma_lean.certify import Certificate
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.pool.pool import Pool

LONGEST_PROBLEM = 20_000
"""Characters."""

_ROLES = ("reasoner", "formalizer", "statement_judge", "prover", "error_judge")


@dataclass(frozen=True, kw_only=True)
class Solved:
    """The certificate is for the statement. That this says what the problem does is an opinion."""

    reasoning: str
    answer: str | None
    statement: str | None
    certificate: Certificate | None
    reason: str | None
    """Why there is none."""
    is_judged: bool
    rounds: int
    is_cut_short: bool
    """By a cap, the time, or a server's fault, so that another run may get further."""


def require_models(models: Models, settings: Settings) -> Broker:
    models.choose()
    for role in (*_ROLES, "completeness_judge") if settings.completeness_judge else _ROLES:
        broker = models.require(role, settings, "solving a problem")
    return broker


async def solve(
    pool: Pool,
    problem: str,
    path: Path,
    settings: Settings | None = None,
    *,
    models: Models,
    listener: events.Listener = events.ignore,
) -> Solved:
    """`path` is where the Lean file is meant to stand: it picks the project. Nothing is written."""
    settings = settings or Settings()
    broker = require_models(models, settings)
    if not 0 < len(problem.strip()) <= LONGEST_PROBLEM:
        raise SidelemmaError(f"a problem must have from 1 to {LONGEST_PROBLEM:,} characters.")
    from sidelemma.jobs.solve.word_problems import Plan, Solver

    library = await library_for(pool, path, settings)
    plan = Plan(
        rounds=settings.rounds,
        statements=settings.statements,
        proofs=settings.attempts,
        memory=settings.memory,
        seconds=settings.time,
        automates="automation" in settings.rules,
        has_statement_judge=settings.statement_judge,
        has_completeness_judge=settings.completeness_judge,
        library=library,
    )
    async with scratch_task(Context(pool, settings, models, listener), path, library) as task:
        solver = Solver(broker, task, problem.strip(), plan)
        done = await solver.run()
        task.log("verdict", certified=done.proof is not None, reason=done.reason)
    return Solved(
        reasoning=done.reasoning,
        answer=done.answer,
        statement=done.statement,
        certificate=done.proof.certificate if done.proof else None,
        reason=done.reason or None,
        is_judged=settings.statement_judge,
        rounds=solver.rounds,
        is_cut_short=solver.is_cut_short,
    )
