"""Small edits that may mend an error, the smallest first. They are guesses: Lean tries each."""

from collections.abc import AsyncIterator

from sidelemma.reasoning.repairs import definitions, dialect, names, steps
from sidelemma.reasoning.repairs.site import Guess, Site

__all__ = ["Guess", "Site", "guesses"]

_KINDS = (
    dialect.lean_3,
    dialect.stand_ins,
    names.local,
    steps.surplus,
    steps.indentation,
    steps.brackets,
    steps.missing_by,
    steps.rewrite_direction,
    steps.argument_order,
    steps.generalizing,
    steps.missing_cases,
    definitions.named_conditions,
    definitions.termination,
    definitions.index_proof,
)


async def guesses(site: Site) -> AsyncIterator[Guess]:
    for kind in _KINDS:
        for guess in kind(site):
            yield guess
        if kind is names.local:
            for guess in await names.declared(site):
                yield guess
