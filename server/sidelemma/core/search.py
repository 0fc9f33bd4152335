"""Depth-first search of the graph, and the one signature that every rule has."""

import asyncio
import math
import secrets
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import KW_ONLY, dataclass, field, replace

from sidelemma.core.budget import Budget
from sidelemma.core.events import LemmaProved, Listener, Logged, Trying
from sidelemma.core.graph import Graph, Lemma, Node, Reduction
from sidelemma.core.purse import Share
from sidelemma.core.turns import Turns
from sidelemma_lean.backend import (
    Backend,
    Closed,
    Counterexample,
    Goal,
    Hole,
    Limits,
    Partial,
    Policy,
)
from sidelemma_lean.certify import Refutation
from sidelemma_lean.fills.draft import is_definition
from sidelemma_lean.running.tasks import task_group

_PATIENT = Limits(seconds=2.0, heartbeats=30_000)


async def _nothing() -> None:
    pass


@dataclass
class Notes:
    """What the rules have learnt of one goal so far. It is all of a task that changes."""

    outright: bool = False
    """A conditional proof is known, so only one that rests on no sorry is of use."""
    banned: tuple[str, ...] = ()
    """Tactics that crashed Lean during a search."""
    partial: Partial | None = None
    refutation: Refutation | None = None
    likely_false: Counterexample | None = None
    """Evaluation finds it, but Lean could not confirm it."""
    setback: str | None = None
    """Why a model gave up."""
    share: Share = field(default_factory=Share)
    """Of the rule whose turn it is."""


@dataclass(frozen=True)
class Task:
    """A goal to prove: one of a hole's, or that of a lemma that is to stand above the hole."""

    backend: Backend
    goal: Goal
    policy: Policy
    budget: Budget
    emit: Listener
    _: KW_ONLY
    tactics: tuple[str, ...] = ()
    """The project's own, to try beside Lean's."""
    reserved: tuple[str, ...] = ()
    """Names that no new lemma may take."""
    is_traced: bool = False
    """Someone reads the search's trace, so it names its goals."""
    was_automated: bool = False
    guidance: str = ""
    """Informal reasoning for a model to follow."""
    path: tuple[Lemma, ...] = ()
    """From a lemma of the first hole down to this one."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    graph: Graph = field(default_factory=Graph)
    turns: Turns = field(default_factory=Turns)
    on_progress: Callable[[], Awaitable[None]] = _nothing
    """Called when the graph has gained a sketch or a proof."""
    notes: Notes = field(default_factory=Notes)

    def on(self, hole: Hole, seconds: float, overtime: float = math.inf) -> list["Task"]:
        """A fresh task for each goal of a hole. They share the time."""
        budget = Budget(seconds, overtime=overtime)
        return [
            Task(
                self.backend,
                Goal(hole, index),
                self.policy,
                budget,
                self.emit,
                tactics=self.tactics,
                reserved=self.taken,
                is_traced=self.is_traced,
            )
            for index in range(hole.goals)
        ]

    def below(self, lemma: Lemma) -> "Task":
        """For a lemma of this task's graph, under the same budget."""
        return replace(
            self,
            goal=Goal(lemma.hole) if lemma.hole else self.goal,
            reserved=self.taken,
            guidance=lemma.guidance,
            path=(*self.path, lemma),
            id=secrets.token_hex(8),
            notes=Notes(),
        )

    def branch(self) -> "Task":
        """The same, with notes of its own from here on."""
        return replace(self, notes=replace(self.notes))

    @property
    def lemma(self) -> Node:
        return self.path[-1] if self.path else None

    @property
    def taken(self) -> tuple[str, ...]:
        names = (lemma.name.rpartition(".")[2] for lemma in self.graph.lemmas)
        return tuple(dict.fromkeys([*self.reserved, *names]))

    @property
    def account(self) -> str:
        """Of a failure, for whoever needed this goal."""
        said, partial = self.notes.setback or "no proof was found", self.notes.partial
        if partial and partial.goals:
            return f"{said}\nIt got stuck at:\n{partial.goals[0]}"
        return said

    def policy_for(self, lemmas: Sequence[str], is_blueprint: bool = False) -> Policy:
        """New definitions pass the gate as those of a blueprint do."""
        is_wider = is_blueprint or any(map(is_definition, lemmas))
        return replace(self.policy, is_blueprint=True) if is_wider else self.policy

    def announce(self, activity: str) -> None:
        self.emit(Trying(self.goal.hole.snapshot.path, activity))

    def log(self, kind: str, **facts: object) -> None:
        hole = self.goal.hole
        self.emit(Logged(hole.snapshot.path, kind, {"declaration": hole.declaration, **facts}))

    async def closes(self, script: str, limits: Limits = _PATIENT) -> bool:
        if self.budget.is_spent:
            return False
        limits = Limits(
            min(limits.seconds, self.budget.remaining), limits.heartbeats, self.budget.leeway
        )
        return await self.backend.attempt(self.goal, script, self.policy, limits) == Closed()


Rule = Callable[[Task], AsyncGenerator[Reduction, None]]


async def search(task: Task, rules: Sequence[Rule]) -> AsyncGenerator[Reduction, None]:
    """Reductions of the task whose lemmas are all proved, for as long as the caller wants more."""
    for rule in rules:
        if task.budget.is_spent or task.notes.refutation:
            return
        async with aclosing(rule(task)) as reductions:
            async for reduction in reductions:
                if not task.graph.add(task.lemma, reduction):
                    continue
                if reduction.offered:
                    await task.on_progress()
                if await _prove_all(task, reduction.lemmas, rules):
                    yield reduction


async def _prove_all(parent: Task, lemmas: Sequence[Lemma], rules: Sequence[Rule]) -> bool:
    """A failure does not stop the others: what they prove is there for the next reduction."""
    graph, turns = parent.graph, parent.turns
    room = asyncio.Semaphore(turns.width)

    async def in_turn(lemma: Lemma) -> None:
        async with room, turns.claims[lemma.name], turns.taken():
            if not graph.is_proved(lemma) and lemma not in graph.failed:
                await _prove(parent.below(lemma), lemma, rules)
                await parent.backend.release()  # The others may all be waiting for a model.

    if not any(lemma in graph.failed for lemma in lemmas):
        async with turns.lent(), task_group() as group:
            for lemma in (lemma for lemma in lemmas if not graph.is_proved(lemma)):
                group.create_task(in_turn(lemma))
    return all(map(graph.is_proved, lemmas))


async def _prove(task: Task, lemma: Lemma, rules: Sequence[Rule]) -> None:
    graph = task.graph
    if lemma.hole:
        async with aclosing(search(task, rules)) as proofs:
            proof = await anext(proofs, None)
    else:
        (written,) = graph.reductions_of(lemma)
        proof = written if await _prove_all(task, written.lemmas, rules) else None
    if proof:
        graph.settle(lemma, proof)
        task.emit(LemmaProved(task.goal.hole.snapshot.path, lemma.name))
        await task.on_progress()
    else:
        graph.failed[lemma] = task.account
