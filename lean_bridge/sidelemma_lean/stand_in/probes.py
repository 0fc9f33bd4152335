"""Commands that go before a declaration, to make Lean tell what happens at its holes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sidelemma_lean.backend import Fill, Hole, Role
from sidelemma_lean.source.commands import Command, command_at, commands
from sidelemma_lean.source.header import header_of
from sidelemma_lean.source.lexer import Token, tokens
from sidelemma_lean.source.text import Edit, Snapshot, Span
from sidelemma_lean.stand_in.printing import SORRY, shown
from sidelemma_lean.stand_in.server import Diagnostic, LeanServer

OPEN, FILLED = "_hole", "_filled"
"""Axioms. The first is as long as `sorry`, so that it moves no text."""
_CLOSED = "this goal is closed"

_REPORTING = """
macro "sidelemma_report" kind:str : tactic => `(tactic| focus (
  first | (refine (fun (p : Prop) (h : p) => h) _ ?_; let sidelemma_proof := ()) | skip
  let sidelemma_kind := $kind
  let sidelemma_owner := decl_name%
  trace_state
  exact sorryAx _ false))
macro_rules | `(tactic| sorry) => `(tactic| sidelemma_report "tactic")
macro_rules | `(term| sorry) => `(by sidelemma_report "term")
"""
_FILLING = f"""
axiom _root_.{OPEN} {{α : Sort _}} : α
axiom _root_.{FILLED} {{p : Prop}} (proof : p) : p
macro "{OPEN}" : tactic => `(tactic| exact {OPEN})
macro "sidelemma_tactic" "{{" t:tacticSeq "}}" : tactic =>
  `(tactic| (refine {FILLED} ?_; {{ ($t) }}; trace "{_CLOSED}"))
macro:max "sidelemma_term" "{{" t:term "}}" : term => `(by sidelemma_tactic {{ exact $t }})
"""
_GOAL = re.compile(r"(?ms)\S.*?^⊢[^\n]*(?:\n [^\n]*)*")
"""Lean joins the messages of one place."""
_NOTE = re.compile(r"(?m)^sidelemma_(proof|kind|owner)\S* :(.*(?:\n .*)*)\n")


@dataclass(frozen=True)
class Seen:
    hole: Hole
    goals: tuple[str, ...]
    """One for each time that Lean ran it."""
    errors: int
    """In its declaration."""


def has_sorry(goal: str) -> bool:
    return any(token.text in ("sorry", SORRY) for token in tokens(goal))


def before(snapshot: Snapshot, command: Command, prelude: str) -> Edit:
    start = command.span.start
    if header_of(snapshot.text)["isModule"]:
        prelude = prelude.replace("\naxiom", "\npublic axiom")
    return Edit(Span(start, start), prelude + " " * command.tokens[0].column)


def _owner(printed: str) -> str:
    """From a value of `Name`, which is printed as a literal or as it is built."""
    parts = re.findall(r'`((?:«[^»]*»|[^\s()])+)|"([^"]*)"|\b0\b', printed.partition(":=")[2])
    names = (whole or re.sub(r".*[^\w'!?].*", r"«\g<0>»", part) or "0" for whole, part in parts)
    return shown(".".join(names))


def _role(
    command: Command, token: Token, notes: Sequence[dict[str, str]], goals: str, is_broken: bool
) -> Role:
    def is_stated(hole: Token) -> bool:
        value = command.value_after(hole.span.start)
        return hole.span < value.span if value else command.tokens[0].text == "variable"

    if is_stated(token) or (has_sorry(goals) and any(map(is_stated, command.holes))):
        return "statement"
    if is_broken and (not notes or has_sorry(goals) or "?m." in goals):
        return "broken"
    if not notes:
        return "unreached"
    return "proof" if all("proof" in note for note in notes) else "data"


def _seen(
    snapshot: Snapshot, command: Command, token: Token, said: list[str], errors: list[Diagnostic]
) -> Seen:
    notes = [dict(_NOTE.findall(text)) for text in said]
    goals = tuple(_NOTE.sub("", text) for text in said)
    names = [name for word, name in command.heads if word.span < token.span]
    written = names[-1].text if names else ""
    declaration = _owner(notes[0]["owner"]) if notes else written
    parent = re.match(rf"(?:.*\.)?{re.escape(written)}(?=\.|$)", declaration)
    role = _role(command, token, notes, "".join(goals), bool(errors))
    if role == "data" and any(e.message.headline.startswith("unexpected ") for e in errors):
        role = "broken"  # After a half-typed `have h :`, the proof's sorry is read as a type.
    hole = Hole(
        snapshot,
        token.span,
        command.span,
        declaration,
        parent[0] if parent else declaration,
        is_tactic=any("tactic" in note["kind"] for note in notes),
        role=role,
        goals=1,  # Its goals cannot be tried one by one, so a script has to close them all.
        cause=errors[0].message if role == "broken" else None,
    )
    return Seen(hole, goals, len(errors))


async def see_holes(server: LeanServer, snapshot: Snapshot, within: Span) -> list[Seen]:
    """All holes of the commands that have one in `within`."""
    wanted = [c for c in commands(snapshot.text) if any(t.span.touches(within) for t in c.holes)]
    if not wanted:
        return []
    text = snapshot.until(wanted[-1].span.stop)
    errors = [report for report in await server.load(text) if report.is_error]
    prelude = before(snapshot, wanted[0], _REPORTING)
    said: dict[int, list[str]] = {}
    for report in await server.load(text.apply([prelude])):
        if not report.is_error and _NOTE.search(report.message.text):
            goals = _GOAL.findall(report.message.text)
            said.setdefault(report.span.start - prelude.growth, []).extend(goals)
    return [
        _seen(
            snapshot,
            command,
            token,
            said.get(token.span.start, []),
            [error for error in errors if error.is_in(command.span)],
        )
        for command in wanted
        for token in command.holes
    ]


@dataclass(frozen=True)
class Trial:
    """A text that ends with the hole's declaration, in which the fill stands in braces."""

    snapshot: Snapshot
    start: int
    """Of what we added or changed."""
    declaration: int
    """Where the new lemmas begin, or else the declaration."""

    @classmethod
    def of(cls, fill: Fill, more: Sequence[Edit] = ()) -> "Trial":
        hole, snapshot = fill.hole, fill.hole.snapshot
        command = command_at(snapshot.text, hole.span.start)
        first, last = (
            snapshot.position(at).column - 1 for at in (fill.edit.span.start, hole.span.stop)
        )
        # All text keeps its column.
        braced = f"{{\n{' ' * first}{fill.edit.text}\n{' ' * (last - 1)}}}"
        wrapped = f" sidelemma_{'tactic' if hole.is_tactic else 'term'} {braced}"
        prelude = before(snapshot, command, _FILLING)
        edits = [
            Edit(prelude.span, prelude.text + fill.lemmas),
            Edit(fill.edit.span, wrapped if fill.edit.span != hole.span else wrapped.lstrip()),
            *more,
        ]
        start = command.span.start
        return cls(snapshot.until(command.span.stop).apply(edits), start, start + prelude.growth)

    def errors(self, reports: Sequence[Diagnostic]) -> list[Diagnostic]:
        return [r for r in reports if r.is_error and r.span.start >= self.start]

    def closed(self, reports: Sequence[Diagnostic]) -> int:
        """How many goals. A failure that Lean backtracks over leaves no error, and no count."""
        return sum(r.message.text.count(_CLOSED) for r in reports if r.span.start >= self.start)
