"""What the text near the cursor seems to be. This decides what to offer: Lean has the last say."""

import re

from sidelemma.api import Span
from sidelemma_lean.source.lexer import comment_spans

_MARKS = re.compile(r"\A(?:--+|/-[-!]?)|-/\Z")
_NOT_SPACE = re.compile(r"\S")
_MODIFIERS = r"[ \t]*(?:/--.*?-/\s*)?(?:@\[.*\]\s*)?(?:[a-z]+[ \t]+){0,2}?"
_THEOREM = re.compile(rf"{_MODIFIERS}(theorem|lemma|example)\b")
_DECLARATION = re.compile(
    rf"{_MODIFIERS}(?:(example|instance(?=\s*[:({{\[]))\b"
    r"|(?:theorem|lemma|def|abbrev|instance|opaque)\s+((?:«[^»\n]*»|[^\s:({\[⦃])+))"
)
_WHOLE_DEFINITION = re.compile(
    rf"{_MODIFIERS}(?:def|abbrev|opaque)\s(?>(?s:.*?):=)\s*(?:by\s+)?\w+"
)
_NEXT_COMMAND = re.compile(
    r"\n(?!--|(?:sorry|admit|by|where|termination_by|decreasing_by)\b)[^\s|]"
)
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


def theorem_keyword(line: str) -> str | None:
    """`theorem`, `lemma` or `example`, if the line begins one."""
    found = _THEOREM.match(line)
    return found[1] if found else None


def declared_name(text: str, start: int) -> str:
    """Of the declaration that begins there; its keyword if it has no name."""
    found = _DECLARATION.match(text, start)
    return (found[1] or found[2]).rstrip(".") if found else ""


def declaration_from(text: str, line: Span) -> Span:
    """From its first line up to the next that is not indented."""
    following = _NEXT_COMMAND.search(text, line.stop)
    return Span(line.start, following.start() if following else len(text))


def is_whole_definition(text: str, hole: Span) -> bool:
    """Such a hole nearly always stands for data."""
    return bool(_WHOLE_DEFINITION.fullmatch(text, lead_up(text, hole).start, hole.stop))


def lead_up(text: str, hole: Span) -> Span:
    """From the last unindented line through the hole: roughly, what its goal was made from."""
    earlier = _UNINDENTED.match(text, 0, hole.start)
    return Span(earlier.end() if earlier else 0, hole.stop)
