"""One step in place of two."""

import re
from collections.abc import Iterator

from sidelemma.edits.shortening.trials import Place, Trials
from sidelemma_lean.fills.draft import word
from sidelemma_lean.source.calls import filled_list, listings
from sidelemma_lean.source.lexer import tokens, with_depth
from sidelemma_lean.source.text import Edit, Span

_NAME = r"[\w']+"
_JOINS = (
    (r"intro (.+)\nintro (.+)", r"intro \1 \2"),
    (r"r?intro (.+)\nr?intro (.+)", r"rintro \1 \2"),
    (rf"r?intro (.*)\b({_NAME})\nobtain (.+) := \2", r"rintro \1\3"),
    (rf"r?intro (.*)\b({_NAME})\nrcases \2 with (.+)", r"rintro \1\3"),
    (rf"r?intro (.*)\b({_NAME})\n(?:subst|cases) \2", r"rintro \1rfl"),
    (rf"obtain (.*)\b({_NAME})\b(.*) := (.+)\nobtain (.+) := \2", r"obtain \1\5\3 := \4"),
    (rf"obtain (.*)\b({_NAME})\b(.*) := (.+)\nsubst \2", r"obtain \1rfl\3 := \4"),
    (rf"r?intro (.*)\b({_NAME})\b(.+)\nobtain (.+) := \2", r"rintro \1\4\3"),
    (r"rw (.+)\n(?:assumption|exact \S+)", r"rwa \1"),
    (r"simp\b(.*) at (\S+)(?: ⊢)?\n(?:assumption|exact \2)", r"simpa\1 using \2"),
    (r"simp\b(.*)\n(?:assumption|exact \S+)", r"simpa\1"),
    (r"apply (.+)\n(?:exact|apply) (\S+)", r"exact \1 \2"),
    (r"refine (.*)\?_(.*)\nexact (.+)", r"exact \1\3\2"),
    (r"refine (.*)\?_(.*)\nrefine (.+)", r"refine \1\3\2"),
    (r"simpa?\b(.*?)(?: at \S+)?\nsimpa (using .+)", r"simpa\1 \2"),
)
"""Each matches the two steps on a line each."""
_REWRITING = ("simp", "simp_all", "simpa", "dsimp", "rw", "rwa", "grind")


def _lemmas(step: str) -> tuple[str, tuple[str, ...], str] | None:
    """What stands before its list, the list, and what follows it."""
    if unfolded := re.fullmatch(r"unfold (.+?)( at .+|)", step):
        return "unfold", tuple(unfolded[1].split()), unfolded[2]
    call = next(listings(step), None)
    if not call or call.name.start or call.tactic not in _REWRITING:
        return None
    return step[: call.place.start], call.lemmas, step[call.place.stop :]


def _with_both_lists(trials: Trials, start: int, first: str, second: str) -> Iterator[str]:
    if not ((one := _lemmas(first)) and (other := _lemmas(second))):
        return
    if other[0].startswith("rw"):
        lemmas, heads = [*one[1], *other[1]], [other[0], one[0]]
    else:
        lemmas, heads = [*dict.fromkeys((*one[1], *other[1]))], [other[0]]
    for head in dict.fromkeys(head for head in heads if head != "unfold"):
        yield filled_list(trials.snapshot, start, head, lemmas) + other[2]


def _joined(trials: Trials, place: Place) -> Iterator[Edit]:
    following = trials.later(place)[0]
    span = Span(place.span.start, following.span.stop)
    first, second = trials.text(place.step.span), trials.text(following.span)
    for pattern, joined in _JOINS:
        if found := re.fullmatch(pattern, f"{first}\n{second}"):
            yield Edit(span, found.expand(joined))
    yield from (Edit(span, text) for text in _with_both_lists(trials, span.start, first, second))


def _inlined(trials: Trials, place: Place) -> Iterator[Edit]:
    """A `have` that is named once has its proof in that place."""
    own = trials.text(place.step.span)
    outer = [token for token, around in with_depth(tokens(own)) if not around]
    words = [token.text for token in outer]
    if words[0] != "have" or ":=" not in words[:-1]:
        return
    name = words[1] if outer[1].kind == "name" else "this"
    proof = own[outer[words.index(":=") + 1].span.start :]
    proof = re.sub(r"^by\s+", "by ", proof)
    rest = trials.text(Span(trials.later(place)[0].span.start, place.span.stop))
    if "\n" not in proof and len(word(name).findall(rest)) == 1:
        for text in (proof, f"({proof})"):
            yield Edit(place.span, word(name).sub(text.replace("\\", "\\\\"), rest))


def joins(trials: Trials, place: Place) -> Iterator[Edit]:
    if trials.later(place):
        yield from _joined(trials, place)
        yield from _inlined(trials, place)
