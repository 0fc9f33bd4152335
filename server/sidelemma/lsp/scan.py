"""What the text near the cursor seems to be. This decides what to offer: Lean has the last say."""

import re

from sidelemma.api import Span
from sidelemma_lean.source.lexer import comment_spans

_MARKS = re.compile(r"\A(?:--+|/-[-!]?)|-/\Z")
_NOT_SPACE = re.compile(r"\S")
_THEOREM = re.compile(r"\s*(?:@\[.*\]\s*)?(?:[a-z]+\s+){0,2}(?:theorem|lemma|example)\b")
_UNINDENTED = re.compile(r".*\n(?=[^\s|])", re.DOTALL)


def is_in_comment(text: str, selection: Span) -> bool:
    """Whether something is selected, and begins in a comment."""
    if not (found := _NOT_SPACE.search(text, selection.start, selection.stop)):
        return False
    return any(span.stop > found.start() for span in comment_spans(text, found.end()))


def only_comments(text: str, selection: Span) -> str:
    """The selection, with spaces in place of code and of the marks around comments."""
    kept, done = [], 0
    for span in comment_spans(text, selection.stop):
        words = _MARKS.sub(lambda mark: " " * len(mark[0]), text[span.start : span.stop])
        kept += [_NOT_SPACE.sub(" ", text[done : span.start]), words]
        done = span.stop
    return "".join(kept).ljust(selection.stop)[selection.start : selection.stop]


def starts_theorem(line: str) -> bool:
    return _THEOREM.match(line) is not None


def lead_up(text: str, hole: Span) -> Span:
    """From the last unindented line through the hole: roughly, what its goal was made from."""
    earlier = _UNINDENTED.match(text, 0, hole.start)
    return Span(earlier.end() if earlier else 0, hole.stop)
