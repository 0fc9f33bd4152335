"""Shortening one theorem: edits, then a brief search, then certifying the best of the versions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sidelemma.core.proving import Proved, solve
from sidelemma.core.search import Task
from sidelemma.edits.listings import with_old_lemmas
from sidelemma.edits.rewrites import certify_rewrite
from sidelemma.edits.shortening.bounds import Bounds
from sidelemma.edits.shortening.limits import without_raised_limit
from sidelemma.edits.shortening.minimiser import Minimiser, Version
from sidelemma.edits.shortening.wholes import (
    has_commented_steps,
    in_usual_form,
    is_bare,
    without_bare_rfl,
)
from sidelemma.edits.syntax import command_tree
from sidelemma.jobs.prove.rules.explore import explore
from sidelemma_lean.backend import Anatomy, Backend, Hole, Policy
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.certify import Repair
from sidelemma_lean.source.style import habits, size
from sidelemma_lean.source.text import Snapshot, Span

_SHORT = 4
"""Tokens. No search could save enough of so few."""
_SEARCH_SHARE = 0.1
_SQUEEZING_SECONDS = 1.0
_MOST_CERTIFIED = 3
_USUAL_SIZE, _MOST_TIME = 100, 3
"""A proof of more tokens gets more time in proportion, up to so many times as much."""


def proof_size(theorem: Original) -> int:
    """In tokens, without the `:=`."""
    return size(theorem.snapshot[Span(theorem.value or 0, theorem.stop)].removeprefix(":="))


@dataclass(frozen=True)
class Shorter:
    change: Repair
    size: int
    anatomy: Anatomy
    drops_limit: bool


@dataclass(frozen=True)
class Shortener:
    backend: Backend
    theorem: Original
    before: Anatomy
    policy: Policy
    seconds: float
    task_on: Callable[[Hole], Task]

    def _proof(self, text: Snapshot) -> Span:
        return Span(self.theorem.value or 0, self.theorem.in_text(text).stop)

    async def statement(self) -> Hole | None:
        blanked = self.theorem.blanked
        holes = await self.backend.holes(blanked, self._proof(blanked)) if blanked else []
        return next((hole for hole in holes if hole.role == "proof"), None)

    async def _anew(self, hole: Hole, best: Version, bounds: Bounds) -> Snapshot | None:
        """It may be a routine induction. The name of a lemma that says it is worth a few tokens."""
        is_routine = best.theorem != self.theorem and is_bare(best.proof)
        most = proof_size(self.theorem if is_routine else best.theorem)
        if most <= _SHORT or has_commented_steps(best.proof):
            return None
        task = self.task_on(hole)
        policy = replace(task.policy, avoid_tactics=tuple(bounds.avoided))
        tactics = (*task.tactics, *with_old_lemmas(best.proof))
        task = replace(task, policy=policy, tactics=tactics)
        tasks = task.on(hole, _SEARCH_SHARE * self.seconds)
        rules = [explore(is_quick=is_routine, is_tested=False)]
        found = await solve(tasks, rules, self.before.assumptions.sorries.__contains__)
        if not isinstance(found, Proved) or found.lemmas:
            return None
        text, is_named = found.certificate.result, found.script.startswith("exact ")
        return (
            text
            if proof_size(self.theorem.in_text(text)) < most and (is_named or not is_routine)
            else None
        )

    async def shorter(self, statement: Hole | None) -> Shorter | None:
        # Our closing tactics have no `only`, so a file that always writes it gets none of them.
        avoided = (*self.policy.avoid_tactics, *sorted(habits(self.theorem.snapshot.text)))
        bounds = Bounds.of(self.before, avoided)
        whole = self._proof(self.theorem.snapshot)
        minimiser = Minimiser(self.backend, bounds, [Version(self.theorem, self.before)], whole)
        await minimiser.shorten(
            self.seconds * min(_MOST_TIME, max(1, proof_size(self.theorem) / _USUAL_SIZE))
        )
        await minimiser.squeeze(_SQUEEZING_SECONDS)
        if statement:
            await minimiser.offer(await self._anew(statement, minimiser.versions[-1], bounds))
        await minimiser.offer(in_usual_form(minimiser.versions[-1].proof))
        for text in without_bare_rfl(minimiser.versions[-1].proof):
            is_shorter = proof_size(self.theorem.in_text(text)) < proof_size(self.theorem)
            if is_shorter and await minimiser.offer(text):
                break
        for version in [*minimiser.versions[:0:-1][:_MOST_CERTIFIED], minimiser.versions[0]]:
            if found := await self._certified(version):
                return found
        return None

    async def _certified(self, version: Version) -> Shorter | None:
        """If it can be, without a raised limit."""
        text = version.theorem.snapshot
        command = await command_tree(self.backend, text, self.theorem.span.start)
        edit = without_raised_limit(command, version.anatomy.heartbeats)
        for one in [text.apply([edit]), text] if edit else [text]:
            if one == self.theorem.snapshot:
                continue
            found = await certify_rewrite(self.backend, self.theorem, one, self.policy)
            if isinstance(found, Repair) and not found.reach.alters_interface:
                size = proof_size(version.theorem)
                return Shorter(found, size, version.anatomy, drops_limit=one != text)
        return None
