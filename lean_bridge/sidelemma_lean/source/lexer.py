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
_LINE_COMMENT = r"--[^\n]*+"
# Groups are atomic and not possessive: Python matches `(...)*+` wrongly before 3.11.5.
_FLAT_COMMENT = r"/-.(?>(?:[^-/]++|-(?!/)|/(?!-))*)-/"
_AFTER_R = r"""(?<=r)(?<![\w'.]r)(?P<hashes>\#*)".*?"(?P=hashes)"""
_STRING = r'"(?>(?:[^"\\]++|\\.)*)"'
_CHARACTER = r"(?<![\w'\]])'(?:\\.[0-9a-fA-F]*|[^\\'\n])'"
_TOKEN = re.compile(
    rf"(?P<comment>{_LINE_COMMENT}|/-)|(?P<literal>r{_AFTER_R}|{_STRING}|{_CHARACTER}|\d+)"
    rf"|(?P<name>#?{NAME.pattern})|(?P<symbol>:=|=>|<;>|@\[|`\(|\|\||<\||\|>|\S)",
    re.DOTALL,
)
_QUOTED = rf"{_AFTER_R}|{_STRING}|{_CHARACTER}|«[^»]*+»"
_NEXT_COMMENT = re.compile(
    rf"""(?>(?:[^-/"'«#]++|{_QUOTED}|(?!--|/-).)*)({_LINE_COMMENT}|/-)""", re.DOTALL
)
_NEXT_HOLE = re.compile(
    rf"""(?>(?:[^-/"'«#sa]++|{_LINE_COMMENT}|{_FLAT_COMMENT}|{_QUOTED}|(?!sorry|admit|/-).)*)"""
    r"(sorry|admit|/-)",
    re.DOTALL,
)
_ALONE = re.compile(r"(?<![\w.#])\w{5}(?![\w'!?]|\.[^\W\d])")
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


def _skim(pattern: re.Pattern[str], text: str, stop: int) -> Iterator[Span]:
    """Far quicker than `scan`, since one match passes over all that is of no interest."""
    at = 0
    while (found := pattern.match(text, at)) and (start := found.start(pattern.groups)) < stop:
        at = comment_end(text, start) if found[pattern.groups] == "/-" else found.end()
        yield Span(start, at)


def comment_spans(text: str, stop: int) -> Iterator[Span]:
    """Of the comments that begin before `stop`."""
    return _skim(_NEXT_COMMENT, text, stop)


def holes_in(text: str, lines: Span | None = None) -> list[Span]:
    """Each `sorry` and `admit` outside comments and strings: all, or those on some whole lines."""
    lines = lines or Span(0, len(text))
    if all(text.find(word, lines.start, lines.stop) < 0 for word in ("sorry", "admit")):
        return []
    found = _skim(_NEXT_HOLE, text, lines.stop)
    return [span for span in found if span.start >= lines.start and _ALONE.match(text, span.start)]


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
