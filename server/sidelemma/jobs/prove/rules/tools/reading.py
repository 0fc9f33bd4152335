"""The tools that ask Lean what is there."""

from pydantic import Field

from sidelemma.jobs.prove.rules.tools.context import ToolContext
from sidelemma.jobs.prove.rules.tools.tool import Arguments, tools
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


async def goal(context: ToolContext, given: _Place) -> str:
    """The goals at a position in a proof, with their hypotheses."""
    snapshot = context.snapshot
    line = snapshot.line(given.line)
    text = snapshot[line]
    skipped = min(given.column - 1, len(text)) if given.column else len(text) - len(text.lstrip())
    offset = line.start + skipped
    asked = Span(offset, offset) if given.column else line
    for hole in await context.backend.holes(snapshot, asked):
        if hole.role == "proof":
            goals = [await context.backend.describe(Goal(hole, i)) for i in range(hole.goals)]
            return clipped("\n\n".join(goal.text for goal in goals), 8_000)
    found = await context.backend.goals_at(snapshot, offset)
    return clipped("\n\n".join(found), 8_000) or "There is no tactic proof at that position."


async def diagnostics(context: ToolContext, given: Arguments) -> str:
    """Lean's errors and warnings, and the lines that have a sorry to prove."""
    snapshot = context.snapshot
    messages = await context.backend.messages(snapshot, context.extent)
    messages.sort(key=lambda message: message.severity != "error")
    lines = [
        f"{m.position.line}:{m.position.column}: {m.severity}: {clipped(m.text, 1_000)}"
        for m in messages[:_MOST_MESSAGES]
    ]
    if len(messages) > _MOST_MESSAGES:
        lines.append(f"and {len(messages) - _MOST_MESSAGES} more")
    sorries = [str(snapshot.position(hole.span.start).line) for hole in await context.sorries()]
    return "\n".join(
        [*lines, f"Lines with a sorry to prove: {', '.join(sorries[:200]) or 'none'}."]
    )


async def _found(context: ToolContext, query: str, by_type: bool) -> str:
    found = await context.backend.lookup(context.scope, query, by_type, _MOST_FOUND)
    return "\n".join(clipped(signature, 400) for signature in found) or "Nothing was found."


async def search_by_name(context: ToolContext, given: _Words) -> str:
    """Declarations of the file and its imports whose names hold all the words, in any order."""
    return await _found(context, " ".join(given.words.split()), by_type=False)


async def search_by_type(context: ToolContext, given: _Pattern) -> str:
    """Theorems of the file and its imports that hold a term of this shape, then similar ones."""
    await context.backend.load_premises(context.snapshot)
    return await _found(context, given.pattern, by_type=True)


async def print_definition(context: ToolContext, given: _Name) -> str:
    """A definition with its body, a type with its constructors, or a theorem's statement."""
    return clipped("\n\n".join(await context.backend.show(context.scope, given.name)), 6_000)


TOOLS = tools(goal, diagnostics, search_by_name, search_by_type, print_definition)
