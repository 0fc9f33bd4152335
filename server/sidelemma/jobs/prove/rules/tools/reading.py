"""The tools that ask Lean what is there."""

from collections.abc import Sequence

from pydantic import Field

from sidelemma.jobs.prove.rules.tools.context import ToolContext
from sidelemma.jobs.prove.rules.tools.tool import Arguments, tools
from sidelemma_lean.backend import Backend, Goal, Hole, Message
from sidelemma_lean.errors import SidelemmaError
from sidelemma_prompts import clipped

_MOST_FOUND = 20
_MOST_MESSAGES = 30


class _Place(Arguments):
    line: int = Field(ge=1)
    column: int | None = Field(None, ge=1, description="By default, where the line's text starts")
    premises: bool = Field(False, description="Also list the theorems likeliest to prove the goal")


class _InScope(Arguments):
    line: int | None = Field(None, ge=1, description="Read names as on this line")


class _Words(_InScope):
    words: str = Field(pattern=r"\S", max_length=200, description="Such as `length filter le`")


class _Pattern(_InScope):
    pattern: str = Field(
        pattern=r"\S",
        max_length=1_000,
        description="A term with `_` or `?a` for unknowns, such as `List.length (List.filter _ _)`",
    )


class _Name(_InScope):
    name: str = Field(pattern=r"\S", max_length=300)


async def goals_of(backend: Backend, hole: Hole) -> str:
    goals = [await backend.describe(Goal(hole, index)) for index in range(hole.goals)]
    return clipped("\n\n".join(goal.text for goal in goals), 8_000)


def _signatures(found: Sequence[str]) -> str:
    return "\n".join(clipped(signature, 400) for signature in found) or "Nothing was found."


async def goal(context: ToolContext, given: _Place) -> str:
    """The goals at a position in a proof, with their hypotheses."""
    backend = context.backend
    if given.premises:
        there = await context.goal_at(given.line, given.column)
        premises = _signatures(await backend.relevant(Goal(there), _MOST_FOUND))
        return f"{await goals_of(backend, there)}\n\nTheorems that may be of use:\n{premises}"
    if hole := await context.own_sorry(given.line, given.column):
        return await goals_of(backend, hole)
    found = await backend.goals_at(context.snapshot, context.offset(given.line, given.column))
    return clipped("\n\n".join(found), 8_000) or "There is no tactic proof at that position."


def listed(messages: Sequence[Message], skipped_lines: int = 0) -> list[str]:
    """The errors first."""
    ordered = sorted(messages, key=lambda message: message.severity != "error")
    lines = [
        f"{m.position.line - skipped_lines}:{m.position.column}: {m.severity}: "
        + clipped(m.text, 4_000 if m.severity == "information" else 1_000)
        for m in ordered[:_MOST_MESSAGES]
    ]
    more = len(messages) - _MOST_MESSAGES
    return [*lines, f"and {more} more"] if more > 0 else lines


async def diagnostics(context: ToolContext, given: Arguments) -> str:
    """Lean's errors and warnings, and the lines that have a sorry to prove."""
    snapshot = context.snapshot
    lines = listed(await context.backend.messages(snapshot, context.extent))
    sorries = [str(snapshot.position(hole.span.start).line) for hole in await context.sorries()]
    return "\n".join(
        [*lines, f"Lines with a sorry to prove: {', '.join(sorries[:200]) or 'none'}."]
    )


async def _found(context: ToolContext, line: int | None, query: str, by_type: bool) -> str:
    scope = await context.scope(line)
    return _signatures(await context.backend.lookup(scope, query, by_type, _MOST_FOUND))


async def search_by_name(context: ToolContext, given: _Words) -> str:
    """Declarations of the file and its imports whose names hold all the words, in any order."""
    return await _found(context, given.line, " ".join(given.words.split()), by_type=False)


async def search_by_type(context: ToolContext, given: _Pattern) -> str:
    """Theorems of the file and its imports that hold a term of this shape, then similar ones."""
    await context.backend.load_premises(context.snapshot)
    return await _found(context, given.line, given.pattern, by_type=True)


async def print_definition(context: ToolContext, given: _Name) -> str:
    """A definition with its body, a type with its constructors, or a theorem's statement."""
    backend, scope, name = context.backend, await context.scope(given.line), given.name.strip()
    try:
        return clipped("\n\n".join(await backend.show(scope, name)), 6_000)
    except SidelemmaError as error:
        if near := await backend.lookup(scope, name.rpartition(".")[2], by_type=False, count=5):
            raise SidelemmaError(f"{error}\nNames like it:\n{_signatures(near)}") from error
        raise


TOOLS = tools(goal, diagnostics, search_by_name, search_by_type, print_definition)
