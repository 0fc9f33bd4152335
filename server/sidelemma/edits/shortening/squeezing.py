"""Naming the lemmas that `simp` or `grind` has used, so that it uses no others."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

from sidelemma.edits.shortening.bounds import most_heartbeats
from sidelemma.edits.shortening.steps import are_flexible
from sidelemma.edits.shortening.trials import Place, Trials
from sidelemma_lean.source.calls import Listing, filled_list, listings
from sidelemma_lean.source.text import Edit, Span

_FAMILIES = {"simp": "simp", "simp_all": "simp", "grind": "grind"}
_LEAST_CALLS, _LEAST_SHARE = 5, 0.9
"""Fewer calls with `only` are no habit."""


def habits(text: str) -> set[str]:
    """The tactics that this text nearly always writes with `only`."""
    calls = [call for call in listings(text) if call.tactic in _FAMILIES]
    every = Counter(_FAMILIES[call.tactic] for call in calls)
    only = Counter(_FAMILIES[call.tactic] for call in calls if call.is_only)
    kept = {one for one in only if only[one] >= max(_LEAST_CALLS, _LEAST_SHARE * every[one])}
    return {tactic for tactic, family in _FAMILIES.items() if family in kept}


def _suggested(messages: Iterable[str]) -> list[str] | None:
    """The call may have run on several goals, each of which has its message."""
    found = [[c for c in listings(" ".join(text.split())) if c.is_only] for text in messages]
    lists = [calls[0].lemmas for calls in found if calls]
    return [*dict.fromkeys(lemma for lemmas in lists for lemma in lemmas)] if lists else None


async def _squeeze(trials: Trials, place: Place, call: Listing) -> None:
    asking = trials.text(place.step.span, Edit(call.name, f"{call.tactic}?"))
    found = await trials.run(place.step, asking, 2 * most_heartbeats(trials.anatomy.heartbeats))
    if (lemmas := _suggested(text for trial in found for text in trial.said)) is not None:
        head = trials.snapshot[Span(call.name.start, call.place.start)] + " only"
        text = filled_list(trials.snapshot, call.name.start, head, lemmas)
        edit = Edit(Span(call.name.start, call.place.stop), text)
        await trials.holds(place, edit, saving=-math.inf)


async def squeeze(trials: Trials, always: Collection[str] = ()) -> None:
    """What a bare `simp` leaves changes with the library, which can break the next step."""
    for call in reversed(trials.calls):
        place = trials.place_around(call.name)
        if call.is_only or not place or trials.is_gone(place.span):
            continue
        is_bare = call.tactic == "simp" and call.name.start == place.span.start and not call.lemmas
        is_fragile = is_bare and not are_flexible(trials, trials.later(place)[:1])
        if is_fragile or call.tactic in always:
            await _squeeze(trials, place, call)
