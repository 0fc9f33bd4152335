"""The cheap loop: an informal proof and its translation, a check, and revision from the errors."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sidelemma.core.graph import Reduction
from sidelemma.core.refine import Retry, refine
from sidelemma.core.search import Job, Rule, Task
from sidelemma.models.broker import Broker, NoReply
from sidelemma.models.protocol import Prompt, Reply, Request
from sidelemma.models.replies import last_block, lean_blocks, prose
from sidelemma.rules.briefing import briefing, feedback, prompt
from sidelemma.rules.mending import Complaint
from sidelemma.rules.workbench import Review, Workbench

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


def proposer(
    broker: Broker, job: Job, role: str, opening: Sequence[str]
) -> Callable[[Sequence[Failure]], Awaitable[Reply]]:
    """Each call is a conversation of its own, so its length stays bounded."""

    async def propose(failures: Sequence[Failure]) -> Reply:
        parts = [part for part in opening if part]
        if failures:
            *earlier, last = failures
            said = feedback(job, last.review)
            parts.append(prompt(job, "attempts", earlier=earlier, last=last, feedback=said))
        return await broker.ask(job, role, Request(prompt(job, role), (Prompt(tuple(parts)),)))

    return propose


async def unless_given_up(job: Job, trying: Awaitable[_T | None], why: str) -> _T | None:
    """With nothing found, the job keeps the cause: that no reply came, or else `why`."""
    try:
        found = await trying
    except NoReply as error:
        found, why = None, str(error)
    if found is None:
        job.setback = why
    return found


def direct(
    broker: Broker, bench_for: Callable[[Job], Workbench], attempts: int, memory: int
) -> Rule:
    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        job, bench = task.job, bench_for(task.job)

        async def check(reply: Reply) -> Reduction | Retry[Failure]:
            review = await reviewed(bench, reply)
            if review.proof:
                return bench.reduction(review.proof)
            return Retry(Failure(prose(reply.text), last_block(reply.text), review))

        propose = proposer(broker, job, ROLE, [await briefing(job)])
        trying = refine(propose, check, attempts, memory)
        why = f"the model failed {attempts} times (`attempts`)"
        if found := await unless_given_up(job, trying, why):
            yield found

    return rule
