"""The tactics that take a list of lemmas: reading one, and writing it anew."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sidelemma.edits.syntax import Node, tactics_tree
from sidelemma_lean.backend import Backend, Trial
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.text import WIDTH, Edit, Snapshot, Span

_WITH_LISTS = frozenset({"simp", "simp_all", "simpa", "dsimp", "grind", "rw", "rwa", "simp_rw"})
_ARGUMENTS = ("ArgsRest", "simpArgs", "rwRuleSeq")
"""The endings of the kinds that only hold a tactic's arguments together."""
_OPTIONS = ("optConfig", "discharger")


@dataclass(frozen=True)
class Listing:
    """Such as `simp only [a, b]`, or a bare `grind`."""

    node: Node
    name: Span
    is_only: bool
    place: Span
    """Of the list, with the space before it. It is empty if there is none."""
    items: tuple[Node, ...]

    @property
    def tactic(self) -> str:
        return self.node.keyword

    @property
    def head(self) -> str:
        """All that stands before the list."""
        return self.node.source[Span(self.name.start, self.place.start)]

    @property
    def tail(self) -> str:
        """All that follows the list."""
        return self.node.source[Span(self.place.stop, self.node.span.stop)]

    @property
    def lemmas(self) -> tuple[str, ...]:
        return tuple(without_comments(item.text) for item in self.items)

    def listing(self, lemmas: Sequence[str]) -> Edit:
        return Edit(self.place, f" [{', '.join(lemmas)}]" if lemmas else "")

    def adding(self, lemma: str) -> Edit:
        end = Span(self.place.stop - 1, self.place.stop - 1)
        return Edit(end, f", {lemma}") if self.items else self.listing([lemma])

    def relisted(self, lemmas: Sequence[str], head: str = "") -> Edit:
        """A list that has several lines is filled again."""
        text, span, head = (
            self.node.source,
            Span(self.name.start, self.place.stop),
            head or self.head,
        )
        if "\n" in text[self.place]:
            return Edit(span, filled_list(text, span.start, head, lemmas))
        return Edit(span, head + self.listing(lemmas).text)


def _arguments(node: Node) -> list[Node]:
    groups = (_arguments(one) if one.kind.endswith(_ARGUMENTS) else [one] for one in node.pieces)
    return [piece for group in groups for piece in group]


def listing_of(node: Node) -> Listing | None:
    if not node.children or node.children[0].kind != "atom" or node.keyword not in _WITH_LISTS:
        return None
    if node.owner == "attrInstance":  # `@[simp]`
        return None
    name, *rest = _arguments(node)
    head = [*itertools.takewhile(lambda one: one.kind in _OPTIONS or one.text == "only", rest)]
    start = stop = (head or [name])[-1].span.stop
    rest, items = rest[len(head) :], []
    if rest and rest[0].text == "[":
        inside = [*itertools.takewhile(lambda one: one.text != "]", rest)]
        items = [one for one in inside if one.kind != "atom"]
        stop = rest[: len(inside) + 1][-1].span.stop
    is_only = any(one.text == "only" for one in head)
    return Listing(node, name.span, is_only, Span(start, stop), tuple(items))


def listings(root: Node) -> list[Listing]:
    """In the order of the text."""
    return [*filter(None, map(listing_of, root.walk()))]


async def suggested_lemmas(
    backend: Backend, scope: Original, tactic: str, trials: Iterable[Trial]
) -> list[str] | None:
    """By `simp?` or `grind?`. Each goal that it ran on has its message, which may offer several."""
    lists = []
    for message in (text for trial in trials for text in trial.said):
        _, name, rest = " ".join(message.split()).partition(f"{tactic} ")
        offered = await tactics_tree(backend, scope, name + rest.split("[apply]")[0])
        lists += [call.lemmas for call in listings(offered)[:1] if call.is_only]
    return [*dict.fromkeys(lemma for lemmas in lists for lemma in lemmas)] if lists else None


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


def _is_plain_name(item: Node) -> bool:
    return len(item.text) > 2 and any(name.span == item.span for name in item.find("ident"))


def with_old_lemmas(proof: Node) -> list[str]:
    """Tactics that close a goal from the lemmas that a proof lists."""
    found = [call for call in listings(proof) if call.items]
    for_grind = [", ".join(call.lemmas) for call in found if call.tactic == "grind"]
    rules = (item for call in found if call.tactic != "grind" for item in call.items)
    for_simp = ", ".join(dict.fromkeys(rule.text for rule in rules if _is_plain_name(rule)))
    tactics = [f"grind [{' '.join(lemmas.split())}]" for lemmas in dict.fromkeys(for_grind)][-3:]
    forms = ("simp_all [{}]", "grind [{}]", "simp_all [{}] <;> grind")
    return tactics + [form.format(for_simp) for form in forms if for_simp]
