"""Every call to a model goes through here: the budget first, then the call, then the log."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from dataclasses import asdict, dataclass
from typing import Protocol

from sidelemma.core.purse import OverBudget, Price, Purse, Tokens
from sidelemma.core.search import Task
from sidelemma.models.editor_route import AskEditor
from sidelemma.models.prices import price_of
from sidelemma.models.protocol import (
    CallFailed,
    Model,
    ModelUnusable,
    Reply,
    Request,
    estimated_tokens,
)
from sidelemma.models.replies import encodable
from sidelemma.models.routes import Route
from sidelemma.models.run_log import Replay
from sidelemma_lean.backend import Hole
from sidelemma_lean.words import counted

_CHEAP_OUTPUT = 1.0
"""Dollars for a million tokens."""
_RETRIES = 3
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30.0
"""The SDKs would wait for as long as a server says, which is why they do not retry."""


class NoReply(Exception):
    """This goal gets no more from the model. The message says why."""


class Journal(Protocol):
    """Replies that an unfinished run has already paid for."""

    def next(self, hole: Hole, role: str, model: str) -> Reply | None: ...

    def add(self, hole: Hole, role: str, model: str, reply: Reply) -> None: ...


def _fatal(route: Route, fault: CallFailed) -> ModelUnusable | None:
    remedy = {
        401: f"Set {route.key_variable} to a valid key",
        403: f"Check that the key in {route.key_variable} may use this model",
        404: f"Check the model's name (`model`) and {route.address_variable}",
    }.get(fault.status or 0)
    if fault.is_out_of_credit:
        remedy = "Add credit to the account or raise its spending limit"
    if remedy is None:
        return None
    text = f"{route.model} cannot be used: {str(fault).rstrip('.: ')}."
    return ModelUnusable(f"{text} {remedy}, or work without a model (--no-model).")


@dataclass(frozen=True)
class CallLimits:
    reply_tokens: int
    context_tokens: int
    """0 if it is not known."""
    effort: str


class Broker:
    def __init__(
        self,
        routes: Mapping[str, Route],
        purse: Purse,
        prices: Mapping[str, Mapping[str, float]],
        limits: CallLimits,
        replay: Replay | None,
        journal: Journal | None = None,
        ask_editor: AskEditor | None = None,
    ) -> None:
        self.is_capped = False
        self._journal, self._ask_editor = journal, ask_editor
        self._routes, self.purse, self._prices = routes, purse, prices
        self._limits, self._replay = limits, replay
        self._models: dict[Route, Model] = {}
        self._connecting = asyncio.Lock()
        self._unusable: ModelUnusable | None = None
        self._warnings: list[str] = []

    def serves(self, role: str) -> bool:
        route = self._routes[role]
        is_open = self._ask_editor is not None if route.is_editors else route.is_open
        return self._replay is not None or is_open

    def is_cheap(self, role: str) -> bool:
        if self._routes[role].is_editors:  # A subscription counts calls.
            return False
        with suppress(ModelUnusable):  # The first call will say so.
            price = price_of(self._routes[role], self._prices)
            return self._replay is None and price.output <= _CHEAP_OUTPUT
        return False

    @property
    def warnings(self) -> list[str]:
        """Of whatever made a model do less than was asked."""
        refused = [
            (r.model, said) for r, m in self._models.items() for said in m.concessions.values()
        ]
        return [
            *dict.fromkeys(self._warnings),
            *(f"{name} {said}" for name, said in refused if said),
        ]

    async def close(self) -> None:
        for model in self._models.values():
            await model.close()

    async def ask(self, task: Task, role: str, request: Request) -> Reply:
        """Raises `NoReply`, or `ModelUnusable` if the whole job should stop."""
        async with aclosing(self.samples(task, role, request, 1)) as replies:
            return await anext(replies)

    async def samples(
        self, task: Task, role: str, request: Request, count: int
    ) -> AsyncGenerator[Reply, None]:
        """As they arrive. Raises `NoReply` only if none does. Closing this cancels the rest."""
        if (share := task.notes.share).is_spent(task.budget.remaining):
            raise NoReply(f"the rule `{share.rule}` has had its share of the time and the caps")
        verb = "replaying" if self._replay else f"asking {self._routes[role].model}"
        attempt = f"{share.rule or role}, attempt {share.attempts + 1}"
        used = self.purse.usage
        spent = (
            counted(used.calls, "call") if self._routes[role].is_editors else f"${used.cost:.2f}"
        )
        task.announce(f"{verb} ({attempt}; {spent} so far)")
        share.attempts += 1
        calls = [asyncio.create_task(self._reply(task, role, request)) for _ in range(count)]
        failures: list[NoReply] = []
        try:
            for arrival in asyncio.as_completed(calls):
                try:
                    async with task.turns.lent():
                        await task.backend.release()
                        reply = await arrival
                except NoReply as error:
                    failures.append(error)
                else:
                    yield reply
        finally:
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)
        if len(failures) == count:
            raise failures[0]

    async def _reply(self, task: Task, role: str, request: Request) -> Reply:
        route = self._routes[role]
        # Earlier turns are in the log already.
        opening = {"system": request.system, "tools": [*map(asdict, request.tools)]}
        facts = opening if len(request.turns) == 1 else {}
        task.log("prompt", role=role, model=route.model, **facts, **asdict(request.turns[-1]))
        task.notes.share.calls += 1
        try:
            async with asyncio.timeout(task.budget.remaining):
                reply = self._replayed(task, role) or await self._bought(task, role, request)
            reply = encodable(reply)
        except TimeoutError:
            limit = f"{task.budget.seconds:g} s (`model_time`)"
            raise NoReply(f"the model has had its {limit}") from None
        except OverBudget as error:
            self.is_capped = True
            raise NoReply(str(error)) from None
        if reply.fatal:  # The reply may be right all the same, so it is still read.
            self._warnings.append(f"{route.model} cannot be used: {reply.fatal}")
            self._unusable = ModelUnusable(f"{self._warnings[-1]}.")
        said = {k: value for k, value in asdict(reply).items() if k not in ("blocks", "fatal")}
        task.log("reply", role=role, model=route.model, **said)
        return reply

    def _replayed(self, task: Task, role: str) -> Reply | None:
        if self._replay is None:
            return None
        hole = task.goal.hole
        if reply := self._replay.next(hole.snapshot.path, hole.declaration, role):
            return reply
        raise NoReply("the run log has no further reply for it")

    async def _bought(self, task: Task, role: str, request: Request) -> Reply:
        route = self._routes[role]
        if self._journal and (reply := self._journal.next(task.goal.hole, role, route.model)):
            return reply
        reply = await self._persist(task, route, request)
        if self._journal:
            self._journal.add(task.goal.hole, role, route.model, reply)
        return reply

    async def _persist(self, task: Task, route: Route, request: Request) -> Reply:
        route.check_environment()
        price = await asyncio.to_thread(price_of, route, self._prices, estimated_tokens(request))
        async with self._connecting:
            if route not in self._models:
                self._models[route] = await asyncio.to_thread(
                    route.connect, self._limits.effort, self._ask_editor
                )
        model, failures = self._models[route], 0
        while True:
            if self._unusable:
                raise self._unusable
            if task.budget.is_spent:
                raise TimeoutError
            conceded = len(model.concessions)
            try:
                return await self._call(task, price, model, request)
            except CallFailed as fault:
                task.log("fault", model=route.model, text=str(fault))
                if fault.may_be_a_refusal and len(model.concessions) == conceded:
                    model.adapt(fault)
                if len(model.concessions) > conceded:
                    continue
                self._unusable = self._unusable or _fatal(route, fault)
                if self._unusable:
                    continue
                if not fault.is_transient or failures == _RETRIES:
                    raise NoReply(f"{route.model} gave no reply: {fault}") from None
                wait = fault.wait or _FIRST_WAIT_SECONDS * 2**failures
                await asyncio.sleep(
                    wait if 0 < wait < _LONGEST_WAIT_SECONDS else _LONGEST_WAIT_SECONDS
                )
                failures += 1

    def _longest_reply(self, prompt: int) -> int:
        longest, context = self._limits.reply_tokens, self._limits.context_tokens
        if context and context <= prompt:
            raise NoReply(f"the prompt does not fit in {context:,} tokens (`context_tokens`)")
        return min(longest, context - prompt) if context else longest

    async def _call(self, task: Task, price: Price, model: Model, request: Request) -> Reply:
        """Thinking is billed and need not be shown, so only the server can count a reply."""
        prompt = estimated_tokens(request)
        charge = self.purse.hold(price, prompt, self._longest_reply(prompt))
        try:
            reply = await model.complete(request, charge.tokens.output)
            if reply.tokens or not price.output:
                charge.settle(reply.tokens or Tokens(prompt, estimated_tokens(reply)))
            return reply
        except CallFailed as fault:
            if not fault.may_be_billed:
                charge.settle(Tokens())
            raise
        except asyncio.CancelledError:
            if not price.output:  # Samples that were not needed must not use up `max_tokens`.
                charge.settle(Tokens(prompt))
            raise
        finally:
            task.notes.share.cost += price.of(charge.tokens)
