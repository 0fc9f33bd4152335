"""The cheap loop: an idea and a sketch, a check, and revision from the errors."""

import itertools
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from sidelemma.core.graph import Reduction
from sidelemma.core.proving import Proved
from sidelemma.core.refine import Retry, refine
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.prove.rules.attempts import Drafts
from sidelemma.jobs.prove.rules.briefing import briefings, feedback, prompt
from sidelemma.jobs.prove.rules.mending import Complaint
from sidelemma.jobs.prove.rules.review import Review
from sidelemma.jobs.prove.rules.workbench import Examined, Workbench
from sidelemma.models.broker import Broker, NoReply
from sidelemma.models.protocol import Prompt, Reply, Request
from sidelemma.models.replies import last_block, lean_blocks, prose

ROLE = "prover"

_T = TypeVar("_T")
_WHY_NO_PROOF = {
    "done": "the reply had no `lean` block",
    "cut": "the reply reached `reply_tokens` before its `lean` block; reason more briefly",
    "refused": "the request was declined",
}


@dataclass(frozen=True)
class Failure:
    """A formal attempt keeps its informal rationale."""

    idea: str
    code: str
    review: Review


def without_proof(reply: Reply) -> Review:
    return Review([Complaint("", _WHY_NO_PROOF.get(reply.stop, _WHY_NO_PROOF["done"]))])


async def reviewed(bench: Workbench, reply: Reply) -> Review:
    blocks = lean_blocks(reply.text)
    return await bench.review(blocks) if blocks else without_proof(reply)


def request_for(
    task: Task,
    role: str,
    opening: Sequence[str],
    failures: Sequence[Failure],
    best: Review | None,
    is_brief: bool = False,
) -> Request:
    """Each call is a conversation of its own, so its length stays bounded."""
    parts = [part for part in opening if part]
    stable = len(parts)
    if failures:
        *earlier, last = failures
        said = feedback(task, last.review, show_draft=True)
        further = ""
        if best and best.progress > last.review.progress:
            further = feedback(task, replace(best, complaints=()), show_draft=True)
        parts.append(
            prompt(task, "attempts", earlier=earlier, last=last, feedback=said, further=further)
        )
    return Request(
        role and prompt(task, role, is_brief=is_brief), (Prompt(tuple(parts)),), stable=stable
    )


def proposer(
    broker: Broker, task: Task, role: str, opening: Sequence[str]
) -> Callable[[Sequence[Failure]], Awaitable[Reply]]:
    return lambda failures: broker.ask(task, role, request_for(task, role, opening, failures, None))


async def unless_given_up(task: Task, trying: Awaitable[_T | None], why: str) -> _T | None:
    """With nothing found, the job keeps the cause: that no reply came, or else `why`."""
    try:
        found = await trying
    except NoReply as error:
        found, why = None, str(error)
    if found is None:
        task.notes.setback = why
    return found


@dataclass(frozen=True, kw_only=True)
class Sampling:
    attempts: int
    memory: int
    samples: int
    """Proofs that are asked for at once."""
    is_completion: bool
    """The model was trained to complete a Lean file, and needs no instructions."""


async def _best_of(
    bench: Workbench, replies: AsyncGenerator[Reply, None]
) -> Reduction | Retry[Failure]:
    """Each is checked as it arrives. Mending waits for all, since the next one may be right."""
    seen: list[Reply] = []
    answers: list[Examined] = []
    async with aclosing(replies):
        async for reply in replies:
            found = await bench.examine(blocks) if (blocks := lean_blocks(reply.text)) else []
            if isinstance(found, Proved):
                return bench.reduction(found)
            seen.append(reply)
            answers += found
    shown = max(seen, key=lambda reply: bool(last_block(reply.text)))
    code = last_block(shown.text)
    review = await bench.salvage(answers) if code else without_proof(shown)
    if review.proof:
        return bench.reduction(review.proof)
    return Retry(Failure(prose(shown.text), code, review))


def direct(broker: Broker, bench_for: Callable[[Task], Workbench], sampling: Sampling) -> Rule:
    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        bench = bench_for(task)
        system, template = ("", "completion") if sampling.is_completion else (ROLE, "goal")
        first, later = await briefings(task, template)
        numbers = itertools.count()

        async def propose(failures: Sequence[Failure]) -> AsyncGenerator[Reply, None]:
            is_first = next(numbers) == 0
            opening = first if is_first else later
            request = request_for(task, system, opening, failures, bench.attempts.best, is_first)
            return broker.samples(task, ROLE, request, sampling.samples)

        check = partial(_best_of, bench)
        trying = refine(propose, check, sampling.attempts, sampling.memory)
        why = f"the model failed {sampling.attempts} times (`attempts`)"
        if found := await unless_given_up(task, trying, why):
            yield found

    return rule


def resume(bench_for: Callable[[Task], Workbench], stored: Drafts) -> Rule:
    """What was paid for already: the best draft of an earlier run, and replies for other holes."""

    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        bench = bench_for(task)
        for blocks in stored.recall(task.goal.hole):
            if proof := (await bench.review(blocks)).proof:
                yield bench.reduction(proof)

    return rule
