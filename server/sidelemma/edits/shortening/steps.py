"""Edits to single steps: dropping one, and the lemmas that one lists."""

import re
from collections.abc import Iterator, Sequence

from sidelemma.edits.shortening.joining import joins
from sidelemma.edits.shortening.trials import Place, Trials
from sidelemma_lean.backend import Tactic
from sidelemma_lean.source.calls import Listing, filled_list
from sidelemma_lean.source.text import Edit, Snapshot, Span

_FLEXIBLE = re.compile(
    r"(?:all_goals |· )?(?:simp\w*|omega|grind|rfl|decide|norm_num|ring|n?linarith|aesop)\b"
)
_CONSTRUCTOR = re.compile(r"apply \w+\.intro|refine ⟨\?_, \?_⟩")
_CASE = re.compile(r"case \w+ =>\s+(?![-\s])")
"""One that names no variable, so that a bullet will do if the cases are in order."""
_APPLIED = re.compile(r"(?s)((?:← ?)?[\w.'!?]{3,}) .*")


def _without_step(trials: Trials, place: Place) -> Iterator[Edit]:
    """With all up to the last step, or alone."""
    later = trials.later(place)
    return (Edit(Span(place.span.start, step.span.start), "") for step in later[-1:] + later[:1])


def _plainer(trials: Trials, place: Place) -> Iterator[Edit]:
    own = trials.text(place.step.span)
    if _CONSTRUCTOR.fullmatch(own):
        yield Edit(place.step.span, "constructor")
    cases = [_CASE.match(trials.snapshot.text, s.span.start) for s in trials.later(place)]
    if cases and all(cases) and not own.startswith("case "):
        span = Span(place.later[0].span.start, place.span.stop)
        indent = " " * (trials.snapshot.position(span.start).column - 1)
        yield Edit(span, re.sub(rf"(^|\n{indent}){_CASE.pattern}", r"\1· ", trials.text(span)))


async def drop_steps(trials: Trials) -> None:
    for place in trials.places:
        if not trials.is_gone(place.span):
            for kind in (_without_step, joins, _plainer):
                if await trials.holds_one(place, kind(trials, place)):
                    break


def are_flexible(trials: Trials, steps: Sequence[Tactic]) -> bool:
    """They do not depend on just how the step before them leaves the goal."""
    return all(_FLEXIBLE.match(trials.text(step.span)) for step in steps)


def relisted(text: Snapshot, call: Listing, lemmas: Sequence[str], head: str = "") -> Edit:
    span = Span(call.name.start, call.place.stop)
    head = head or text[Span(span.start, call.place.start)]
    if "\n" in text[call.place]:
        return Edit(span, filled_list(text, span.start, head, lemmas))
    return Edit(span, head + call.listing(lemmas).text)


async def _drop_from(trials: Trials, place: Place, call: Listing) -> None:
    text = trials.snapshot
    head, lemmas = text[Span(call.name.start, call.place.start)], [*call.lemmas]
    is_last = not re.search("<;>|\n", trials.text(Span(call.place.stop, place.step.span.stop)))
    may_open = call.is_only and call.tactic not in trials.bounds.avoided
    if may_open and is_last and are_flexible(trials, trials.later(place)):
        bare = re.sub(r"\s+only$", "", head)
        if await trials.holds(place, relisted(text, call, (), bare)):
            return
        head = bare if await trials.holds(place, relisted(text, call, lemmas, bare)) else head
    for at in reversed(range(len(lemmas))):
        applied = _APPLIED.fullmatch(lemmas[at])
        for kept in dict.fromkeys(("", applied[1] if applied else "")):
            fewer = [*filter(None, (*lemmas[:at], kept, *lemmas[at + 1 :]))]
            if await trials.holds(place, relisted(text, call, fewer, head)):
                lemmas = fewer
                break


async def drop_lemmas(trials: Trials) -> None:
    """And the arguments of those that stay."""
    for call in reversed(trials.calls):
        if (place := trials.place_around(call.name)) and not trials.is_gone(call.name):
            await _drop_from(trials, place, call)
