"""Lean now compares implicit arguments without unfolding a definition, unless that is marked."""

from collections.abc import AsyncIterator, Sequence

from sidelemma.core.budget import Budget
from sidelemma.edits.repairs.declaring import with_attribute, with_options
from sidelemma.edits.repairs.site import Guess, Site, reach
from sidelemma.edits.shortening.lemmas import needed
from sidelemma_lean.backend import messages
from sidelemma_lean.source.text import Edit
from sidelemma_lean.words import quoted

_MARKS = ("implicit_reducible", "instance_reducible")
"""The second also lets the search for an instance see through a definition."""
_MOST_MARKED, _MOST_SECONDS = 6, 180


async def _errors_left(site: Site, edit: Edit) -> set[int]:
    """Their places in the text before the edit, which stands in front of the command."""
    return {place - edit.growth for place in await site.errors_after(edit)}


async def hidden_definitions(site: Site) -> AsyncIterator[Guess]:
    """If the error goes with Lean's older behaviour, what Lean then unfolds has the cause in it."""
    if site.problem.is_syntax or site.problem.unknown_name:
        return
    options = await site.backend.backward_options(site.snapshot, site.fault.span.start)
    if not (options := [*filter(messages.widens_transparency, options)]):
        return
    as_before = with_options(site.fault, *options)
    if reach(site.problem) in (left := await _errors_left(site, as_before)):
        return
    unfolded = await site.backend.unfolded(site.snapshot.apply([as_before]), as_before.span.start)
    budget = Budget(_MOST_SECONDS)
    for mark in _MARKS:

        async def suffice(names: Sequence[str], mark: str = mark) -> bool:
            if not names or budget.is_spent:
                return False
            return await _errors_left(site, with_attribute(site.fault, mark, names)) <= left

        names = await needed(unfolded, suffice) if await suffice(unfolded) else ()
        if 0 < len(names) <= _MOST_MARKED:
            said = f"Lean no longer unfolds {quoted(names)} where it is implicit"
            yield Guess(said, with_attribute(site.fault, mark, names), is_known=True)
            return
