"""The evidence for a fill or a repair. A hole is judged with its whole declaration."""

from collections.abc import Iterable
from dataclasses import replace

from sidelemma_lean.backend import Assumptions, Evidence, Fill, Mended, Policy, Rejection
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.fallback import gate, reading
from sidelemma_lean.source.commands import Command, command_at, commands
from sidelemma_lean.source.lexer import tokens
from sidelemma_lean.source.text import Edit, Snapshot, Span
from sidelemma_lean.stand_in import printing
from sidelemma_lean.stand_in.printing import SORRY, named
from sidelemma_lean.stand_in.probes import FILLED, OPEN, Seen, Trial, has_sorry
from sidelemma_lean.stand_in.server import Diagnostic, LeanServer

_UNFINISHED = Rejection("its declaration rests on another that has a sorry or an error")


def assumptions(axioms: Iterable[str], sorried: str = SORRY) -> Assumptions:
    names = frozenset(axioms)
    native = frozenset(filter(printing.is_native, names))
    sorries = frozenset([sorried] if SORRY in names else [])
    return Assumptions(names - native - {SORRY}, native, sorries)


def _first_new(old: Iterable[Diagnostic], new: Iterable[Diagnostic]) -> Rejection | None:
    known = [report.message.headline for report in old if report.is_error]
    for message in (report.message for report in new if report.is_error):
        if message.headline not in known:
            return Rejection(f"line {message.position.line}: {message.text}")
        known.remove(message.headline)
    return None


async def rests_on(server: LeanServer, snapshot: Snapshot, start: int) -> frozenset[str]:
    """The axioms of all that is declared from `start` on."""
    names = [one.name for one in await printing.declared(server, snapshot, start)]
    if not names or None in names:
        return frozenset([SORRY])
    may_have_failed = "#guard_msgs" in snapshot.text or any(
        report.is_error for report in await server.load(snapshot)
    )
    found = await printing.axioms_of(server, snapshot, [*filter(None, names)])
    axioms = frozenset().union(*found.values())
    # Lean turns a declaration that the kernel rejected into an axiom, and carries on.
    heads = (head for command in commands(snapshot.text) for head in command.heads)
    suspects = {name.text.rpartition(".")[2] for word, name in heads if word.text != "axiom"}
    is_failed = any(axiom.rpartition(".")[2] in suspects for axiom in axioms)
    return axioms | {SORRY} if may_have_failed and is_failed else axioms


async def _meanings(server: LeanServer, snapshot: Snapshot, start: int) -> dict[str, str] | None:
    """None unless every declaration from `start` on has one."""
    names = [one.name or "" for one in await printing.declared(server, snapshot, start)]
    found = (await printing.printed(server, snapshot, [*filter(None, names)])).texts
    return found if names and found.keys() >= set(names) else None


def _doubt(seen: Seen, fill: Fill, command: Command, names: Iterable[str]) -> str | None:
    if seen.errors or any(map(has_sorry, seen.goals)):
        return "its declaration has an error, or its goal a sorry"
    if any(token.text == "unsafe" for token in command.tokens):
        return "the kernel does not check an unsafe declaration"
    # With a neighbour open, as in `decreasing_by sorry`, a recursive call would prove anything.
    used = {part for token in tokens(fill.edit.text) for part in token.text.split(".")}
    if len(command.holes) > 1 and any(name.rpartition(".")[2] in used for name in names):
        return "it may cite its own unfinished declaration"
    return None


async def audit_fill(
    server: LeanServer, seen: Seen, fill: Fill, policy: Policy
) -> Evidence | Rejection:
    snapshot = fill.hole.snapshot
    command = command_at(snapshot.text, fill.hole.span.start)
    start, stop = command.span.start, command.span.stop
    if reason := gate.refusal(fill, policy) or gate.distrust(snapshot.text[:stop], server.setup):
        return Rejection(reason)
    if not gate.is_delimited(fill):
        return Rejection("the text may run into what surrounds it", misfit=True)
    old = named(snapshot.until(stop), start)
    names = [one.name or "" for one in await printing.declared(server, old, start)]
    if reason := _doubt(seen, fill, command, names):
        return Rejection(reason)
    if (meant := await _meanings(server, old, start)) is None:
        return Rejection("Lean does not say what its declaration means")

    # Its neighbours become an axiom, so that any sorry that is left is another's.
    others = [Edit(token.span, OPEN) for token in command.holes if token.span != fill.hole.span]
    trial = Trial.of(fill, [*others, *printing.naming_examples(snapshot.text, [command])])
    reports = await server.load(trial.snapshot)
    if rejection := _first_new([], trial.errors(reports)):
        return rejection
    if trial.closed(reports) < len(seen.goals):
        return Rejection("the text does not close the goal")
    axioms = await rests_on(server, trial.snapshot, trial.declaration)
    if SORRY in axioms:
        return _UNFINISHED
    if FILLED not in axioms:
        return Rejection("the proof is no part of what Lean keeps of its declaration")

    growth = len(fill.result.text) - len(snapshot.text)
    new = named(fill.result.until(stop + growth), start)
    for name, change in (await printing.changes(server, meant, new)).items():
        return Rejection(f"`{printing.shown(name)}` {change}")
    if gained := await rests_on(server, new, start) - axioms - {SORRY for _ in others}:
        return Rejection(f"in place, the declaration would rest on `{min(gained)}`")

    # Later commands cannot look inside a theorem, but they can inside a definition.
    stop = stop if command.is_theorem else len(snapshot.text)
    known = await server.load(snapshot.until(stop))
    reports = await server.load(fill.result.until(stop + growth))
    at = fill.edit.span.start + len(fill.lemmas)
    own = Span(at, at + len(fill.edit.text))
    warnings = (r.message.text for r in reports if r.is_in(own) and r.message.severity == "warning")
    rests = assumptions(axioms - {OPEN, FILLED})
    reach = reading.reach_of(snapshot, fill.result, start)
    evidence = Evidence(rests, assumptions([]), tuple(warnings), reach, is_replayed=False)
    return _first_new(known, reports) or evidence


async def audit_repair(
    server: LeanServer, fault: Original, repaired: Snapshot, policy: Policy
) -> Mended | Rejection:
    start = fault.span.start
    stop = fault.span_in(repaired).stop
    if reason := gate.distrust(repaired.text[:stop], server.setup):
        return Rejection(reason)
    if len(gate.objections(repaired[Span(start, stop)], policy)) > fault.refused:
        return Rejection("it adds something that a proof may not have")
    new = named(repaired.until(stop), start)
    if rejection := _first_new([], (r for r in await server.load(new) if r.span.start >= start)):
        return rejection
    if SORRY in (axioms := await rests_on(server, new, start)):
        return _UNFINISHED
    meant = None
    if blanked := fault.blanked:
        old = named(blanked.until(fault.span_in(blanked).stop), start)
        if not any(r.is_error and r.span.start >= start for r in await server.load(old)):
            meant = await _meanings(server, old, start)
    is_same = bool(meant and not await printing.changes(server, meant, new))
    reach = replace(reading.reach_of(fault.snapshot, repaired, start), mends_error=fault.is_broken)
    return Mended(assumptions(axioms), is_same, reach)
