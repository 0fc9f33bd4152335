"""Edits within a step: leaving out what Lean can infer, or what a tactic can prove."""

import unicodedata
from collections.abc import Iterator

from sidelemma.edits.shortening.closing import Closer
from sidelemma.edits.shortening.trials import Trials
from sidelemma.edits.syntax import Node
from sidelemma_lean.source.text import Edit, Span

_IN_LISTS = frozenset({"simpLemma", "rwRule", "grindLemma", "grindParam"})
_WITHOUT_EXPECTED_TYPE = _IN_LISTS | {"proj", "pipeProj", "elimTarget", "matchDiscr"}
_WRAPPERS = frozenset({"paren", "tactic_<;>_", "tacticTry_", "allGoals", "subst", "anyGoals"})
"""One of their parts may do alone."""
_SEQUENCES = frozenset({"tacticSeq1Indented", "matchAlts", "inductionAlts", "anonymousCtor", "app"})
"""Nothing can be left out of their lists, or another stage tries that."""
_OPENING = ("Ps", "Pi")
"""Unicode's categories of brackets."""


def _is_argument(node: Node) -> bool:
    is_listed = bool(node.parent and node.parent.kind == "null")
    return is_listed and node.owner in ("app", "anonymousCtor") and node.kind != "atom"


def _is_claim(node: Node) -> bool:
    """What a `have` states is for the reader, so it stays whole or goes whole."""
    return node.owner in ("typeSpec", "sufficesDecl") and node.kind not in ("byTactic'", "fromTerm")


def _deleting(trials: Trials, span: Span) -> Edit:
    """With the space before it; or after it, if it follows an opening bracket."""
    text = trials.snapshot.text
    before = text[: span.start].rstrip()
    if unicodedata.category(before[-1]) in _OPENING:
        return Edit(Span(span.start, len(text) - len(text[span.stop :].lstrip())), "")
    return Edit(Span(len(before), span.stop), "")


def _omissions(trials: Trials, node: Node) -> Iterator[Edit]:
    """They take no account of the edits within the node, so they come first."""
    text = trials.snapshot[node.span]
    if node.kind == "namedArgument":
        yield _deleting(trials, node.span)
    elif _is_argument(node):
        yield Edit(node.span, "_")
    elif node.kind == "app" and node.owner not in _IN_LISTS:
        yield from (
            Edit(node.span, trials.snapshot[node.parts[0].span] + rest) for rest in ("", " ..")
        )
    elif node.kind == "null" and node.owner not in _SEQUENCES:
        is_lemmas = text == "only" or any(part.kind in _IN_LISTS for part in node.parts)
        value = node.parent.after(":=") if node.parent and text[0] == ":" else None
        is_needed = value and value.keyword == "by"
        if not (is_lemmas or is_needed) and ("\n" not in text or text[0] == ":"):
            yield _deleting(trials, node.span)
    elif node.parent and node.parent.kind == "null" and node.owner not in _SEQUENCES:
        is_word = all(one.kind != "atom" for one in node.parent.children)
        if is_word and len(node.parent.children) > 1 and "\n" not in text:
            yield _deleting(trials, node.span)


def _simplifications(trials: Trials, node: Node) -> Iterator[Edit]:
    """Of the node as the edits within it have left it."""
    parts = [part for part in node.parts if not trials.is_removed(part.span)]
    texts = [trials.text(part.span) for part in parts]
    found: list[str] = []
    if node.kind == "paren" and node.owner == "app" and node.parent:
        is_last = node is node.parent.children[-1]  # Else `fun` and `by` would seem to go on.
        found = [text for text in texts if is_last or " " not in text]
    elif node.kind == "explicitBinder":
        found = [] if ":" in trials.text(node.span) else [" ".join(texts)]
    elif node.kind in _WRAPPERS:
        found = texts
    elif node.kind == "typeAscription":
        found = [*texts[:1], *(f"({text})" for text in texts[:1])]
    elif node.kind in ("show", "byTactic", "fun"):
        inner = trials.text(node.span)
        found = [inner.partition(word)[2] for word in ("by exact ", " from ") if word in inner]
        if node.kind == "show" and " by " in inner:
            found.append(f"by {inner.partition(' by ')[2]}")
    elif node.kind == "app":
        found = [" ".join([*texts[:kept], ".."]) for kept in range(2, len(texts) - 1)]
        found += [text for part, text in zip(parts, texts, strict=True) if part.is_proof]
    return (Edit(node.span, text) for text in found if "\n" not in text)


async def _reduce(closer: Closer, node: Node) -> None:
    trials = closer.trials
    if trials.budget.is_spent or trials.is_gone(node.span) or _is_claim(node):
        return
    place = trials.place_around(node.span)
    if place and await trials.holds_one(place, _omissions(trials, node)):
        return
    around = next((one for one in node.ancestors() if one.kind not in ("paren", "null")), node)
    is_typed = around.kind not in {*_WITHOUT_EXPECTED_TYPE, "exact", "simpaArgsRest"}
    is_term = node.is_proof and node.kind not in ("paren", "null", "byTactic")
    if place and is_term and is_typed and await closer.proves(place, node.span):
        return
    for child in reversed(node.children):
        await _reduce(closer, child)
    if place:
        await trials.holds_one(place, _simplifications(trials, node))


async def reduce_parts(trials: Trials) -> None:
    await _reduce(Closer(trials), trials.tree)
