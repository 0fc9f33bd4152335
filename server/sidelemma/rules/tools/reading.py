"""The tools that ask Lean what is there."""

from pydantic import Field

from sidelemma.rules.tools.desk import Desk
from sidelemma.rules.tools.tool import Arguments, tools
from sidelemma_lean.backend import Goal
from sidelemma_lean.source.text import Span
from sidelemma_prompts import clipped

_MOST_FOUND = 20
_MOST_MESSAGES = 30


class _Place(Arguments):
    line: int = Field(ge=1)
    column: int | None = Field(None, ge=1, description="By default, where the line's text starts")


class _Words(Arguments):
    words: str = Field(pattern=r"\S", max_length=200, description="Such as `length filter le`")


class _Pattern(Arguments):
    pattern: str = Field(
        pattern=r"\S",
        max_length=1_000,
        description="A term with `_` or `?a` for unknowns, such as `List.length (List.filter _ _)`",
    )


class _Name(Arguments):
    name: str = Field(pattern=r"\S", max_length=300)


async def goal(desk: Desk, given: _Place) -> str:
    """The goals at a position in a proof, with their hypotheses."""
    snapshot = desk.snapshot
    line = snapshot.line(given.line)
    text = snapshot[line]
    skipped = min(given.column - 1, len(text)) if given.column else len(text) - len(text.lstrip())
    offset = line.start + skipped
    asked = Span(offset, offset) if given.column else line
    for hole in await desk.backend.holes(snapshot, asked):
        if hole.role == "proof":
            goals = [await desk.backend.describe(Goal(hole, i)) for i in range(hole.goals)]
            return clipped("\n\n".join(goal.text for goal in goals), 8_000)
    found = await desk.backend.goals_at(snapshot, offset)
    return clipped("\n\n".join(found), 8_000) or "There is no tactic proof at that position."


async def diagnostics(desk: Desk, given: Arguments) -> str:
    """Lean's errors and warnings, and the lines that have a sorry to prove."""
    snapshot = desk.snapshot
    messages = await desk.backend.messages(snapshot, desk.extent)
    messages.sort(key=lambda message: message.severity != "error")
    lines = [
        f"{m.position.line}:{m.position.column}: {m.severity}: {clipped(m.text, 1_000)}"
        for m in messages[:_MOST_MESSAGES]
    ]
    if len(messages) > _MOST_MESSAGES:
        lines.append(f"and {len(messages) - _MOST_MESSAGES} more")
    sorries = [str(snapshot.position(hole.span.start).line) for hole in await desk.sorries()]
    return "\n".join(
        [*lines, f"Lines with a sorry to prove: {', '.join(sorries[:200]) or 'none'}."]
    )


async def _found(desk: Desk, query: str, by_type: bool) -> str:
    found = await desk.backend.lookup(desk.scope, query, by_type, _MOST_FOUND)
    return "\n".join(clipped(signature, 400) for signature in found) or "Nothing was found."


async def search_by_name(desk: Desk, given: _Words) -> str:
    """Declarations of the file and its imports whose names hold all the words, in any order."""
    return await _found(desk, " ".join(given.words.split()), by_type=False)


async def search_by_type(desk: Desk, given: _Pattern) -> str:
    """Theorems of the file and its imports that hold a term of this shape, then similar ones."""
    await desk.backend.load_premises(desk.snapshot)
    return await _found(desk, given.pattern, by_type=True)


async def print_definition(desk: Desk, given: _Name) -> str:
    """A definition with its body, a type with its constructors, or a theorem's statement."""
    return clipped("\n\n".join(await desk.backend.show(desk.scope, given.name)), 6_000)


TOOLS = tools(goal, diagnostics, search_by_name, search_by_type, print_definition)
