"""A file without its proofs. It is read from the text alone, so no import has to be built."""

from collections.abc import Iterator

from sidelemma_lean.source.commands import Command, commands
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.text import Snapshot, Span

_LONGEST_ENTRY = 400


def _entry(snapshot: Snapshot, command: Command) -> tuple[int, str]:
    code = [token for token in command.tokens if not token.is_docstring] or command.tokens
    is_type = any(word.text in ("structure", "class", "inductive") for word, _ in command.heads)
    is_whole = is_type or len(command.heads) != 1 or not command.value
    stop = command.value.span.start if command.value and not is_whole else command.span.stop
    text = " ".join(without_comments(snapshot[Span(code[0].span.start, stop)]).split())
    if len(text) > _LONGEST_ENTRY:
        text = text[:_LONGEST_ENTRY] + " …"
    if lines := dict.fromkeys(str(snapshot.position(h.span.start).line) for h in command.holes):
        text += f" -- sorry on line {', '.join(lines)}"
    return snapshot.position(code[0].span.start).line, text


def outline(snapshot: Snapshot) -> Iterator[tuple[int, str]]:
    """Each command on one line, with the number of the line on which it starts."""
    for command in commands(snapshot.text):
        yield _entry(snapshot, command)
