"""What can be told from the text alone, for those who write proofs. None of it is a verdict."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from sidelemma_lean.backend import Hole, Policy, assistance
from sidelemma_lean.backend.assistance import Fault, Outlined, Problem
from sidelemma_lean.backend.changes import CompiledCommand, Error, Reach
from sidelemma_lean.fallback import gate
from sidelemma_lean.source.commands import SCOPING, Command, command_at, commands
from sidelemma_lean.source.text import Snapshot, Span

_KINDS: dict[str, Literal["theorem", "example", "definition", "noncomputable"]] = {
    "theorem": "theorem",
    "lemma": "theorem",
    "example": "example",
    "def": "definition",
    "abbrev": "definition",
}
_UNPARSED = re.compile(r"unexpected |expected |unknown tactic|unterminated ")


def outline(text: str) -> Iterator[Outlined]:
    for command in (c for c in commands(text) if len(c.heads) == 1):
        (word, name), value, first = command.heads[0], command.value, command.tokens[0]
        if value and (kind := _KINDS.get(word.text)):
            is_marked = any(token.text == "noncomputable" for token in command.outer)
            yield Outlined(
                "noncomputable" if is_marked and kind == "definition" else kind,
                "" if name is word else name.text,
                first.text if first.is_docstring else None,
                text[name.span.stop : value.span.start],
                text[value.span.start : command.span.stop],
                value.column,
            )


def finished_proofs(text: str, keywords: Sequence[str]) -> list[Span]:
    return [
        Span(command.value.span.start, command.span.stop)
        for command in commands(text)
        if len(command.heads) == 1 and command.heads[0][0].text in keywords
        if command.value and not (command.holes or command.helpers)
    ]


def problem(span: Span, said: str) -> Problem:
    return Problem(span.start, said, bool(_UNPARSED.match(said)), stop=span.stop)


def faults(
    snapshot: Snapshot,
    within: Span,
    problems: Sequence[Problem],
    deprecations: Sequence[Problem],
    policy: Policy,
) -> Iterator[Fault]:
    found = commands(snapshot.text)
    starts = [*(command.span.start for command in found), len(snapshot.text)]
    for command, (start, stop) in zip(found, pairwise(starts), strict=True):
        # Text that stops short is reported at the token after it.
        own = [one for one in problems if start <= one.offset - one.is_syntax < stop]
        warned = tuple(one for one in deprecations if start <= one.offset < stop)
        if (own or warned) and (span := Span(start, stop)).touches(within):
            name = command.heads[0][1].text if command.heads else ""
            value = command.value.span.start if command.value else None
            refused = len(gate.objections(snapshot[span], policy))
            yield Fault(
                snapshot, span, name, command.is_theorem, value, refused, tuple(own), warned
            )


def with_errors(snapshot: Snapshot, errors: Sequence[Error]) -> list[CompiledCommand]:
    starts = [0, *(command.span.start for command in commands(snapshot.text)[1:])]
    found: list[list[Error]] = [[] for _ in starts]
    for error in errors:
        found[bisect_right(starts, snapshot.offset(error.position)) - 1].append(error)
    spans = (Span(*ends) for ends in pairwise([*starts, len(snapshot.text)]))
    return [CompiledCommand(span, tuple(own), ()) for span, own in zip(spans, found, strict=True)]


def _surface(command: Command) -> list[str] | None:
    """All that others see of a plain theorem: its statement, and whether its proof is `rfl`."""
    if not (command.is_theorem and command.value) or command.helpers:
        return None
    stated = [t.text for t in command.tokens if t.span.start < command.value.span.start]
    proof = [token.text for token in command.tokens[len(stated) :]]
    return [*stated, *proof] if proof == [":=", "rfl"] else stated


def reach_of(old: Snapshot, new: Snapshot, start: int) -> Reach:
    """The most that a change to the command at `start` may reach. Lemmas may stand before it."""
    had = command_at(old.text, start)
    stop = had.span.stop + len(new.text) - len(old.text)
    written = [one for one in commands(new.text[:stop]) if one.span.stop > had.span.start]
    if not written or _surface(had) is None or _surface(had) != _surface(written[-1]):
        return Reach(alters_interface=True)

    def names(found: Sequence[Command]) -> tuple[str, ...]:
        return tuple(name.text.rpartition(".")[2] for one in found for _, name in one.heads)

    return Reach(new_names=names(written[:-1]), theorems=names([had]), alters_axioms=True)


def above(hole: Hole, definitions: Sequence[str]) -> Iterator[assistance.CommandAbove]:
    def bearing(command: Command) -> Literal["definition", "scope", "other"]:
        if any(used.endswith(name.text) for _, name in command.heads for used in definitions):
            return "definition"
        is_scope = command.tokens[0].text in {*SCOPING, "open", "import", "set_option"}
        return "scope" if is_scope and not command.heads else "other"

    for command in commands(hole.snapshot.text):
        if command.span.stop <= hole.command.start:
            yield assistance.CommandAbove(command.span, bearing(command))
