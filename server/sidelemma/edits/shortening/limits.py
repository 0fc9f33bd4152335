"""A raised `maxHeartbeats` that a theorem does not need."""

from sidelemma.edits.syntax import Node
from sidelemma_lean.source.text import Edit, Span

_DEFAULT = 200_000
_MOST_WITHOUT = _DEFAULT // 2
"""A proof that takes more would soon meet the default limit."""


def _is_raised_limit(command: Node) -> bool:
    match [piece.text for piece in command.pieces]:
        case ["set_option", "maxHeartbeats", value] if value.isdecimal():
            return not 0 < int(value) <= _DEFAULT
    return False


def without_raised_limit(command: Node, heartbeats: int) -> Edit | None:
    """A comment beneath the option mostly says why it is there, so then both stay."""
    for prefixed in command.find("in") if heartbeats <= _MOST_WITHOUT else ():
        if len(prefixed.pieces) == 3:
            option, word, rest = prefixed.pieces
            gap = command.source[Span(word.span.stop, rest.span.start)]
            if _is_raised_limit(option) and gap.isspace():
                return Edit(Span(option.span.start, rest.span.start), "")
    return None
