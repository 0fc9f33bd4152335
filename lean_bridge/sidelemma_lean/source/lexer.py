"""Lean text as tokens. It knows comments, literals and names, and no declared notation."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from sidelemma_lean.source.text import Span

Kind = Literal["comment", "literal", "name", "symbol"]

_PART = r"(?:«[^»]*»|(?![λΠΣ])[^\W\d](?:(?![λΠΣ])[\w'!?])*)"
NAME = re.compile(rf"{_PART}(?:\.{_PART})*")
_TOKEN = re.compile(
    r"(?P<comment>--[^\n]*|/-)"
    r"""|(?P<literal>r(?P<hashes>\#*)"(?s:.*?)"(?P=hashes)|"(?>(?s:[^"\\]++|\\.)*)"|"""
    r"(?<!\])'(?:\\.[0-9a-fA-F]*|[^\\'\n])'|\d+)"
    rf"|(?P<name>#?{NAME.pattern})|(?P<symbol>:=|=>|<;>|@\[|`\(|\|\||<\||\|>|\S)"
)
_NESTING = re.compile(r"/-|-/")
_DOUBTFUL = re.compile(r"""^r|^'"|\{(?![^{}'«/\\-]*\})""")
"""Literals after which Lean may be inside a string where we are not, or the reverse."""
BRACKETS = dict(zip("([{⟨⦃⟦‹", ")]}⟩⦄⟧›", strict=True)) | {"@[": "]", "`(": ")"}


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str
    span: Span
    column: int
    starts_line: bool
    """But for comments."""

    @property
    def is_docstring(self) -> bool:
        return self.text.startswith("/--")

    @property
    def is_hole(self) -> bool:
        return self.text in ("sorry", "admit")


def comment_end(text: str, start: int) -> int:
    """Of the block comment that opens at `start`."""
    depth = 1
    for mark in _NESTING.finditer(text, start + 3):  # In `/-/`, the second slash closes nothing.
        depth += 1 if mark[0] == "/-" else -1
        if depth == 0:
            return mark.end()
    return len(text)


def scan(text: str) -> Iterator[Token]:
    at, last, line, searched = 0, -1, 0, 0
    while found := _TOKEN.search(text, at):
        start = found.start()
        at = comment_end(text, start) if found[0] == "/-" else found.end()
        kind = next(kind for kind in get_args(Kind) if found[kind])
        line, searched = max(line, text.rfind("\n", searched, start) + 1), start
        yield Token(kind, text[start:at], Span(start, at), start - line, last < line)
        last = last if kind == "comment" else at - 1


@functools.lru_cache(maxsize=8)
def tokens(text: str) -> tuple[Token, ...]:
    """Without comments, except docstrings."""
    return tuple(t for t in scan(text) if t.kind != "comment" or t.is_docstring)


def code_of(text: str) -> str:
    """With blanks for the comments that Lean is sure to take for comments."""
    pieces, done = [], 0
    for token in scan(text):
        follows_symbol = re.match(r"[^\w\s)\]}⟩,]", text[token.span.start - 1 : token.span.start])
        if token.kind == "literal" and _DOUBTFUL.search(token.text):
            break
        if token.kind == "comment" and follows_symbol:  # It may be part of a notation.
            break
        if token.kind == "comment":
            pieces += [text[done : token.span.start], re.sub(r"[^\n]", " ", token.text)]
            done = token.span.stop
    return "".join(pieces) + text[done:]


def with_depth(found: Iterable[Token]) -> Iterator[tuple[Token, tuple[str, ...]]]:
    """Each with the brackets that are open around it. A line in column 0 forgets a stray one."""
    around: tuple[str, ...] = ()
    for token in found:
        if around and token.text == BRACKETS[around[-1]]:
            around = around[:-1]
        elif token.column == 0 and token.text in ("theorem", "lemma", "def", "example"):
            around = ()
        yield token, around
        if token.text in BRACKETS:
            around += (token.text,)
