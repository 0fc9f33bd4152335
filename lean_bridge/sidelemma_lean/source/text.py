"""Snapshots, spans and edits: the only place that converts between ways of counting text.

An offset counts code points from the start of the text, as it is on disk or in the editor.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Literal, Self

from sidelemma_lean.errors import SidelemmaError

Encoding = Literal["utf-8", "utf-16", "utf-32"]

WIDTH = 100
"""Of the lines that we write."""
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
# Generous on purpose, since a file with no match is skipped: Lean reads `2sorry` as two tokens.
_HOLE_WORD = re.compile(
    r"(?<![A-Za-z_])(?:sorry(?:Ax)?|admit|(?<![.(])stop(?=\s+[^\s:=]))(?![A-Za-z0-9_'])"
)
_LONE_RETURN = re.compile("\r(?!\n)")

before_reading: ContextVar[Callable[[Path], None]] = ContextVar(
    "before_reading", default=lambda _: None
)
"""Raises for a file that must not be read. A job sets it once, for all the layers that read."""


@dataclass(frozen=True, order=True)
class Span:
    start: int
    stop: int

    def touches(self, other: "Span") -> bool:
        return self.start <= other.stop and other.start <= self.stop

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.stop <= self.stop


@dataclass(frozen=True, order=True)
class Position:
    """Counted from 1, the column in code points. As in Lean, only a line feed ends a line."""

    line: int
    column: int


@dataclass(frozen=True)
class Edit:
    span: Span
    text: str

    @property
    def growth(self) -> int:
        return len(self.text) - (self.span.stop - self.span.start)


def follow(span: Span, edits: Iterable[Edit]) -> Span | None:
    """Where `span` is after edits made at once, or None if one of them changed it."""
    shift = 0
    for edit in edits:
        if edit.span.stop <= span.start:
            shift += edit.growth
        elif edit.span.start < span.stop:
            return None
    return Span(span.start + shift, span.stop + shift)


def stretch(span: Span, edit: Edit) -> Span | None:
    """Like `follow`, but the span takes in edits within it and at its end."""
    if edit.span.stop <= span.start or span.stop < edit.span.start:
        return follow(span, [edit])
    if edit.span.start <= span.start and span.stop <= edit.span.stop:
        return None
    stop = max(span.stop, edit.span.stop) + edit.growth
    return Span(min(span.start, edit.span.start), stop)


def _shared_start(a: str, b: str) -> int:
    lengths = range(1, min(len(a), len(b)) + 1)
    return bisect_right(lengths, False, key=lambda length: a[:length] != b[:length])


def narrowed(edit: Edit, snapshot: "Snapshot") -> Edit:
    """The same change, without the text at either end that it leaves as it was."""
    old, new = snapshot[edit.span], edit.text
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    if old == new:  # An empty edit inside a span would count as changing it.
        return Edit(Span(0, 0), "")
    return Edit(Span(edit.span.start + head, edit.span.stop - tail), new[head : len(new) - tail])


@dataclass(frozen=True)
class Snapshot:
    """One version of one file. The path decides its project, and need not exist."""

    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            before_reading.get()(path)
            return cls.decode(path, path.read_bytes())
        except OSError as error:
            raise SidelemmaError(
                f"cannot read {path}: {error.strerror}. Check the path and its permissions."
            ) from error

    @classmethod
    def decode(cls, path: Path, content: bytes) -> Self:
        try:
            text = content.decode("utf-8")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise SidelemmaError(
                f"{path} is not valid UTF-8 (line {line}). Save it as UTF-8."
            ) from error
        if text.startswith("\ufeff"):
            raise SidelemmaError(
                f"{path} starts with a byte order mark, which Lean rejects. "
                "Save it as UTF-8 without BOM."
            )
        if "\n" not in text and "\r" in text:
            raise SidelemmaError(
                f"{path} ends its lines with carriage returns alone, which Lean rejects. "
                "Save it with LF or CRLF line endings."
            )
        return cls(path, text)

    def is_on_disk(self) -> bool:
        """The file holds this text, whatever its line endings."""
        try:
            stored = Snapshot.read(self.path).text
        except SidelemmaError:
            return False
        return stored.replace("\r\n", "\n") == self.text.replace("\r\n", "\n")

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.stop]

    def until(self, stop: int) -> "Snapshot":
        return Snapshot(self.path, self.text[:stop])

    def apply(self, edits: Iterable[Edit]) -> Self:
        """The text after edits that all refer to this version and do not overlap."""
        pieces, done = [], 0
        for edit in sorted(edits, key=lambda edit: edit.span):
            if edit.span.start < done:
                raise ValueError("edits overlap")
            pieces += [self.text[done : edit.span.start], edit.text]
            done = edit.span.stop
        return replace(self, text="".join(pieces) + self.text[done:])

    @cached_property
    def _line_starts(self) -> list[int]:
        lengths = [len(line) + 1 for line in self.text.split("\n")]
        return [0, *accumulate(lengths[:-1])]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset)
        return Position(line, offset - self._line_starts[line - 1] + 1)

    def offset(self, position: Position) -> int:
        return self._line_starts[position.line - 1] + position.column - 1

    def line(self, number: int) -> Span:
        """The line without its ending; past the last line, an empty span at the end."""
        if number > len(self._line_starts):
            return Span(len(self.text), len(self.text))
        start = self._line_starts[number - 1]
        if number == len(self._line_starts):
            return Span(start, len(self.text))
        content = self.text[start : self._line_starts[number] - 1]
        return Span(start, start + len(content.removesuffix("\r")))

    def newline_at(self, offset: int) -> str:
        """The ending of the line at `offset`, or for the last line that of the one before."""
        end = self.text.find("\n", offset)
        end = self.text.rfind("\n") if end < 0 else end
        return "\r\n" if end > 0 and self.text[end - 1] == "\r" else "\n"

    @cached_property
    def possible_holes(self) -> list[Span]:
        """Every word that could be a hole, comments and strings included. Lean has the last say."""
        return [Span(*match.span()) for match in _HOLE_WORD.finditer(self.text)]

    @cached_property
    def _editor_line_starts(self) -> list[int]:
        if not _LONE_RETURN.search(self.text):
            return self._line_starts
        return [0, *(match.end() for match in re.finditer("\r\n|\r|\n", self.text))]

    def editor_position(self, offset: int, encoding: Encoding) -> tuple[int, int]:
        """The line and character from 0, as the Language Server Protocol counts them."""
        line = bisect_right(self._editor_line_starts, offset) - 1
        codec, width = _CODECS[encoding]
        before = self.text[self._editor_line_starts[line] : offset]
        return line, len(before.encode(codec, "surrogatepass")) // width

    def editor_offset(self, line: int, character: int, encoding: Encoding) -> int:
        """The inverse of `editor_position`; a place past the end of a line means its end."""
        starts = self._editor_line_starts
        if line >= len(starts):
            return len(self.text)
        stop = starts[line + 1] if line + 1 < len(starts) else len(self.text)
        codec, width = _CODECS[encoding]
        offset, remaining = starts[line], character * width
        for letter in self.text[offset:stop].rstrip("\r\n"):
            remaining -= len(letter.encode(codec, "surrogatepass"))
            if remaining < 0:
                break
            offset += 1
        return offset
