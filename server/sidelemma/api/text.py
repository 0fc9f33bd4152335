"""For front ends: reading Lean text without Lean, and the words that results share."""

from sidelemma_lean.backend import falsity
from sidelemma_lean.certify.axioms import STANDARD_AXIOMS
from sidelemma_lean.source.commands import Command, command_at, commands
from sidelemma_lean.source.lexer import comment_spans
from sidelemma_lean.source.text import Encoding, Position

__all__ = [
    "STANDARD_AXIOMS",
    "Command",
    "Encoding",
    "Position",
    "command_at",
    "commands",
    "comment_spans",
    "falsity",
]
