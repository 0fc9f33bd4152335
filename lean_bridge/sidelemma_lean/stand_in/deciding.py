"""Closed propositions: each becomes a theorem by `decide +kernel`, and so does its negation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sidelemma_lean.backend import Evaluated, Hole, Policy, Rejection
from sidelemma_lean.fallback import gate
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_lean.stand_in import printing
from sidelemma_lean.stand_in.audit import assumptions
from sidelemma_lean.stand_in.server import LeanServer


async def _accepted(
    server: LeanServer, above: Snapshot, claims: Mapping[int, str], holds: bool
) -> dict[int, Evaluated]:
    text, spans = above.text, {}
    for at, claim in claims.items():
        stated = f"({claim})" if holds else f"¬ ({claim})"
        theorem = f"\ntheorem sidelemma_{at} : {stated} := by decide +kernel\n"
        spans[at], text = Span(len(text) + 1, len(text) + len(theorem)), text + theorem
    snapshot = replace(above, text=text)
    errors = [report for report in await server.load(snapshot) if report.is_error]
    passed = [at for at, span in spans.items() if not any(e.is_in(span) for e in errors)]
    axioms = await printing.axioms_of(server, snapshot, [f"sidelemma_{at}" for at in passed])
    return {at: Evaluated(holds, assumptions(axioms[f"sidelemma_{at}"])) for at in passed}


async def decide(
    server: LeanServer, hole: Hole, propositions: Sequence[str], policy: Policy
) -> list[Evaluated | Rejection]:
    above = hole.snapshot.until(hole.command.start)
    claims = {at: p for at, p in enumerate(propositions) if not gate.objections(p, policy)}
    found = await _accepted(server, above, claims, holds=True)
    if others := {at: claim for at, claim in claims.items() if at not in found}:
        found |= await _accepted(server, above, others, holds=False)
    undecided = Rejection("the kernel cannot evaluate it")
    return [found.get(at, undecided) for at in range(len(propositions))]
