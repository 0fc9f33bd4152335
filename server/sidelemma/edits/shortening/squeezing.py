"""Naming the lemmas that `simp` or `grind` has used, so that it uses no others."""

import math
from collections.abc import Collection

from sidelemma.edits.listings import Listing, filled_list, suggested_lemmas
from sidelemma.edits.shortening.bounds import most_heartbeats
from sidelemma.edits.shortening.steps import are_flexible
from sidelemma.edits.shortening.trials import Place, Trials
from sidelemma_lean.source.text import Edit, Span


async def _squeeze(trials: Trials, place: Place, call: Listing) -> None:
    asking = trials.text(place.step.span, Edit(call.name, f"{call.tactic}?"))
    found = await trials.run(place.step, asking, 2 * most_heartbeats(trials.anatomy.heartbeats))
    lemmas = await suggested_lemmas(trials.backend, trials.theorem, call.tactic, found)
    if lemmas is not None:
        text = filled_list(trials.snapshot, call.name.start, f"{call.head} only", lemmas)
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
