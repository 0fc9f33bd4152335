"""A guess at where a file's commands begin and end.

Probes are put at these places, so a wrong guess is a syntax error, and never a wrong verdict.
"""

import functools
from dataclasses import dataclass
from itertools import pairwise

from sidelemma_lean.source.lexer import Token, tokens, with_depth
from sidelemma_lean.source.text import Span

THEOREMS = frozenset({"theorem", "lemma", "example"})
DECLARING = THEOREMS | {"def", "abbrev", "instance", "opaque", "axiom"}
DECLARING |= {"structure", "class", "inductive"}
SCOPING = frozenset({"namespace", "section", "end", "variable", "universe", "include", "omit"})
SYNTAX = frozenset({"macro", "macro_rules", "syntax", "notation", "elab", "elab_rules"})
SYNTAX |= {"infix", "infixl", "infixr", "prefix", "postfix", "declare_syntax_cat"}
KEYWORDS = DECLARING | SCOPING | SYNTAX | {"mutual", "attribute", "export", "import"}
_MODIFIERS = {"private", "protected", "public", "noncomputable", "partial", "unsafe", "nonrec"}
_MODIFIERS |= {"meta", "local", "scoped", "deriving"}
_CONTINUING = {"where", "termination_by", "decreasing_by", "with", "by", "fun", "sorry", "admit"}


@dataclass(frozen=True)
class Command:
    """With its docstring, attributes and `... in` prefixes."""

    tokens: tuple[Token, ...]

    @property
    def span(self) -> Span:
        if not self.tokens:
            return Span(0, 0)
        return Span(self.tokens[0].span.start, self.tokens[-1].span.stop)

    @functools.cached_property
    def outer(self) -> list[Token]:
        return [token for token, around in with_depth(self.tokens) if not around]

    @functools.cached_property
    def heads(self) -> list[tuple[Token, Token]]:
        """Each declaring keyword with its name; or twice, if it has none."""
        return [
            (word, after if after.kind == "name" and word.text != "example" else word)
            for word, after in pairwise(self.outer)
            if word.text in DECLARING and after.text not in DECLARING
        ]

    @property
    def helpers(self) -> list[Token]:
        """Names that may be declared under `where` or `let rec`."""
        if any(word.text in ("structure", "class", "inductive") for word, _ in self.heads):
            return []
        found, is_below = [], False
        for before, token in pairwise(t for t in self.tokens if not t.is_docstring):
            is_below = is_below or before.text in ("where", "rec")
            is_first = token.starts_line or before.text in ("where", "rec", ",", "]")
            if is_below and is_first and token.kind == "name":
                found.append(token)
        return found

    @property
    def is_theorem(self) -> bool:
        return len(self.heads) == 1 and self.heads[0][0].text in THEOREMS

    @functools.cached_property
    def holes(self) -> list[Token]:
        return [t for t, around in with_depth(self.tokens) if t.is_hole and "`(" not in around]

    def value_after(self, offset: int) -> Token | None:
        """The `:=`, `where` or first alternative of the declaration that has begun at `offset`."""
        begun = [word.span.start for word, _ in self.heads if word.span.start <= offset]
        later = [token for token in self.outer if begun and token.span.start > begun[-1]]
        bindings = 0
        for index, token in enumerate(later):
            bindings += token.text in ("let", "have", "letI", "haveI") or -(token.text == ":=")
            is_arm = token.text == "|" and token.starts_line and _has_arrow(later[index + 1 :])
            if bindings < 0 or token.text == "where" or is_arm:
                return token
        return None

    @property
    def value(self) -> Token | None:
        return self.value_after(self.heads[0][0].span.start) if self.heads else None


def _has_arrow(rest: list[Token]) -> bool:
    """Otherwise a bar may open an absolute value."""
    return next((t.text == "=>" for t in rest if t.text in ("=>", ":=")), False)


def _starts(text: str, found: tuple[Token, ...]) -> list[int]:
    starts: list[int] = []
    prefix: int | None = None  # where the modifiers before this token began
    is_mutual, is_attribute = False, False
    for index, (token, around) in enumerate(with_depth(found)):
        before = found[index - 1] if index else token
        was_attribute, is_attribute = is_attribute, "@[" in (token.text, *around[:1])
        if around or (was_attribute and token.text == "]"):
            continue
        if token.is_docstring or token.text in _MODIFIERS or is_attribute:
            prefix = index if prefix is None else prefix
            continue
        gap = text[before.span.stop : token.span.start]
        is_other = token.column == 0 and token.kind == "name" and token.text not in _CONTINUING
        is_other &= gap.count("\n") > 1 or token.text.startswith(("open", "set_option", "#"))
        if is_mutual:
            is_mutual = token.text != "end"
        elif token.text in KEYWORDS or (is_other and before.text not in ("by", ":=", "=>")):
            first = index if prefix is None else prefix
            if first == 0 or found[first - 1].text not in ("in", "class", "."):
                starts.append(first)
            is_mutual = token.text == "mutual"
        prefix = None
    return starts


@functools.lru_cache(maxsize=8)
def commands(text: str) -> tuple[Command, ...]:
    found = tokens(text)
    bounds = sorted({0, *_starts(text, found), len(found)})
    return tuple(Command(found[start:stop]) for start, stop in pairwise(bounds))


def command_at(text: str, offset: int) -> Command:
    """It has no tokens if the text has none, as in a module's comment."""
    found = commands(text) or (Command(()),)
    return next((command for command in found if offset < command.span.stop), found[-1])
