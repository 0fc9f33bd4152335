"""Running a caller's own Lean text among a file's imports and declarations. No gate applies."""

import asyncio
from dataclasses import replace

from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.rules.tools.reading import goals_of, listed
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.commands import Command, command_at, commands
from sidelemma_lean.source.text import Snapshot, Span

_PATIENCE = 3
"""A snippet gets this many times `time`."""
_MOST_GOALS = 12


def _is_header(command: Command) -> bool:
    return any(token.text in ("import", "module", "prelude") for token in command.tokens[:3])


def _text_above(file: Snapshot, line: int | None) -> str:
    """Up to the command on that line; or else up to the last `end`s, so that they close nothing."""
    body = [c for c in commands(file.text) if not _is_header(c)]
    if line:
        below = [command for command in body if command.span.stop > file.line(line).start]
    else:
        below = []
        while body and body[-1].tokens[0].text == "end":
            below.insert(0, body.pop())
    return file.text[: below[0].span.start] if below else file.text + "\n"


def with_snippet(file: Snapshot, code: str, line: int | None) -> tuple[Snapshot, Span]:
    """One that has imports of its own stands alone."""
    has_header = _is_header(command_at(code, 0))
    above = "" if has_header else _text_above(file, line).rstrip(" ")
    above += "\n" if above and not above.endswith("\n") else ""
    return replace(file, text=f"{above}{code}\n"), Span(len(above), len(above) + len(code))


async def run_snippet(
    pool: Pool, file: Snapshot, settings: Settings, code: str, line: int | None
) -> str:
    """Lean's messages, and the goal of each sorry. Lines are those of `code`."""
    text, span = with_snippet(file, code.removeprefix("\ufeff"), line)
    skipped, seconds = text.position(span.start).line - 1, _PATIENCE * settings.time
    async with leased(pool, text, settings) as lease:
        backend = lease.backend
        # Loading what stands above does not count against the snippet's time.
        await backend.messages(text, Span(above := max(span.start - 1, 0), above))
        try:
            async with asyncio.timeout(seconds):
                messages = await backend.messages(text, span)
        except TimeoutError:
            raise SidelemmaError(
                f"The code was stopped after {seconds:g} s. The setting `time` decides that."
            ) from None
        said = listed([m for m in messages if m.position.line > skipped], skipped)
        holes = [hole for hole in await backend.holes(text, span) if hole.role == "proof"]
        for hole in holes[:_MOST_GOALS]:
            number = text.position(hole.span.start).line - skipped
            said.append(f"The sorry on line {number}:\n{await goals_of(backend, hole)}")
    return "\n".join(said) or "Lean accepts it, and has nothing to say."
