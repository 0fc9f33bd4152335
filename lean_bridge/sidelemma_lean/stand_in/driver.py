"""The `Backend` over `lean --server`."""

import asyncio
import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic

from sidelemma_lean import backend
from sidelemma_lean.backend import (
    Fill,
    Goal,
    Hole,
    Limits,
    NameScope,
    Place,
    Policy,
    Rejection,
    assistance,
)
from sidelemma_lean.backend.declarations import Declaration, Vertex
from sidelemma_lean.errors import LeanStopped, SidelemmaError
from sidelemma_lean.fallback import gate, idioms, reading
from sidelemma_lean.fallback.backend import ONE_SCRIPT, Fallback
from sidelemma_lean.fills.draft import Draft
from sidelemma_lean.lake.project import Project
from sidelemma_lean.source.commands import command_at
from sidelemma_lean.source.lexer import NAME
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_lean.stand_in import audit, completion, deciding, refuting, views
from sidelemma_lean.stand_in.probes import Seen, Trial, see_holes
from sidelemma_lean.stand_in.server import Diagnostic, LeanServer

_GRACE_SECONDS = 2.0
"""A candidate runs with its whole declaration, which its limit does not allow for."""
_SUGGESTION = re.compile(r"Try this:\s*(?:\[apply\] )?(exact .*)", re.DOTALL)


def _texts_ending_in(scope: NameScope) -> list[Snapshot]:
    if isinstance(scope, Goal):
        return [scope.hole.snapshot.until(scope.hole.command.start)]
    if isinstance(scope, Place):
        return [scope.snapshot.until(command_at(scope.snapshot.text, scope.offset).span.stop)]
    first = [Place(scope, hole.start) for hole in scope.possible_holes[:1]]
    return [*(text for place in first for text in _texts_ending_in(place)), scope]


class ServerBackend(LeanServer, Fallback):
    def __init__(self, project: Project, load_seconds: float) -> None:
        super().__init__(project, load_seconds)
        self._seen: dict[Hole, Seen] = {}
        self._tested: dict[Hole, backend.Counterexample | None] = {}

    async def holes(self, snapshot: Snapshot, within: Span | None = None) -> list[Hole]:
        within = within or Span(0, len(snapshot.text))
        self._seen = {seen.hole: seen for seen in await see_holes(self, snapshot, within)}
        self._tested = {}
        return [hole for hole in self._seen if hole.span.touches(within)]

    async def _see(self, hole: Hole) -> Seen:
        if hole not in self._seen:
            await self.holes(hole.snapshot, hole.span)
        if hole not in self._seen:
            raise SidelemmaError("Lean no longer sees this hole")
        return self._seen[hole]

    async def _run(self, goal: Goal, tactic: str, seconds: float) -> tuple[Trial, list[Diagnostic]]:
        """After a timeout the server is kept, with the file loaded, if it lets go of the text."""
        trial = Trial.of(Draft.of(goal.hole, tactic).fill)
        above = trial.snapshot.until(trial.declaration)
        if not self.has_read(above):
            await self.load(above)
        try:
            return trial, await self.try_text(trial.snapshot, seconds + _GRACE_SECONDS)
        except LeanStopped:
            if self.pid:
                await self.stop_if_stuck(above)
            raise

    async def attempt(
        self, goal: Goal, tactic: str, policy: Policy, limits: Limits, explain: bool = False
    ) -> backend.Attempt:
        for objection in gate.objections(tactic, policy):
            return backend.Failed(objection)
        seen = await self._see(goal.hole)
        try:
            trial, reports = await self._run(goal, tactic, limits.seconds)
        except LeanStopped as error:
            return backend.Failed(str(error))
        errors = [error.message.text for error in trial.errors(reports)]
        if len(errors) <= seen.errors and trial.closed(reports) >= len(seen.goals):
            return backend.Closed()
        if len(errors) == 1 and errors[0].startswith("unsolved goals\n"):
            return backend.GoalsLeft(tuple(errors[0].partition("\n")[2].split("\n\n")))
        return backend.Failed(errors[0] if errors else "the tactic fails")

    async def describe(self, goal: Goal, tactics: Sequence[str] = ()) -> backend.Description:
        text = "\n\n".join((await self._see(goal.hole)).goals)
        # Inside a quotation a tactic is parsed, and not run.
        plain = [t for t in tactics if not gate.objections(t, Policy(allow_native=True))]
        asked = [f"#check (`(tactic| ({tactic})) : _root_.Lean.MacroM _)" for tactic in plain]
        answers = await self.answers(goal.hole.snapshot.until(goal.hole.command.start), asked)
        known = tuple(tactic for tactic, answer in zip(plain, answers, strict=True) if answer)
        return backend.Description(text, None, known)

    async def search_library(self, goal: Goal, limits: Limits) -> list[str]:
        with contextlib.suppress(LeanStopped):
            trial, reports = await self._run(goal, "exact?", limits.seconds)
            said = (
                _SUGGESTION.match(r.message.text) for r in reports if r.span.start > trial.start
            )
            return [" ".join(found[1].split()) for found in said if found]
        return []

    async def find_counterexample(
        self, goal: Goal, seconds: float, trials: int, leeway: float = math.inf
    ) -> backend.Counterexample | None:
        seen = await self._see(goal.hole)
        if goal.hole not in self._tested:
            self._tested[goal.hole] = None
            with contextlib.suppress(TimeoutError, LeanStopped):
                async with asyncio.timeout(seconds + ONE_SCRIPT.seconds):
                    self._tested[goal.hole] = await refuting.find_counterexample(self, seen)
        return self._tested[goal.hole]

    async def audit_negation(
        self, goal: Goal, scope: backend.Scope, script: str, policy: Policy
    ) -> backend.Negation | Rejection:
        seen = await self._see(goal.hole)
        if scope != "statement" or not refuting.is_whole_proof(seen):
            return Rejection(f"it is about a step, {gate.WHY}")
        return await refuting.audit_negation(self, seen, script, policy)

    async def decide(
        self, goal: Goal, propositions: Sequence[str], policy: Policy
    ) -> list[backend.Evaluated | Rejection]:
        return await deciding.decide(self, goal.hole, propositions, policy)

    async def is_vacuous(self, goal: Goal) -> bool:
        seen = await self._see(goal.hole)
        if not refuting.is_whole_proof(seen) or seen.goals[0].endswith("⊢ False"):
            return False
        if not any(one.is_hypothesis for one in idioms.locals_of(seen.goals[0])):
            return False
        script = "exfalso\nsolve | contradiction | omega | simp_all"
        if await self.attempt(goal, script, Policy(), ONE_SCRIPT) != backend.Closed():
            return False
        found = await self.audit(Draft.of(goal.hole, script).fill, Policy())
        return isinstance(found, backend.Evidence)

    async def audit(self, fill: Fill, policy: Policy) -> backend.Evidence | Rejection:
        return await audit.audit_fill(self, await self._see(fill.hole), fill, policy)

    async def audit_repair(
        self,
        fault: assistance.Original,
        repaired: Snapshot,
        policy: Policy,
        successors: Sequence[str] = (),
    ) -> backend.Mended | Rejection:
        """It may rest on no sorry at all, so `successors` make no difference."""
        return await audit.audit_repair(self, fault, repaired, policy)

    async def elaborate(
        self, snapshot: Snapshot, save_to: Path | None = None
    ) -> list[backend.Message]:
        """What is saved is the text itself."""
        if save_to:
            save_to.write_bytes(snapshot.text.encode())
        return [report.message for report in await self.load(snapshot) if report.is_error]

    async def judge(self, original: Snapshot, candidate: Path) -> backend.Judgement | Rejection:
        text = candidate.read_bytes().decode()
        return await completion.judge(self, original, replace(original, text=text))

    async def inspect(self, snapshot: Snapshot, within: Span) -> list[Declaration]:
        return await views.inspect(self, snapshot, within)

    async def dependencies(
        self, snapshot: Snapshot, root: str | int, own: Sequence[str]
    ) -> list[Vertex]:
        return await views.dependencies(self, snapshot, root, own)

    async def messages(self, snapshot: Snapshot, within: Span) -> list[backend.Message]:
        return [r.message for r in await self.load(snapshot) if r.span.touches(within)]

    async def faults(
        self, snapshot: Snapshot, within: Span, policy: Policy, or_deprecations: bool = False
    ) -> list[assistance.Fault]:
        if not snapshot.text.strip():
            return []
        text, start = snapshot.until(command_at(snapshot.text, within.stop).span.stop), monotonic()
        said = [
            (r.is_error, reading.problem(r.span, r.message.text)) for r in await self.load(text)
        ]
        errors = [one for is_error, one in said if is_error]
        warned = [one for is_error, one in said if not is_error and " deprecated" in one.text]
        found = reading.faults(snapshot, within, errors, warned if or_deprecations else [], policy)
        return [replace(fault, seconds=monotonic() - start) for fault in found]

    async def show(self, scope: NameScope, name: str) -> list[str]:
        asked = [f"#print {name}"] if NAME.fullmatch(name) else []
        for text in _texts_ending_in(scope):
            if found := [*filter(None, await self.answers(text, asked))]:
                return found
        raise SidelemmaError(f"unknown constant `{name}`")

    async def goals_at(self, snapshot: Snapshot, offset: int) -> list[str]:
        found = await self.about(snapshot, offset, "$/lean/plainGoal")
        return list(found["goals"]) if found else []

    async def finished_proofs(self, snapshot: Snapshot, keywords: Sequence[str]) -> list[Span]:
        return reading.finished_proofs(snapshot.text, keywords)
