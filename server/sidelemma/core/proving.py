"""Searching on a hole until something that was found is certified."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from sidelemma.core.graph import ProofText
from sidelemma.core.search import Rule, Task, search
from sidelemma_lean.backend import Rejection
from sidelemma_lean.certify import Certificate, certify_script
from sidelemma_lean.fills.draft import name_of
from sidelemma_lean.source.lexer import holes_in

_OUTRIGHT_SHARE = 0.3
"""How much of the time may go into bettering a conditional proof."""
_CLEANER_SHARE = 0.1
"""And into finding one that Lean's linters have nothing to say about."""


@dataclass(frozen=True)
class Proved:
    """Certified: outright, or conditionally if `certificate.depends_on` names anything."""

    certificate: Certificate
    script: str
    """The tactics, before they were fitted into the hole."""
    lemmas: tuple[str, ...] = ()

    @property
    def solution(self) -> ProofText:
        return ProofText(self.script, self.lemmas, self.certificate.is_blueprint, self.is_skeleton)

    @property
    def is_skeleton(self) -> bool:
        return bool(self.certificate.depends_on and holes_in(self.script))


async def solve(
    tasks: Sequence[Task],
    rules: Sequence[Rule],
    may_rest_on: Callable[[str], bool] = lambda _: False,
) -> Proved | Rejection | None:
    """The best proof; else why a candidate was not certified. There is a job for each goal.

    Search ends at a proof that has no warning, and rests on no sorry but those that it may.
    """
    best: Proved | Rejection | None = None
    warned: Proved | None = None
    budget = tasks[0].budget
    async with aclosing(_solutions(tasks, rules)) as solutions:
        async for solution in solutions:
            tasks[0].announce("certifying")
            found = await certify(tasks[0], solution)
            if isinstance(found, Rejection):
                best = best or found
            elif all(map(may_rest_on, found.certificate.depends_on)):
                if not found.certificate.warnings or tasks[0].was_automated:
                    return found
                warned = warned or found
                budget.shorten_to(_CLEANER_SHARE * budget.seconds)
            elif not isinstance(best, Proved):
                best = found
                budget.shorten_to(_OUTRIGHT_SHARE * budget.seconds)
                for task in tasks:
                    task.notes.outright = True
    return warned or best


async def _solutions(
    tasks: Sequence[Task], rules: Sequence[Rule]
) -> AsyncGenerator[ProofText, None]:
    """Scripts that close every goal of the hole. Most holes have just one."""
    first, *others = tasks
    async with aclosing(search(first, rules)) as reductions:
        async for reduction in reductions:
            parts = [first.graph.solution(reduction)]
            for task in others:
                if any([await task.closes(part.script) for part in parts if not part.lemmas]):
                    continue
                taken = tuple(name_of(lemma) for part in parts for lemma in part.lemmas)
                async with aclosing(search(replace(task, reserved=taken), rules)) as more:
                    if (found := await anext(more, None)) is None:
                        return
                parts.append(task.graph.solution(found))
            yield parts[0] if len(parts) == 1 else _any_of(parts)


def _any_of(parts: list[ProofText]) -> ProofText:
    branches = "".join("\n| " + part.script.replace("\n", "\n  ") for part in parts)
    return ProofText("solve" + branches, tuple(lemma for part in parts for lemma in part.lemmas))


async def certify(task: Task, solution: ProofText) -> Proved | Rejection:
    hole, script, lemmas = task.goal.hole, solution.script, solution.lemmas
    policy = task.policy_for(lemmas, solution.is_blueprint)
    policy = replace(policy, is_skeleton=solution.is_skeleton)
    found = await certify_script(task.backend, hole, script, lemmas, policy)
    # Search saw the goal as later text completes it; in place, it may have to be stated.
    may_need_pin = isinstance(found, Rejection) and hole.is_tactic and hole.goals == 1
    if may_need_pin and (pinned := (await task.backend.describe(task.goal)).pinned):
        script = f"show {pinned}\n{script}"
        found = await certify_script(task.backend, hole, script, lemmas, policy)
    return found if isinstance(found, Rejection) else Proved(found, script, lemmas)
