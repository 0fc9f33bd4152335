"""Ax-Prover: an orchestrator, a prover with tools, and a verifier that has the last word.

The orchestrator is the rule's loop. The verifier is certification, which no tool can reach around.
"""

from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import replace
from typing import Any

from sidelemma.core.graph import Reduction
from sidelemma.core.refine import Retry, refine
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.prove.rules.briefing import briefing, feedback, prompt
from sidelemma.jobs.prove.rules.direct import reviewed, unless_given_up
from sidelemma.jobs.prove.rules.tools import (
    LEAN_TOOLS,
    Access,
    Tool,
    ToolContext,
    for_agent,
    project_tools,
)
from sidelemma.jobs.prove.rules.workbench import Workbench
from sidelemma.models.broker import Broker, NoReply
from sidelemma.models.protocol import (
    Prompt,
    Reply,
    Request,
    ToolCall,
    ToolResult,
    ToolSpec,
    estimated_tokens,
)
from sidelemma.models.replies import lean_blocks, prose

ROLE = "agent"

_LONGEST_HISTORY = 50_000
"""Tokens. Past this, the prover starts afresh from its scratch proof and its last words."""
_MOST_CALLS_A_TURN = 8


class _Prover:
    """One conversation. It only grows, which keeps it cached and its thinking blocks valid."""

    def __init__(
        self, broker: Broker, task: Task, context: ToolContext, access: Access | None, calls: int
    ) -> None:
        self._broker, self._task, self._context, self._calls_left = broker, task, context, calls
        self._turns: list[Prompt | Reply] = []
        self._stable = 1
        self._tools: dict[str, tuple[Tool[Any], object]] = {}
        if access:
            self._tools |= {tool.name: (for_agent(tool), context) for tool in LEAN_TOOLS}
            self._tools |= {tool.name: (tool, access) for tool in project_tools(access)}

    async def work(self, objections: Sequence[str]) -> Reply:
        """Until the prover has a finished proof, or stops calling tools."""
        turn = Prompt(tuple(objections))
        while True:
            reply = await self._ask(turn)
            results = [await self._run(call, number) for number, call in enumerate(reply.calls)]
            if self._context.review.proof or not results:
                return reply
            turn = Prompt(results=tuple(results))

    async def _run(self, call: ToolCall, number: int) -> ToolResult:
        if self._context.review.proof or self._task.budget.is_spent or number >= _MOST_CALLS_A_TURN:
            return ToolResult(
                call.id, f"Not run: a turn has {_MOST_CALLS_A_TURN} calls at most.", is_error=True
            )
        if call.name not in self._tools:
            return ToolResult(
                call.id, f"No such tool. There are: {', '.join(self._tools)}.", is_error=True
            )
        self._task.announce(f"the model calls {call.name}")
        tool, place = self._tools[call.name]
        return ToolResult(call.id, *await tool.call(place, call.arguments))

    async def _ask(self, turn: Prompt) -> Reply:
        if self._calls_left == 0:
            raise NoReply("the agent has made all its calls (`agent_calls`)")
        self._calls_left -= 1
        if not self._turns or estimated_tokens(self._turns) > _LONGEST_HISTORY:
            opening = await briefing(self._task, with_partial=not self._context.review.draft)
            turn = Prompt((*opening, *self._handover()))
            self._turns, self._stable = [], len(opening)
        self._turns.append(turn)
        system = prompt(self._task, ROLE, has_tools=bool(self._tools))
        specs = tuple(ToolSpec(t.name, t.description, t.schema) for t, _ in self._tools.values())
        request = Request(system, tuple(self._turns), specs, self._stable)
        reply = await self._broker.ask(self._task, ROLE, request)
        self._turns.append(reply)
        return reply

    def _handover(self) -> list[str]:
        if not (self._turns or self._context.review.draft):
            return []
        notes = [prose(turn.text) for turn in self._turns if isinstance(turn, Reply)]
        review = self._context.review
        state = (
            feedback(self._task, review, with_lines=True, show_draft=True) if review.draft else ""
        )
        return [prompt(self._task, "handover", notes=[*filter(None, notes)][-4:], state=state)]


def agent(
    broker: Broker,
    bench_for: Callable[[Task], Workbench],
    access: Access | None,
    calls: int,
    attempts: int,
) -> Rule:
    """With no `reach`, the prover has no tools."""

    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        bench = bench_for(task)
        context = ToolContext(
            task.backend, task.goal.hole.snapshot, lambda _: bench, task.goal.hole
        )
        context.keep(bench.attempts.best)
        prover = _Prover(broker, task, context, access and replace(access, context=context), calls)

        async def verify(reply: Reply) -> Reduction | Retry[str]:
            review = context.review
            if not review.proof and (lean_blocks(reply.text) or not review.draft):
                review = context.keep(await reviewed(bench, reply))
            if review.proof:
                return bench.reduction(review.proof)
            said = feedback(task, review, with_lines=access is not None)
            return Retry(prompt(task, "objection", feedback=said))

        trying = refine(prover.work, verify, attempts, memory=1)
        why = f"the agent handed in no proof {attempts} times (`attempts`)"
        if found := await unless_given_up(task, trying, why):
            yield found

    return rule
