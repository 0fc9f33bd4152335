"""Counterexamples to a theorem's statement: small values, each decided by Lean."""

import itertools
from collections.abc import Sequence

from sidelemma_lean.backend import Counterexample, Negation, Policy, Rejection
from sidelemma_lean.fallback import gate
from sidelemma_lean.fallback.idioms import Local, locals_of
from sidelemma_lean.source.commands import command_at
from sidelemma_lean.source.text import Snapshot
from sidelemma_lean.stand_in.audit import assumptions, rests_on
from sidelemma_lean.stand_in.printing import named
from sidelemma_lean.stand_in.probes import Seen
from sidelemma_lean.stand_in.server import LeanServer

_NATURALS, _LISTS = ("0", "1", "2", "3", "7"), ("[]", "[0]", "[1]", "[0, 1]", "[1, 0]")
_VALUES = {
    **dict.fromkeys(("Nat", "ℕ"), _NATURALS),
    **dict.fromkeys(("Int", "ℤ"), ("0", "1", "-1", "2", "-3")),
    **dict.fromkeys(("List Nat", "List ℕ", "List Int", "List ℤ"), _LISTS),
    "Bool": ("false", "true"),
}
_MOST_TRIALS = 64


def is_whole_proof(seen: Seen) -> bool:
    hole = seen.hole
    command = command_at(hole.snapshot.text, hole.span.start)
    value = command.value
    proof = [token.text for token in command.tokens if value and token.span > value.span]
    return command.is_theorem and proof[:-1] in ([], ["by"]) and len(seen.goals) == 1


def _stated(seen: Seen) -> tuple[Snapshot, str]:
    """The text through the theorem, and the negation of its statement."""
    hole = seen.hole
    return hole.snapshot.until(hole.command.stop), f"¬ type_of% @_root_.{hole.declaration}"


def _script(binders: Sequence[Local], values: Sequence[str]) -> str:
    given = iter(values)
    arguments = ("by decide" if one.is_hypothesis else next(given) for one in binders)
    return f"exact fun h => absurd (@h{''.join(f' ({one})' for one in arguments)}) (by decide)"


async def find_counterexample(server: LeanServer, seen: Seen) -> Counterexample | None:
    binders = locals_of(seen.goals[0]) if is_whole_proof(seen) else None
    if binders is None or seen.hole.declaration == "example":
        return None
    variables = [one for one in binders if not one.is_hypothesis]
    if any(one.type not in _VALUES for one in variables):
        return None
    ranks = itertools.product(*(range(len(_VALUES[one.type])) for one in variables))
    smallest = sorted(itertools.islice(ranks, 10_000), key=sum)[:_MOST_TRIALS]
    trials = [[_VALUES[v.type][i] for v, i in zip(variables, r, strict=True)] for r in smallest]
    text, negation = _stated(seen)
    asked = [f'example : {negation} := by {_script(binders, t)}; trace "false"' for t in trials]
    for values, answer in zip(trials, await server.answers(text, asked), strict=True):
        if answer:
            names = (one.name for one in variables)
            found = tuple(zip(names, values, strict=True))
            return Counterexample("statement", found, _script(binders, values))
    return None


async def audit_negation(
    server: LeanServer, seen: Seen, script: str, policy: Policy
) -> Negation | Rejection:
    text, negation = _stated(seen)
    for reason in filter(
        None, [gate.distrust(text.text, server.setup), *gate.objections(script, policy)]
    ):
        return Rejection(reason)
    if seen.errors:
        return Rejection("the statement has an error")
    start = len(text.text)
    asked = Snapshot(text.path, f"{text.text}\n\nexample : {negation} := by {{\n{script}\n}}")
    axioms = await rests_on(server, named(asked, start), start)
    return Negation(negation, assumptions(axioms))
