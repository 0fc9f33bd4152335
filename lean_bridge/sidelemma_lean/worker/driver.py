"""The `Backend` over a worker process: each method is one request."""

import asyncio
import functools
import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from sidelemma_lean import backend
from sidelemma_lean.backend import Fill, Goal, Hole, Limits, Policy, Rejection, assistance
from sidelemma_lean.backend.changes import CompiledCommand
from sidelemma_lean.backend.declarations import Declaration, Vertex
from sidelemma_lean.cache import premise_folder
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.fallback.backend import Fallback
from sidelemma_lean.fills.layout import theorem_text
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_lean.worker import inspection, records, wire
from sidelemma_lean.worker.host import Host
from sidelemma_lean.worker_sources import PRICES

_TIDY_SECONDS = 4.0
_SUGGESTING_MS = 3000
_DIAGNOSING_MS = 400
_WRITING_SECONDS = 0.5
_NEGATION_SECONDS = 6.0
"""For proving what evaluation found, beyond the time for finding it."""
_EVALUATION = Limits(seconds=10)
_LOOKUP = Limits(seconds=30, heartbeats=0)


_Method = TypeVar("_Method", bound=Callable[..., Awaitable[Any]])


def _in_part(*parts: str) -> Callable[[_Method], _Method]:
    """A worker that has none of these parts answers as `Fallback` does."""

    def decorate(method: _Method) -> _Method:
        @functools.wraps(method)
        async def either(self: "Worker", *arguments: Any, **named: Any) -> Any:
            is_missing = all(part in self.missing for part in parts)
            chosen = getattr(Fallback, method.__name__) if is_missing else method
            return await chosen(self, *arguments, **named)

        return cast(_Method, either)

    return decorate


class Worker(Host, Fallback):
    async def inspect(self, snapshot: Snapshot, within: Span) -> list[Declaration]:
        found = await self._load(snapshot, "inspect", **wire.ends(snapshot, within))
        return inspection.declarations(self.project, snapshot, found)

    async def inspect_built(
        self, snapshot: Snapshot, module: str, importer: Setup
    ) -> list[Declaration]:
        """Only for a worker that has adopted no imports, and it keeps none."""
        message = {"op": "inspectBuilt", "modules": [module], "setup": importer.lake}
        found = await (await self._connected()).request(message, self.load_seconds)
        return inspection.declarations(self.project, snapshot, found)

    async def dependencies(
        self, snapshot: Snapshot, root: str | int, own: Sequence[str]
    ) -> list[Vertex]:
        start: wire.Json
        if isinstance(root, str):
            start = {"name": root, "likely": inspection.likely_beneath(snapshot.text, root)}
        else:
            start = {"at": wire.place(snapshot, root)}
        return wire.read_all(Vertex, await self._load(snapshot, "dependencies", own=own, **start))

    async def built_dependencies(
        self, module: str, importer: Setup, roots: Sequence[str], own: Sequence[str]
    ) -> list[Vertex]:
        """Like `inspect_built`, for a worker with no imports."""
        what = {"modules": [module], "setup": importer.lake, "roots": roots, "own": own}
        return await self._vertices({"op": "builtDependencies", **what})

    async def project_dependencies(
        self,
        modules: Sequence[str],
        setup: Mapping[str, object],
        names: Sequence[str],
        own: Sequence[str],
    ) -> list[Vertex]:
        """Of all that is written in the `own` modules beneath these, and of `names`."""
        what = {"modules": modules, "setup": setup, "names": names, "own": own}
        return await self._vertices({"op": "projectDependencies", **what})

    async def _vertices(self, message: wire.Json) -> list[Vertex]:
        found = await (await self._connected()).request(message, self.load_seconds)
        return wire.read_all(Vertex, found)

    async def finished_proofs(self, snapshot: Snapshot, keywords: Sequence[str]) -> list[Span]:
        found = await self._load(snapshot, "proofs", keywords=keywords)
        return wire.read_all(Span, found, snapshot)

    async def describe(self, goal: Goal, tactics: Sequence[str] = ()) -> backend.Description:
        limits = Limits(self.load_seconds)
        reply = await self._on_goal(goal, "describe", limits, tactics=tactics, explain=True)
        if "failed" in reply:
            raise SidelemmaError(f"Lean cannot show the goal: {reply['failed']}")
        return wire.read(backend.Description, reply["value"])

    async def attempt(
        self, goal: Goal, tactic: str, policy: Policy, limits: Limits, explain: bool = False
    ) -> backend.Attempt:
        reply = await self._on_goal(
            goal, "try", limits, tactic=tactic, policy=wire.written(policy), explain=explain
        )
        if "failed" in reply:
            return backend.Failed(reply["failed"])
        return backend.GoalsLeft(tuple(reply["value"])) if reply["value"] else backend.Closed()

    @_in_part("library")
    async def search_library(self, goal: Goal, limits: Limits) -> list[str]:
        return list((await self._on_goal(goal, "library", limits)).get("value", []))

    @_in_part("search")
    async def explore(
        self,
        goal: Goal,
        exploration: backend.Exploration,
        seconds: float,
        at_most: float,
        leeway: float = math.inf,
    ) -> backend.Explored:
        limits = Limits(at_most + _TIDY_SECONDS + 1, heartbeats=0, leeway=leeway)
        telling = asyncio.create_task((await self._connected()).tell_of_spare_core())
        try:
            reply = await self._on_goal(
                goal,
                "search",
                limits,
                **_search_arguments(exploration),
                ms=round(seconds * 1000),
                totalMs=round(at_most * 1000),
                tidyMs=round(_TIDY_SECONDS * 1000),
                finishMs=_finish_ms(limits),
            )
        finally:
            telling.cancel()
        if "value" not in reply:
            return backend.Explored("crashed", culprit=reply.get("during") or "")
        if folder := records.folder():
            records.keep(folder, exploration.token, reply["value"].pop("records"))
        return wire.read(backend.Explored, reply["value"])

    async def _progress(
        self, goal: Goal, op: str, exploration: backend.Exploration, limits: Limits, **more: Any
    ) -> Any:
        arguments = _search_arguments(exploration) | {"totalMs": _finish_ms(limits)} | more
        return (await self._on_goal(goal, op, limits, **arguments)).get("value")

    @_in_part("search")
    async def furthest(
        self, goal: Goal, exploration: backend.Exploration, leeway: float = math.inf
    ) -> backend.Partial | None:
        limits = replace(_LOOKUP, leeway=leeway)
        if not (
            self.pid and (found := await self._progress(goal, "progress", exploration, limits))
        ):
            return None
        proof = wire.read(backend.FoundProof, found["proof"])
        lemmas = tuple(map(theorem_text, proof.lemmas))
        return backend.Partial(proof.script, tuple(found["goals"]), lemmas)

    @_in_part("search")
    async def diagnose(
        self, goal: Goal, exploration: backend.Exploration, leeway: float = math.inf
    ) -> backend.Diagnosis | None:
        if not self.pid:
            return None
        limits = replace(_LOOKUP, leeway=leeway)
        arguments = _search_arguments(exploration) | {"totalMs": _DIAGNOSING_MS}
        reply = await self._on_goal(goal, "diagnosis", limits, **arguments)
        return wire.read(backend.Diagnosis, reply["value"]) if "value" in reply else None

    @_in_part("search")
    async def planned(
        self, goal: Goal, exploration: backend.Exploration, seconds: float
    ) -> backend.FoundProof | None:
        limits = replace(_LOOKUP, seconds=_LOOKUP.seconds + seconds)
        found = await self._progress(goal, "plan", exploration, limits, ms=round(seconds * 1000))
        return wire.read(backend.FoundProof, found) if found else None

    @_in_part("search")
    async def lifted(
        self, goal: Goal, exploration: backend.Exploration, stem: str
    ) -> backend.FoundProof | None:
        found = await self._progress(goal, "lift", exploration, _LOOKUP, stem=stem)
        return wire.read(backend.FoundProof, found) if found else None

    @_in_part("search")
    async def suggestions(
        self, goal: Goal, exploration: backend.Exploration, rules: Sequence[str], count: int
    ) -> list[backend.Suggestion]:
        arguments = _search_arguments(exploration) | {"totalMs": _SUGGESTING_MS}
        reply = await self._on_goal(
            goal, "suggestions", _LOOKUP, rules=rules, count=count, **arguments
        )
        return wire.read_all(backend.Suggestion, reply.get("value", []))

    @_in_part("search")
    async def fingerprints(self, goal: Goal, names: Sequence[str] = ()) -> backend.Fingerprints:
        reply = await self._on_goal(goal, "fingerprints", _LOOKUP, explain=True, names=names)
        of_goal, of_statement, *others = _value(reply)
        named = {name: mark for name, mark in zip(names, others, strict=True) if mark}
        return backend.Fingerprints(of_goal, of_statement, named)

    @_in_part("search", "lookup")
    async def load_premises(self, snapshot: Snapshot) -> None:
        await self._load(snapshot, "index", folder=str(premise_folder(self._program)))

    async def premises(self, goal: Goal, count: int) -> list[dict[str, Any]]:
        """The theorems that its proof is likeliest to use, the best first, with their evidence."""
        await self.load_premises(goal.hole.snapshot)
        return list(_value(await self._on_goal(goal, "premises", _LOOKUP, count=count)))

    @_in_part("refutation")
    async def find_counterexample(
        self, goal: Goal, seconds: float, trials: int, leeway: float = math.inf
    ) -> backend.Counterexample | None:
        limits = Limits(seconds + _NEGATION_SECONDS, heartbeats=0, leeway=leeway)
        ms = round(seconds * 1000)
        reply = await self._on_goal(goal, "counterexample", limits, ms=ms, trials=trials)
        return wire.read(backend.Counterexample, reply["value"]) if reply.get("value") else None

    @_in_part("refutation")
    async def audit_negation(
        self, goal: Goal, scope: backend.Scope, script: str, policy: Policy
    ) -> backend.Negation | Rejection:
        reply = await self._on_goal(
            goal,
            "refutation",
            Limits(self.load_seconds, heartbeats=200_000),
            scope=scope,
            script=script,
            policy=wire.written(policy),
            explain=True,
        )
        if "failed" in reply:
            return Rejection(reply["failed"])
        return wire.read(backend.Negation, reply["value"])

    async def decide(
        self, goal: Goal, propositions: Sequence[str], policy: Policy
    ) -> list[backend.Evaluated | Rejection]:
        reply = await self._on_goal(
            goal,
            "decide",
            Limits(self.load_seconds, heartbeats=0),
            propositions=propositions,
            each=wire.limits(_EVALUATION),
            policy=wire.written(policy),
            explain=True,
        )
        return [
            wire.read(backend.Evaluated, one["value"])
            if "value" in one
            else Rejection(one.get("failed", "out of time"))
            for one in _value(reply)
        ]

    @_in_part("refutation")
    async def is_vacuous(self, goal: Goal) -> bool:
        reply = await self._on_goal(goal, "vacuous", Limits(_NEGATION_SECONDS))
        return bool(reply.get("value"))

    async def audit(self, fill: Fill, policy: Policy) -> backend.Evidence | Rejection:
        reply = await self._at(fill.hole, "audit", self.load_seconds, **wire.fill(fill, policy))
        if "rejected" in reply:
            return Rejection(reply["rejected"], reply["misfit"])
        evidence = wire.read(backend.Evidence, reply["evidence"])
        return replace(evidence, reach=replace(evidence.reach, is_rest_checked=True))

    async def elaborate(
        self, snapshot: Snapshot, save_to: Path | None = None
    ) -> list[backend.Message]:
        errors = await self._load(snapshot, "elaborate", saveTo=str(save_to) if save_to else None)
        return wire.read_all(backend.Message, errors)

    @_in_part("guard")
    async def compile(self, snapshot: Snapshot, save_to: Path | None) -> list[CompiledCommand]:
        if save_to and self._files - {snapshot.path}:
            # Lean reuses what it has derived for an import, under the other file's private names.
            await self.stop()
        found = await self._load(snapshot, "compile", saveTo=str(save_to) if save_to else None)
        return wire.read_all(CompiledCommand, found, snapshot)

    @_in_part("explanation")
    async def contents(self, snapshot: Snapshot, other: Snapshot) -> assistance.Contents:
        found = await self._load(snapshot, "contents", text=other.text)
        return wire.read(assistance.Contents, found)

    async def judge(self, original: Snapshot, candidate: Path) -> backend.Judgement | Rejection:
        reply = await self._load(original, "judge", candidate=str(candidate))
        if "rejected" in reply:
            return Rejection(reply["rejected"])
        return wire.read(backend.Judgement, reply["judgement"])

    @_in_part("drafts")
    async def outline(self, hole: Hole, text: str) -> list[assistance.Outlined]:
        found = await self._at(hole, "outline", self.load_seconds, text=text)
        return [wire.outlined(Snapshot(hole.snapshot.path, text), data) for data in found]

    @_in_part("drafts")
    async def examine(self, fill: Fill, policy: Policy, seconds: float) -> list[assistance.Problem]:
        found = await self._at(fill.hole, "draft", seconds, **wire.fill(fill, policy))
        return wire.read_all(assistance.Problem, found, fill.result)

    @_in_part("lookup")
    async def setting(self, goal: Goal, tactics: Sequence[str] = ()) -> assistance.Setting:
        reply = await self._on_goal(goal, "setting", _LOOKUP, explain=True, tactics=tactics)
        return wire.read(assistance.Setting, _value(reply), goal.hole.snapshot)

    async def _in_scope(self, scope: backend.NameScope, op: str, **arguments: Any) -> list[str]:
        if isinstance(scope, Goal):
            return list(_value(await self._on_goal(scope, op, _LOOKUP, explain=True, **arguments)))
        if isinstance(scope, backend.Place):
            arguments["at"] = wire.place(scope.snapshot, scope.offset)
            scope = scope.snapshot
        return list(_value(await self._load(scope, op, limits=wire.limits(_LOOKUP), **arguments)))

    @_in_part("lookup")
    async def relevant(self, goal: Goal, count: int) -> list[str]:
        await self.load_premises(goal.hole.snapshot)
        return await self._in_scope(goal, "relevant", count=count)

    @_in_part("lookup")
    async def lookup(
        self, scope: backend.NameScope, query: str, by_type: bool, count: int
    ) -> list[str]:
        return await self._in_scope(
            scope, "lookup", query=query, byType=by_type, count=count, policy=wire.written(Policy())
        )

    @_in_part("lookup")
    async def show(self, scope: backend.NameScope, name: str) -> list[str]:
        return await self._in_scope(scope, "show", name=name)

    @_in_part("drafts")
    async def goals_at(self, snapshot: Snapshot, offset: int) -> list[str]:
        return list(await self._load(snapshot, "goals", at=wire.place(snapshot, offset)))

    @_in_part("drafts")
    async def messages(self, snapshot: Snapshot, within: Span) -> list[backend.Message]:
        found = await self._load(snapshot, "messages", **wire.ends(snapshot, within))
        return wire.read_all(backend.Message, found)

    async def faults(
        self, snapshot: Snapshot, within: Span, policy: Policy, or_deprecations: bool = False
    ) -> list[assistance.Fault]:
        asked = {"policy": wire.written(policy), **wire.ends(snapshot, within)}
        found = await self._load(snapshot, "faults", orDeprecations=or_deprecations, **asked)
        return wire.read_all(assistance.Fault, found, snapshot)

    async def audit_repair(
        self,
        fault: assistance.Original,
        repaired: Snapshot,
        policy: Policy,
        successors: Sequence[str] = (),
    ) -> backend.Mended | Rejection:
        reference = fault.blanked or fault.snapshot
        stop = fault.span_in(repaired).stop
        reply = await self._load(
            reference,
            "repair",
            at=wire.place(reference, fault.span.start),
            text=repaired.text,
            stop=wire.place(repaired, stop),
            policy=wire.written(policy),
            written=fault.snapshot.text,
            writtenStop=wire.place(fault.snapshot, fault.span.stop),
            isBroken=fault.is_broken,
            successors=successors,
            excused=fault.refused,
        )
        if "rejected" in reply:
            return Rejection(reply["rejected"])
        return wire.read(backend.Mended, reply)

    @_in_part("refutation")
    async def rescue(self, goal: Goal, scope: backend.Scope) -> str | None:
        reply = await self._on_goal(goal, "rescue", _LOOKUP, ofStatement=scope == "statement")
        return reply.get("value")

    @_in_part("explanation")
    async def tree(self, snapshot: Snapshot, offset: int) -> list[backend.SyntaxNode]:
        found = await self._load(snapshot, "tree", at=wire.place(snapshot, offset))
        return wire.read_all(backend.SyntaxNode, found, snapshot)

    @_in_part("explanation")
    async def parse(
        self, snapshot: Snapshot, offset: int, tactics: Snapshot
    ) -> list[backend.SyntaxNode]:
        found = await self._load(
            snapshot, "parse", at=wire.place(snapshot, offset), tactics=tactics.text
        )
        return wire.read_all(backend.SyntaxNode, found, tactics)

    @_in_part("explanation")
    async def near_names(
        self, snapshot: Snapshot, offset: int, name: str, is_known: bool = False
    ) -> list[str]:
        place = wire.place(snapshot, offset)
        return list(await self._load(snapshot, "near", at=place, name=name, isKnown=is_known))

    @_in_part("search", "lookup")
    async def fitting(self, goal: Goal, user: assistance.LemmaUser) -> list[str]:
        await self.load_premises(goal.hole.snapshot)
        reply = await self._on_goal(goal, "fitting", _LOOKUP, user=user)
        return list(reply.get("value", []))

    @_in_part("explanation")
    async def backward_options(self, snapshot: Snapshot, offset: int) -> list[str]:
        return list(await self._load(snapshot, "backward", at=wire.place(snapshot, offset)))

    @_in_part("explanation")
    async def unfolded(self, snapshot: Snapshot, offset: int) -> list[str]:
        return list(await self._load(snapshot, "unfolded", at=wire.place(snapshot, offset)))

    @_in_part("explanation")
    async def theorems(
        self, snapshot: Snapshot, within: Span, policy: Policy
    ) -> list[assistance.Original]:
        asked = {"policy": wire.written(policy), **wire.ends(snapshot, within)}
        found = await self._load(snapshot, "theorems", **asked)
        return wire.read_all(assistance.Original, found, snapshot)

    @_in_part("explanation")
    async def declaring(
        self, snapshot: Snapshot, name: str, policy: Policy
    ) -> list[assistance.Original]:
        found = await self._load(snapshot, "declaring", name=name, policy=wire.written(policy))
        return wire.read_all(assistance.Original, found, snapshot)

    async def anatomy(self, theorem: assistance.Original) -> backend.Anatomy | None:
        snapshot = theorem.snapshot
        found = await self._load(snapshot, "anatomy", at=wire.place(snapshot, theorem.span.start))
        return wire.read(backend.Anatomy, found, snapshot) if found else None

    @_in_part("shortening")
    async def blocks(self, command: assistance.Original) -> list[list[backend.Tactic]]:
        snapshot = command.snapshot
        found = await self._load(snapshot, "blocks", at=wire.place(snapshot, command.span.start))
        return [wire.read_all(backend.Tactic, block, snapshot) for block in found]

    async def instead(
        self, snapshot: Snapshot, step: backend.Tactic, text: str, limits: Limits
    ) -> list[backend.Trial]:
        place = wire.place(snapshot, step.span.start)
        text = " " * place["column"] + text.replace("\r", "")
        found = await self._load(
            snapshot, "instead", at=place, text=text, limits=wire.limits(limits)
        )
        return wire.read_all(backend.Trial, found)


def _search_arguments(exploration: backend.Exploration) -> wire.Json:
    more = {"prices": str(PRICES), "keepsRecords": records.folder() is not None}
    return wire.written(exploration) | more


def _finish_ms(limits: Limits) -> int:
    """When the worker is to make do with what it has, so that its answer still comes in time."""
    return max(0, round(1000 * min(limits.seconds, limits.leeway - _WRITING_SECONDS)))


def _value(reply: wire.Json) -> Any:
    if "value" not in reply:
        raise SidelemmaError(reply.get("failed", "out of time"))
    return reply["value"]
