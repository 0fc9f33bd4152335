"""A guess at a proof's applications, and at its tactics that take a list of lemmas."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.lexer import BRACKETS, Token, tokens
from sidelemma_lean.source.text import WIDTH, Edit, Snapshot, Span

_KEYWORDS = {"at", "with", "using", "by", "fun", "then", "else", "generalizing", "in", "from", "if"}
_KEYWORDS |= {"match", "have", "show", "exact", "apply", "refine", "rw", "simp", "only", "obtain"}
_KEYWORDS |= {"rcases", "cases", "induction", "intro", "intros", "case", "next", "calc", "let"}
_KEYWORDS |= {"suffices", "exists", "specialize", "unfold", "subst", "rename_i", "replace"}
_BINDERS = frozenset(
    {"fun", "have", "intro", "intros", "case", "next", "let", "at", "rename_i", "|"}
)
_WITH_LISTS = frozenset({"simp", "simp_all", "simpa", "dsimp", "grind", "rw", "rwa", "simp_rw"})
_ENDINGS = frozenset({*BRACKETS.values(), ",", ";"})
_PROJECTIONS = re.compile(r"(?:\.[\w'!?]+)*")


def _past_group(found: Sequence[Token], at: int) -> int:
    """Of the token there, with all that it opens."""
    depth = 0
    for stop, token in enumerate(found[at:], at + 1):
        depth += (token.text in BRACKETS) - (token.text in BRACKETS.values())
        if depth <= 0:
            return stop
    return len(found)


@dataclass(frozen=True)
class Application:
    span: Span
    head: str
    arguments: tuple[str, ...]


def _is_atom(token: Token) -> bool:
    is_word = token.kind in ("name", "literal") and token.text not in _KEYWORDS
    return is_word or token.text in ("(", "⟨", "‹", "[")


def _line_end(found: Sequence[Token], at: int) -> int:
    """Past the tokens from there to the end of their line, or of the brackets around them."""
    at = _past_group(found, at)
    while at < len(found) and not found[at].starts_line and found[at].text not in _ENDINGS:
        at = _past_group(found, at)
    return at


def _arguments(text: str, found: Sequence[Token], at: int) -> Iterator[tuple[str, int]]:
    """Of the name at that index, each with its end. They go on in lines that are indented more."""
    indent = next((t.column for t in found[at::-1] if t.starts_line), 0)
    stop, at = found[at].span.stop, at + 1
    while at < len(found) and (first := found[at]).span.start > stop:
        if first.starts_line and (first.column <= indent or first.text not in ("(", "⟨")):
            return
        if first.text == "<|" and at + 1 < len(found):
            stop = found[_line_end(found, at + 1) - 1].span.stop
            yield f"({text[found[at + 1].span.start : stop]})", stop
        if not _is_atom(first):
            return
        end = _PROJECTIONS.match(text, found[_past_group(found, at) - 1].span.stop)
        stop = end.end() if end else stop
        yield text[first.span.start : stop], stop
        at = next((n for n in range(at, len(found)) if found[n].span.start >= stop), len(found))


def applications(snapshot: Snapshot, within: Span) -> Iterator[Application]:
    """Each name that starts a term, with its arguments."""
    found = tokens(text := snapshot[within])
    for at, head in enumerate(found[1:], 1):
        before = found[at - 1]
        is_argument = before.text in (")", "⟩", "]", "›", ".") or (
            before.kind != "symbol" and before.text not in _KEYWORDS
        )
        if (
            head.kind == "name"
            and _is_atom(head)
            and not is_argument
            and before.text not in _BINDERS
        ):
            given = [*_arguments(text, found, at)]
            stop = given[-1][1] if given else head.span.stop
            span = Span(within.start + head.span.start, within.start + stop)
            yield Application(span, head.text, tuple(argument for argument, _ in given))


@dataclass(frozen=True)
class Listing:
    """Such as `simp only [a, b]`, or a bare `grind`."""

    tactic: str
    name: Span
    is_only: bool
    place: Span
    """Of the list, with the space before it. It is empty if there is none."""
    lemmas: tuple[str, ...]

    def listing(self, lemmas: Sequence[str]) -> Edit:
        return Edit(self.place, f" [{', '.join(lemmas)}]" if lemmas else "")

    def adding(self, lemma: str) -> Edit:
        end = Span(self.place.stop - 1, self.place.stop - 1)
        return Edit(end, f", {lemma}") if self.lemmas else self.listing([lemma])


def _items(text: str, found: Sequence[Token]) -> Iterator[str]:
    at = start = 0
    while at <= len(found):
        if at == len(found) or found[at].text == ",":
            if start < at:
                yield text[found[start].span.start : found[at - 1].span.stop]
            start = at = at + 1
        else:
            at = _past_group(found, at)


def listings(text: str, offset: int = 0) -> Iterator[Listing]:
    """Their places are those of a file in which the text stands at `offset`."""
    found = tokens(text)
    for at, word in enumerate(found):
        if word.text not in _WITH_LISTS:
            continue
        later, is_only = at + 1, False
        while later < len(found) and not (token := found[later]).starts_line:
            if token.text not in ("(", "+", "-", "only"):
                break
            is_only |= token.text == "only"
            later = min(len(found), _past_group(found, later) + (token.text in "+-"))
        start = stop = found[later - 1].span.stop
        lemmas: tuple[str, ...] = ()
        if later < len(found) and found[later].text == "[":
            end = _past_group(found, later)
            stop = found[end - 1].span.stop
            lemmas = tuple(map(without_comments, _items(text, found[later + 1 : end - 1])))
        name = Span(offset + word.span.start, offset + word.span.stop)
        yield Listing(word.text, name, is_only, Span(offset + start, offset + stop), lemmas)


def filled_list(snapshot: Snapshot, start: int, head: str, lemmas: Sequence[str]) -> str:
    """A tactic that is to stand at `start`, with its list filled to the width of a line."""
    column = snapshot.position(start).column - 1
    line = snapshot.text[start - column : start]
    margin = len(line) - len(line.lstrip(" ·")) + 2
    indent = snapshot.newline_at(start) + " " * margin
    text, width = f"{head} [", column + len(head) + 2
    for at, lemma in enumerate(lemmas):
        is_full = at > 0 and width + len(lemma) + 3 > WIDTH
        if at > 0:
            text += "," + (indent if is_full else " ")
        text += lemma
        width = (margin if is_full else width + 2) + len(lemma)
    return f"{text}]" if lemmas else head
