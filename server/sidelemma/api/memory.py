"""What is stored about a hole, and how it becomes an outcome again."""

from dataclasses import astuple, replace
from typing import Any

from sidelemma.api import store
from sidelemma.api.results import Open, Proved
from sidelemma.api.settings import Settings
from sidelemma.core.graph import Solution
from sidelemma_lean.backend import Counterexample, Goal, Hole, Partial
from sidelemma_lean.certify import Certificate, Refutation, certify_refutation, certify_script
from sidelemma_lean.running.pool import Lease
from sidelemma_lean.source.draft import Draft


class Memory:
    def __init__(self, lease: Lease, hole: Hole, settings: Settings) -> None:
        self._lease, self._hole, self._settings = lease, hole, settings
        text, command = hole.snapshot.text, hole.command
        # A proof is checked again, so it may be tried wherever the declaration begins alike.
        opening = text[command.start : hole.span.start]
        self._near = store.key_of(hole.declaration, opening, settings.policy, settings.tactics)
        # That nothing was found holds only for the very same search.
        search = (lease.version, lease.setup.key, lease.setup.lake["options"])
        self._exact = store.key_of(self._near, text[: command.stop], *search)

    async def proof(self) -> Proved | None:
        if (stored := self._recall(self._near)) is None or "script" not in stored:
            return None
        script, lemmas = stored["script"], tuple(stored["lemmas"])
        policy = replace(self._settings.policy, is_blueprint=stored.get("blueprint", False))
        found = await certify_script(self._lease.backend, self._hole, script, lemmas, policy)
        if not isinstance(found, Certificate):
            return None
        searched = (self._recall(self._exact) or {}).get("searched", 0)
        is_current = not found.depends_on or searched >= self._settings.time
        return Proved(found, script, lemmas) if is_current else None

    async def refutation(self) -> Refutation | None:
        if (stored := self._recall(self._exact)) is None or "counterexample" not in stored:
            return None
        scope, values, script, *_ = stored["counterexample"]
        found = Counterexample(scope, tuple(map(tuple, values)), script)
        goal = Goal(self._hole, stored["goal"])
        outcome = await certify_refutation(self._lease.backend, goal, found, self._settings.policy)
        return outcome if isinstance(outcome, Refutation) else None

    def failure(self) -> tuple[Open, bool] | None:
        """An earlier search with as much time or more, and whether it found the goal doubtful."""
        stored = self._recall(self._exact)
        if stored is None or stored.get("time", 0) < self._settings.time:
            return None
        partial = stored["partial"] and Partial(
            stored["partial"][0], *map(tuple, stored["partial"][1:])
        )
        reason = f"{stored['reason']}; this is a stored result, and --no-cache searches again"
        return Open(reason, partial), stored["likely_false"]

    def sketch(self, is_public: bool) -> Draft | None:
        """How far an earlier search with a model got."""
        stored = self._recall(store.key_of(self._near, is_public))
        return Draft.of(self._hole, stored["script"], stored["lemmas"]) if stored else None

    def keep_sketch(self, solution: Solution, is_public: bool) -> None:
        facts = {"script": solution.script, "lemmas": solution.lemmas}
        store.remember(store.key_of(self._near, is_public), facts)

    def keep_proof(self, proved: Proved) -> None:
        facts = {"script": proved.script, "lemmas": proved.lemmas}
        store.remember(self._near, facts | {"blueprint": proved.certificate.is_blueprint})
        if proved.certificate.depends_on:
            store.remember(self._exact, {"searched": self._settings.time})

    def keep_refutation(self, refutation: Refutation, goal: Goal) -> None:
        found = astuple(refutation.counterexample)
        store.remember(self._exact, {"counterexample": found, "goal": goal.index})

    def keep_failure(self, failure: Open, likely_false: bool) -> None:
        partial = failure.partial and astuple(failure.partial)
        facts = {"reason": failure.reason, "partial": partial, "likely_false": likely_false}
        store.remember(self._exact, {"time": self._settings.time, **facts})

    def _recall(self, key: str) -> Any:
        return store.recall(key) if self._settings.cache and not self._settings.trace else None
