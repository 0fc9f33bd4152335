"""Where the text seems to have holes. This only decides what to offer: Lean has the last say."""

import re

from sidelemma.api import Span
from sidelemma_lean.source.lexer import comment_end

_OPAQUE = r"""
    --[^\n]*+
  | /- (?>(?: [^-/]++ | -(?!/) | /(?!-) )*) -/
  | "(?>(?: [^"\\]++ | \\. )*)"
  | '\\?"' | «[^»\n]*+» | \#".*?"\#
  | /(?!-) | \#(?!") | [-'«]
"""
"""Comments, strings and quoted names; and the letters that start those, where they start none."""
# This runs after every keystroke, so one match passes over all that is of no interest.
# Groups are atomic and not possessive: Python matches `(...)*+` wrongly before 3.11.5.
_FLAGS = re.DOTALL | re.VERBOSE
_SKIP = re.compile(rf"""(?: [^-/"'«\#]++ | {_OPAQUE} )*""", _FLAGS)
_NEXT = re.compile(
    rf"""(?>(?: [^-/"'«\#sa]++ | s(?!orry) | a(?!dmit) | {_OPAQUE} | ["\#] )*) (sorry|admit|/-)""",
    _FLAGS,
)
_WORD = re.compile("sorry|admit")
_OPENING = re.compile(rf"(?P<line>--+) | (?P<block>/-[-!]?) | {_OPAQUE}", _FLAGS)
_NOT_SPACE = re.compile(r"\S")
_NAME_LETTER = re.compile(r"[\w'!?]")
_THEOREM = re.compile(r"\s*(?:@\[.*\]\s*)?(?:[a-z]+\s+){0,2}(?:theorem|lemma|example)\b")
_UNINDENTED = re.compile(r".*\n(?=[^\s|])", re.DOTALL)


def _stands_alone(text: str, start: int, stop: int) -> bool:
    before = text[start - 1 : start] if start else ""
    return not (before.isalpha() or before in ("_", ".") or _NAME_LETTER.match(text, stop))


def holes_in(text: str, lines: Span | None = None) -> list[Span]:
    """Each `sorry` and `admit` outside comments and strings: all, or those on some whole lines."""
    lines = lines or Span(0, len(text))
    if not _WORD.search(text, lines.start, lines.stop):
        return []
    holes, offset = [], 0
    while offset < lines.stop:
        if offset < lines.start and (skipped := _SKIP.match(text, offset, lines.start)):
            offset = skipped.end()
        if not (token := _NEXT.match(text, offset)):
            break
        start, offset = token.span(1)
        if token[1] == "/-":
            offset = comment_end(text, start)
        elif lines.start <= start < lines.stop and _stands_alone(text, start, offset):
            holes.append(Span(start, offset))
    return holes


def is_in_comment(text: str, selection: Span) -> bool:
    """Whether something is selected, and seems to begin in a comment."""
    if not (found := _NOT_SPACE.search(text, selection.start, selection.stop)):
        return False
    start = found.start()
    line = text[text.rfind("\n", 0, start) + 1 : start + 2]
    return "--" in line or text.rfind("/-", 0, start + 2) > text.rfind("-/", 0, start)


def only_comments(text: str, selection: Span) -> str:
    """The selection, with spaces in place of code and of the marks around comments."""
    kept, offset, done = [], 0, 0
    while found := _OPENING.search(text, offset, selection.stop):
        start = offset = found.end()
        if found["line"]:
            stop = offset = len(text) if (end := text.find("\n", start)) < 0 else end
        elif found["block"]:
            offset = comment_end(text, found.start())
            stop = offset - 2 * text.endswith("-/", start, offset)
        else:
            continue
        kept += [_NOT_SPACE.sub(" ", text[done:start]), text[start:stop]]
        done = stop
    return "".join(kept).ljust(selection.stop)[selection.start : selection.stop]


def starts_theorem(line: str) -> bool:
    return _THEOREM.match(line) is not None


def lead_up(text: str, hole: Span) -> Span:
    """From the last unindented line through the hole: roughly, what its goal was made from."""
    earlier = _UNINDENTED.match(text, 0, hole.start)
    return Span(earlier.end() if earlier else 0, hole.stop)
