"""Shortening one theorem: edits, then a brief search, then certifying the best of the versions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sidelemma.core.proving import Proved, solve
from sidelemma.core.search import Task
from sidelemma.edits.repairs.automation import old_lemmas
from sidelemma.edits.rewrites import certify_rewrite
from sidelemma.edits.shortening.bounds import Bounds
from sidelemma.edits.shortening.minimiser import Minimiser, Version
from sidelemma.edits.shortening.squeezing import habits
from sidelemma.edits.shortening.trials import size
from sidelemma.jobs.prove.rules.explore import explore
from sidelemma_lean.backend import Anatomy, Backend, Hole, Policy
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.certify import Repair
from sidelemma_lean.source.comments import comments_in
from sidelemma_lean.source.lexer import tokens
from sidelemma_lean.source.text import WIDTH, Edit, Snapshot, Span

_SHORT = 4
"""Tokens. No search could save enough of so few."""
_SEARCH_SHARE = 0.1
_SQUEEZING_SECONDS = 1.0
_MOST_CERTIFIED = 3
_USUAL_SIZE, _MOST_TIME = 100, 3
"""A proof of more tokens gets more time in proportion, up to so many times as much."""
_BARE = re.compile(r":= by\s+(?:simp|simp_all|grind)")
_BARE_RFL = re.compile(r":=\s*rfl")
_LATE_BY = re.compile(r"(?s):=(\r?\n +)by (.+)")
_BY_EXACT = re.compile(r":= by\s+exact (?!rfl$)([^\n;]+)")


def proof_size(theorem: Original) -> int:
    """In tokens, without the `:=`."""
    return size(theorem.snapshot[Span(theorem.value or 0, theorem.stop)].removeprefix(":="))


def _has_commented_steps(proof: str) -> bool:
    """A comment above the first step is about the whole proof, and so can stay with a new one."""
    steps = (token.span.start for token in tokens(proof) if token.text not in (":=", "by"))
    first = next(steps, len(proof))
    return any(comment.span.start > first for comment in comments_in(proof))


@dataclass(frozen=True)
class Shorter:
    change: Repair
    size: int
    anatomy: Anatomy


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

    async def _anew(self, hole: Hole, best: Snapshot, bounds: Bounds) -> Snapshot | None:
        """It may be a routine induction. The name of a lemma that says it is worth a few tokens."""
        old = self.theorem.snapshot
        is_bare = best != old and bool(_BARE.fullmatch(best[self._proof(best)]))
        most = proof_size(self.theorem.in_text(old if is_bare else best))
        if most <= _SHORT or _has_commented_steps(best[self._proof(best)]):
            return None
        task = self.task_on(hole)
        policy = replace(task.policy, avoid_tactics=tuple(bounds.avoided))
        tactics = (*task.tactics, *old_lemmas(best[self._proof(best)]))
        task = replace(task, policy=policy, tactics=tactics)
        tasks = task.on(hole, _SEARCH_SHARE * self.seconds)
        rules = [explore(1.0, is_ladder=True)]
        if not is_bare:
            rules.append(explore(1.0))
        found = await solve(tasks, rules, self.before.assumptions.sorries.__contains__)
        if not isinstance(found, Proved) or found.lemmas:
            return None
        text, is_named = found.certificate.result, found.script.startswith("exact ")
        return (
            text
            if proof_size(self.theorem.in_text(text)) < most and (is_named or not is_bare)
            else None
        )

    def _in_usual_form(self, text: Snapshot) -> Snapshot | None:
        """A lone `exact` becomes a term, and `by` stands after the `:=`."""
        proof = self._proof(text)
        if found := _LATE_BY.fullmatch(text[proof]):
            return text.apply([Edit(proof, f":= by{found[1]}{found[2]}")])
        if not (found := _BY_EXACT.fullmatch(text[proof])):
            return None
        fits = text.position(proof.start).column + len(found[1]) + 2 <= WIDTH
        gap = " " if fits else text.newline_at(proof.start) + "  "
        return text.apply([Edit(proof, f":={gap}{found[1]}")])

    def _without_bare_rfl(self, text: Snapshot) -> Iterator[Snapshot]:
        """`:= rfl` would make it a theorem that `dsimp` uses, and so change other proofs."""
        proof = self._proof(text)
        if _BARE_RFL.fullmatch(text[proof]):
            forms = (text.apply([Edit(proof, form)]) for form in (":= by rfl", ":= (rfl)"))
            most = proof_size(self.theorem)
            yield from (form for form in forms if proof_size(self.theorem.in_text(form)) < most)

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
        best = minimiser.versions[-1].theorem.snapshot
        await minimiser.offer(await self._anew(statement, best, bounds) if statement else None)
        await minimiser.offer(self._in_usual_form(minimiser.versions[-1].theorem.snapshot))
        for text in self._without_bare_rfl(minimiser.versions[-1].theorem.snapshot):
            if await minimiser.offer(text):
                break
        for version in minimiser.versions[:0:-1][:_MOST_CERTIFIED]:
            text = version.theorem.snapshot
            found = await certify_rewrite(self.backend, self.theorem, text, self.policy)
            if isinstance(found, Repair) and not found.reach.alters_interface:
                return Shorter(found, proof_size(version.theorem), version.anatomy)
        return None
