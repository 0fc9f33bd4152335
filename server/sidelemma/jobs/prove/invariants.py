"""A `sorry` that stands for the invariant of a loop, where the user has written `mvcgen`.

The search proves the goal of that `mvcgen` in a copy of the text, and the hole gets the invariant
of its proof. So the goals that an invariant leaves are known to hold.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from sidelemma.core.graph import ProofText
from sidelemma.core.proving import Proved, certify, solve
from sidelemma.core.search import Task
from sidelemma.edits.syntax import Node, command_tree
from sidelemma.jobs.prove.buffer import hole_at
from sidelemma.jobs.prove.hole import Finding, HoleSteps
from sidelemma.jobs.prove.results import Open, Skipped
from sidelemma.jobs.prove.rules.explore import explore
from sidelemma_lean.source.text import Edit, Span

_WRITTEN = re.compile(r" invariants\n +· (.*(?:\n {4,}.*)*)")
"""As `Rules/Monads.lean` writes it."""


def _opening(call: Node) -> str:
    """The call of `mvcgen` as far as its list of definitions."""
    later = [piece for piece in call.pieces if piece.kind in ("invariantAlts", "vcAlts")]
    return call.source[Span(call.span.start, later[0].span.start if later else call.span.stop)]


class InvariantSteps(HoleSteps):
    async def _proof_by_mvcgen(self) -> Proved | None:
        backend, snapshot = self.task.backend, self.hole.snapshot
        command = await command_tree(backend, snapshot, self.hole.span.start)
        earlier = [one for one in command.find("mvcgen") if one.span.start < self.hole.span.start]
        if not earlier:
            return None
        call = earlier[-1]
        copy = snapshot.apply([Edit(call.span, "sorry")])
        hole = await hole_at(backend, copy, Span(call.span.start, call.span.start + len("sorry")))
        if not hole or hole.role != "proof":
            return None
        task = replace(self.task, tactics=(_opening(call).strip(), *self.task.tactics))
        found = await solve(task.on(hole, self.settings.time), [explore(is_tested=False)])
        return found if isinstance(found, Proved) and not found.certificate.depends_on else None

    async def search(self, tasks: Sequence[Task] = ()) -> Finding:
        proof = await self._proof_by_mvcgen()
        if not proof or not (invariant := _WRITTEN.search(proof.script)):
            return Open("no invariant was found with which the rest can be proved"), ()
        found = await certify(self.task, ProofText(f"exact {invariant[1]}"))
        if not isinstance(found, Proved):
            return Open(f"an invariant was found, but not certified: {found.reason}"), ()
        return await self.kept(found)

    async def quick(self) -> Finding:
        return Open("the run ended before the search for an invariant"), ()

    async def ask(self, failure: Open) -> Finding:
        """Nothing would show that a model's invariant is a good one."""
        return failure, ()

    async def refute(self) -> Finding:
        return Skipped("data"), ()
