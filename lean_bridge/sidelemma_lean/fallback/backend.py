"""The requests of a `Backend` that can be answered through a few others, or not at all."""

import asyncio
import math
import time
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sidelemma_lean import backend
from sidelemma_lean.backend import Fill, Goal, Hole, Limits, Policy, Rejection, assistance
from sidelemma_lean.backend.changes import CompiledCommand, Error
from sidelemma_lean.backend.resident import Resident
from sidelemma_lean.cache import digest
from sidelemma_lean.errors import LeanStopped, SidelemmaError
from sidelemma_lean.fallback import gate, idioms, reading
from sidelemma_lean.ladder import single_tactics
from sidelemma_lean.source.text import Snapshot, Span

ONE_SCRIPT = Limits(seconds=3.0)
_TEST = backend.Trials(count=60_000, ms=500)

_NO_SHORTENING = (
    "proofs cannot be shortened with this toolchain. `sidelemma doctor` says what the worker lacks."
)


class Fallback(Resident):
    _search: tuple[str, Iterator[str | backend.Trials]] = ("", iter(()))
    """What is left of the latest search."""

    @abstractmethod
    async def describe(self, goal: Goal, tactics: Sequence[str] = ()) -> backend.Description: ...

    @abstractmethod
    async def attempt(
        self, goal: Goal, tactic: str, policy: Policy, limits: Limits, explain: bool = False
    ) -> backend.Attempt: ...

    @abstractmethod
    async def elaborate(
        self, snapshot: Snapshot, save_to: Path | None = None
    ) -> list[backend.Message]: ...

    @staticmethod
    def _definitions(goal: Goal, seen: backend.Description) -> list[str]:
        return idioms.definitions_for(seen.text, goal.hole.snapshot.until(goal.hole.command.start))

    async def _steps(
        self, goal: Goal, exploration: backend.Exploration
    ) -> Iterator[str | backend.Trials]:
        """The ladder of single tactics, a test, and then scripts of one line."""
        seen = await self.describe(goal, [*single_tactics(), *exploration.tactics])
        steps: list[str | backend.Trials] = [*seen.tactics]
        if exploration.is_tested:
            steps.append(_TEST)
        if not exploration.is_quick:
            steps += idioms.scripts(seen.text, self._definitions(goal, seen), exploration.tactics)
        return iter(dict.fromkeys(steps))

    async def explore(
        self,
        goal: Goal,
        exploration: backend.Exploration,
        seconds: float,
        at_most: float,
        leeway: float = math.inf,
    ) -> backend.Explored:
        deadline, end = time.monotonic() + seconds, time.monotonic() + leeway
        if exploration.token != self._search[0]:
            self._search = exploration.token, await self._steps(goal, exploration)
        for step in self._search[1]:
            if isinstance(step, backend.Trials):
                return backend.Explored("wantsTest", test=step)
            limits = replace(ONE_SCRIPT, leeway=end - time.monotonic())
            if await self.attempt(goal, step, exploration.policy, limits) == backend.Closed():
                return backend.Explored("solved", (backend.FoundProof(step, ()),))
            if time.monotonic() > deadline:
                return backend.Explored("outOfTime")
        return backend.Explored("exhausted")

    async def messages(self, snapshot: Snapshot, within: Span) -> list[backend.Message]:
        errors = await self.elaborate(snapshot)
        return [e for e in errors if within.start <= snapshot.offset(e.position) <= within.stop]

    async def compile(self, snapshot: Snapshot, save_to: Path | None) -> list[CompiledCommand]:
        """Only the errors are known."""
        if save_to:
            raise SidelemmaError("a module cannot be saved with this toolchain")
        errors = [Error(one.position, one.text) for one in await self.elaborate(snapshot)]
        return reading.with_errors(snapshot, errors)

    async def contents(self, snapshot: Snapshot, other: Snapshot) -> assistance.Contents:
        raise SidelemmaError("another file cannot be parsed with this toolchain")

    async def examine(self, fill: Fill, policy: Policy, seconds: float) -> list[assistance.Problem]:
        hole = fill.hole
        if reason := gate.refusal(fill, policy, allow_holes=True):
            return [assistance.Problem(fill.edit.span.start + len(fill.lemmas), reason)]
        text = fill.result.until(hole.command.stop + sum(edit.growth for edit in fill.edits))
        try:
            errors = await asyncio.wait_for(self.elaborate(text), seconds)
        except TimeoutError:
            await self.stop()
            raise LeanStopped(f"Lean gave no answer in {seconds:.3g} s") from None
        placed = ((text.offset(error.position), error.text) for error in errors)
        return [reading.problem(Span(at, at), s) for at, s in placed if at >= hole.command.start]

    async def setting(self, goal: Goal, tactics: Sequence[str] = ()) -> assistance.Setting:
        above = reading.above(goal.hole, self._definitions(goal, await self.describe(goal)))
        return assistance.Setting(self.project.toolchain.number, tuple(above), (), ())

    async def fingerprints(self, goal: Goal, names: Sequence[str] = ()) -> backend.Fingerprints:
        return backend.Fingerprints(digest((await self.describe(goal)).text), None, {})

    async def outline(self, hole: Hole, text: str) -> list[assistance.Outlined]:
        return [*reading.outline(text)]

    # Finding nothing is an honest answer to the rest.

    async def search_library(self, goal: Goal, limits: Limits) -> list[str]:
        return []

    async def relevant(self, goal: Goal, count: int) -> list[str]:
        return []

    async def lookup(
        self, scope: backend.NameScope, query: str, by_type: bool, count: int
    ) -> list[str]:
        return []

    async def show(self, scope: backend.NameScope, name: str) -> list[str]:
        raise SidelemmaError("declarations cannot be looked up with this toolchain")

    async def goals_at(self, snapshot: Snapshot, offset: int) -> list[str]:
        return []

    async def furthest(
        self, goal: Goal, exploration: backend.Exploration, leeway: float = math.inf
    ) -> backend.Partial | None:
        return None

    async def diagnose(
        self, goal: Goal, exploration: backend.Exploration, leeway: float = math.inf
    ) -> backend.Diagnosis | None:
        return None

    async def planned(
        self, goal: Goal, exploration: backend.Exploration, seconds: float
    ) -> backend.FoundProof | None:
        return None

    async def lifted(
        self, goal: Goal, exploration: backend.Exploration, stem: str
    ) -> backend.FoundProof | None:
        return None

    async def suggestions(
        self, goal: Goal, exploration: backend.Exploration, rules: Sequence[str], count: int
    ) -> list[backend.Suggestion]:
        return []

    async def load_premises(self, snapshot: Snapshot) -> None:
        return None

    async def find_counterexample(
        self, goal: Goal, seconds: float, trials: int, leeway: float = math.inf
    ) -> backend.Counterexample | None:
        return None

    async def audit_negation(
        self, goal: Goal, scope: backend.Scope, script: str, policy: Policy
    ) -> backend.Negation | Rejection:
        return Rejection("counterexamples cannot be checked with this toolchain")

    async def is_vacuous(self, goal: Goal) -> bool:
        return False

    async def rescue(self, goal: Goal, scope: backend.Scope) -> str | None:
        return None

    async def tree(self, snapshot: Snapshot, offset: int) -> list[backend.SyntaxNode]:
        return []

    async def parse(
        self, snapshot: Snapshot, offset: int, tactics: Snapshot
    ) -> list[backend.SyntaxNode]:
        return []

    async def near_names(
        self, snapshot: Snapshot, offset: int, name: str, is_known: bool = False
    ) -> list[str]:
        return []

    async def fitting(self, goal: Goal, user: assistance.LemmaUser) -> list[str]:
        return []

    async def backward_options(self, snapshot: Snapshot, offset: int) -> list[str]:
        return []

    async def unfolded(self, snapshot: Snapshot, offset: int) -> list[str]:
        return []

    async def declaring(
        self, snapshot: Snapshot, name: str, policy: Policy
    ) -> list[assistance.Original]:
        raise SidelemmaError("declarations cannot be replaced with this toolchain")

    async def theorems(
        self, snapshot: Snapshot, within: Span, policy: Policy
    ) -> list[assistance.Original]:
        raise SidelemmaError(_NO_SHORTENING)

    async def anatomy(self, theorem: assistance.Original) -> backend.Anatomy | None:
        raise SidelemmaError(_NO_SHORTENING)

    async def blocks(self, command: assistance.Original) -> list[list[backend.Tactic]]:
        return []

    async def instead(
        self, snapshot: Snapshot, step: backend.Tactic, text: str, limits: Limits
    ) -> list[backend.Trial]:
        raise SidelemmaError(_NO_SHORTENING)
