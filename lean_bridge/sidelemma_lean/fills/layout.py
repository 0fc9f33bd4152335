"""Fitting a tactic script into a hole, as a person would type it.

Whether a layout parses as intended depends on what surrounds the hole. Lean's parser decides
that during certification, so this only proposes layouts, the most natural first.
"""

import re
import textwrap
from collections.abc import Iterator
from itertools import accumulate

from sidelemma_lean.backend import Fill, FoundLemma, Hole
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.lexer import tokens
from sidelemma_lean.source.text import WIDTH, Edit, Span

_OPENS_BLOCK = re.compile(r"(?:\bby|=>) +$")
_FOR_EACH_GOAL = re.compile(r"<;> +$")
_LONGEST_HANG = 8
"""Columns past the line's indentation at which later lines may still start."""
_OPENS_VALUE = re.compile(r":=(?: +by)? +\Z")
_INSIDE_PROOF = re.compile(r"\b(?:by|where)\b|:=|^ *[|·]", re.MULTILINE)
"""Otherwise the hole's line only continues the statement, and its indentation does not count."""


def _wrapped(line: str) -> str:
    """Break a long line inside its list of lemmas, where Lean ignores indentation."""
    opening = line.find(" [")
    cut = line.rfind(", ", opening, WIDTH)
    if len(line) <= WIDTH or opening < 0 or cut < 0 or '"' in line:
        return line
    indent = " " * (_indent_of(line) + 4)
    rest = textwrap.wrap(
        line[cut + 2 :].replace(" ", "\0").replace(",\0", ", "),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join([line[: cut + 1], *rest]).replace("\0", " ")


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" ·"))


def _below(script: str, indent: int) -> str:
    return "".join("\n" + _wrapped(" " * indent + line) for line in script.split("\n"))


def _hang(script: str, column: int) -> str:
    """The script with every line but the first moved right, to start at `column`."""
    return _below(script, column)[1 + column :]


def _drawn_left(script: str, before: str, indent: int) -> Iterator[str]:
    """For a script of several lines that starts far to the right."""
    first, _, rest = script.partition("\n")
    if all(line.startswith(("|", " ")) for line in rest.split("\n")):  # It is one tactic.
        yield first + _below(textwrap.dedent(rest), indent + 2)
    if _FOR_EACH_GOAL.search(before):
        yield _below(f"({_hang(script, 1)})", indent + 2)
    yield f"({_below(script, indent + 2)})"


def _as_tactic(script: str, before: str, indent: int, fits: bool) -> Iterator[str]:
    column = len(before)
    if not fits and _OPENS_BLOCK.search(before):
        yield _below(script, indent + 2)
    if "\n" in script and column > indent + _LONGEST_HANG:
        yield from _drawn_left(script, before, indent)
    yield _hang(script, column)
    yield f"({_hang(script, column + 1)})"


def _in_grind(script: str, before: str, indent: int, fits: bool) -> Iterator[str]:
    yield "finish"
    yield f"tactic => {_hang(script, len(before + 'tactic => '))}"


def _as_term(script: str, before: str, indent: int, fits: bool) -> Iterator[str]:
    column = len(before)
    term = script.removeprefix("exact ")
    # `:= rfl` would also mark the theorem for `dsimp`, which can change the proofs after it.
    if fits and term not in (script, "rfl"):
        yield term
        yield f"({term})"
    if not fits:
        yield "by" + _below(script, indent + 2)
    yield f"by {_hang(script, column + 3)}"
    if not fits:
        yield "(by" + _below(script, indent + 4) + ")"
    yield f"(by {_hang(script, column + 4)})"


def _as_invariant(script: str, before: str, indent: int, fits: bool) -> Iterator[str]:
    """`mvcgen` could not simplify its goals with a value that tactics make later."""
    term = script.removeprefix("exact ")
    yield _hang(term, max(0, len(before) - 2))
    yield f"({_hang(term, len(before))})"


def split_termination(proof: str) -> tuple[str, str]:
    """The proof, and the `termination_by` and `decreasing_by` of its declaration."""
    for token in tokens(proof):
        if token.text in ("where", "rec"):
            break
        if token.text in ("termination_by", "decreasing_by"):
            hint = " " * token.column + proof[token.span.start :]
            return proof[: token.span.start].rstrip(), textwrap.dedent(hint).strip()
    return proof, ""


def layouts(hole: Hole, script: str, lemmas: tuple[str, ...] = ()) -> Iterator[Fill]:
    snapshot, span = hole.snapshot, hole.span
    script, hint = split_termination(script)
    ending = hint and _below(hint, snapshot.position(hole.command.start).column - 1)
    line = snapshot.line(snapshot.position(span.start).line)
    before = snapshot[Span(line.start, span.start)]
    indent = _indent_of(before)
    code = without_comments(snapshot[Span(hole.command.start, span.start)])
    if not _INSIDE_PROOF.search(_OPENS_VALUE.sub("", code)):
        indent = min(indent, snapshot.position(hole.command.start).column - 1)
    length = line.stop - line.start - (span.stop - span.start) + len("by " + script)
    # Within a line that is too long already, a break would only tear the script from its brackets.
    is_enclosed = snapshot[Span(span.stop, line.stop)].startswith((",", "⟩"))
    fits = "\n" not in script and (
        length <= WIDTH or (is_enclosed and line.stop - line.start > WIDTH)
    )
    newline = snapshot.newline_at(span.start)
    added = _lemma_text(hole, lemmas).replace("\n", newline)
    as_term = _as_invariant if hole.role == "invariant" else _as_term
    forms = _in_grind if hole.is_in_grind else _as_tactic if hole.is_tactic else as_term
    for text in forms(script, before, indent, fits):
        # Spaces before a line break would be left trailing.
        start = line.start + len(before.rstrip(" ")) if text.startswith("\n") else span.start
        written = (text + ending).replace("\n", newline)
        yield Fill(hole, Edit(Span(start, span.stop), written), added)


def _lemma_text(hole: Hole, lemmas: tuple[str, ...]) -> str:
    column = hole.snapshot.position(hole.command.start).column - 1
    return "".join(_hang(lemma, column) + "\n\n" + " " * column for lemma in lemmas)


def with_proof(lemma: str, script: str) -> str:
    """Of a lemma that ends in `by`, or in a `sorry` below that."""
    return lemma.removesuffix("\n  sorry") + _below(script, 2)


def docstring_text(prose: str) -> str:
    words = " ".join(prose.split()).replace("-/", "- /").replace("/-", "/ -")
    lines = _filled(f"/-- {words}\0-/", WIDTH)
    return "\n".join(lines).replace("\0", " ") + "\n"


def theorem_text(lemma: FoundLemma, is_public: bool = False, docstring: str = "") -> str:
    """A new lemma. If it is private, its name cannot clash with one in another file."""
    keyword = "theorem" if is_public else "private theorem"
    head = f"{keyword} {lemma.name}{lemma.signature} := by"
    if len(head) > WIDTH:
        depths = accumulate((c in "([{⦃") - (c in ")]}⦄") for c in head)
        colon = next(
            i for i, depth in enumerate(depths) if depth == 0 and head.startswith(" : ", i)
        )
        claim = _filled(head[colon + 3 :], WIDTH - 4)
        head = "\n    ".join([*_broken_between_binders(head[: colon + 2]), *claim])
    return lemma.prefix + (docstring and docstring_text(docstring)) + with_proof(head, lemma.script)


def _broken_between_binders(head: str) -> list[str]:
    depths = accumulate((c in "([{⦃") - (c in ")]}⦄") for c in head)
    glued = "".join(
        "\0" if c == " " and depth else c for c, depth in zip(head, depths, strict=True)
    )
    if len(head) <= WIDTH:
        return [head]
    lines = _filled(glued.replace(" :", "\0:"), WIDTH - 4)
    return [part for line in lines for part in _filled(line.replace("\0", " "), WIDTH - 4, "  ")]


def _filled(text: str, width: int, hang: str = "") -> list[str]:
    return textwrap.wrap(
        text, width, subsequent_indent=hang, break_long_words=False, break_on_hyphens=False
    )
