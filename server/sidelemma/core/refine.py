"""The loop of every model: propose, check, and try again with a short memory of failures."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Proposal = TypeVar("Proposal")
Lesson = TypeVar("Lesson")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Retry(Generic[Lesson]):
    lesson: Lesson


async def refine(
    propose: Callable[[Sequence[Lesson]], Awaitable[Proposal]],
    check: Callable[[Proposal], Awaitable[Outcome | Retry[Lesson]]],
    attempts: int,
    memory: int,
    lessons: Sequence[Lesson] = (),
) -> Outcome | None:
    """The check's first answer that is no `Retry`. A proposer sees the last `memory` lessons."""
    for _ in range(attempts):
        outcome = await check(await propose(lessons))
        if not isinstance(outcome, Retry):
            return outcome
        lessons = [*lessons, outcome.lesson][-memory:] if memory else []
    return None
