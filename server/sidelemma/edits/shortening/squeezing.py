"""Naming the lemmas that `simp` or `grind` has used, so that it uses no others."""

import math
from collections.abc import Collection, Iterable

from sidelemma.edits.listings import Listing, filled_list, listings
from sidelemma.edits.shortening.bounds import most_heartbeats
from sidelemma.edits.shortening.steps import are_flexible
from sidelemma.edits.shortening.trials import Place, Trials
from sidelemma.edits.syntax import tactics_tree
from sidelemma_lean.source.text import Edit, Span


async def _suggested(trials: Trials, tactic: str, messages: Iterable[str]) -> list[str] | None:
    """The call may have run on several goals. Each has its message, which may offer several."""
    lists = []
    for message in messages:
        _, name, rest = " ".join(message.split()).partition(f"{tactic} ")
        offered = await tactics_tree(
            trials.backend, trials.theorem, name + rest.split("[apply]")[0]
        )
        lists += [call.lemmas for call in listings(offered)[:1] if call.is_only]
    return [*dict.fromkeys(lemma for lemmas in lists for lemma in lemmas)] if lists else None


async def _squeeze(trials: Trials, place: Place, call: Listing) -> None:
    asking = trials.text(place.step.span, Edit(call.name, f"{call.tactic}?"))
    found = await trials.run(place.step, asking, 2 * most_heartbeats(trials.anatomy.heartbeats))
    said = [text for trial in found for text in trial.said]
    if (lemmas := await _suggested(trials, call.tactic, said)) is not None:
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
