"""How a job hands over each change, before it builds on it."""

from collections.abc import Awaitable, Callable

from sidelemma_lean.certify import Change
from sidelemma_lean.guard.guard import Guard
from sidelemma_lean.pool.pool import Pool

Apply = Callable[[Change], Awaitable[None]]
"""Raises `Refused` if the job is to go on without the change. The job holds no lease meanwhile."""


async def unchecked(_: Change) -> None:
    """For a caller that applies nothing, or that asks the guard itself when it does."""


def guarded(pool: Pool) -> Apply:
    """For a program that applies a job's results: it gets only those that do no harm."""

    async def check(change: Change) -> None:
        with Guard(pool) as guard:
            await guard.check([change], {})

    return check
