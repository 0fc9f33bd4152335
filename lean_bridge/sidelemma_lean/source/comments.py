"""A user's comments, and keeping them through an edit."""

import re
from collections import Counter
from collections.abc import Callable

from sidelemma_lean.source.lexer import Token, scan
from sidelemma_lean.source.text import Edit, Snapshot, Span

_PLACEHOLDER = re.compile(r"(?:--|/-)\ue000(\d+)(?:-/)?")


def comments_in(text: str) -> list[Token]:
    return [token for token in scan(text) if token.kind == "comment"]


def _with_each(text: str, change: Callable[[int, Token], str]) -> str:
    pieces, done = [], 0
    for number, comment in enumerate(comments_in(text)):
        pieces += [text[done : comment.span.start], change(number, comment)]
        done = comment.span.stop
    return "".join(pieces) + text[done:]


def without_comments(text: str) -> str:
    return _with_each(text, lambda *_: " ")


def outside_comments(text: str, change: Callable[[str], str]) -> str:
    """The text after a change that does not see what its comments say."""

    def placeholder(number: int, comment: Token) -> str:
        return f"--\ue000{number}" if comment.text.startswith("--") else f"/-\ue000{number}-/"

    comments, changed = comments_in(text), change(_with_each(text, placeholder))
    return _PLACEHOLDER.sub(lambda found: comments[int(found[1])].text, changed)


def _words(comment: Token) -> str:
    return " ".join(comment.text.split())


def lost_comments(old: str, new: str) -> list[Token]:
    kept = Counter(map(_words, comments_in(new)))
    lost = []
    for comment in comments_in(old):
        kept[_words(comment)] -= 1
        if kept[_words(comment)] < 0:
            lost.append(comment)
    return lost


def orphans_comment(snapshot: Snapshot, edit: Edit) -> bool:
    """Whether an edit of whole steps would part a comment from the steps that it is about.

    A comment is about the step on its own line, or else about those up to the next comment.
    """
    old = snapshot[edit.span]
    lost = lost_comments(old, edit.text)
    if edit.text or not lost:
        return bool(lost)
    # A deletion runs up to the next step, and so covers the comments above that.
    code = without_comments(old).rstrip()
    if not old.startswith(code) or "\n" not in old[len(code) : lost[0].span.start]:
        return True
    before = snapshot.text[: edit.span.start].rstrip()
    return any(comment.span.stop >= len(before) for comment in comments_in(before)[-1:])


def keeping_comments(snapshot: Snapshot, edit: Edit) -> Edit:
    """The edit, with the comments that it would drop: after its text, or on lines above it."""
    start, old = edit.span.start, snapshot[edit.span]
    lost = lost_comments(old, edit.text)
    while lost and not old[lost[-1].span.stop :].strip():  # These stay where they are.
        old = old[: lost.pop().span.start].rstrip()
    span, newline = Span(start, start + len(old)), snapshot.newline_at(start)
    texts = [comment.text.rstrip() for comment in lost]
    if not edit.text.strip():
        indent = " " * (snapshot.position(start + len(old) - len(old.lstrip())).column - 1)
        lines = [*texts, ""] if texts and old != snapshot[edit.span] else texts
        return Edit(span, "".join(newline + indent + line for line in lines) + edit.text)
    blank = edit.text[: len(edit.text) - len(edit.text.lstrip())]
    column = len((" " * (snapshot.position(start).column - 1) + blank).rpartition("\n")[2])
    above = "".join(text + newline + " " * column for text in texts)
    ends_in_comment = any(
        comment.text.startswith("--") and comment.span.stop == len(edit.text)
        for comment in comments_in(edit.text)
    )
    rest_of_line = snapshot.text[span.stop :].partition("\n")[0].strip()
    below = newline + " " * (column + 1) if ends_in_comment and rest_of_line else ""
    return Edit(span, blank + above + edit.text.lstrip() + below)
