"""Small edits that may mend an error, the smallest first. They are guesses: Lean tries each."""

from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import replace

from sidelemma.edits.repairs import (
    arguments,
    automation,
    bridges,
    declaring,
    definitions,
    fields,
    names,
    steps,
    tags,
    unfolding,
)
from sidelemma.edits.repairs.site import Guess, Kind, Precedents, Site
from sidelemma.edits.repairs.unparsed import dialect, layout

__all__ = ["Guess", "Kind", "Precedents", "Site", "guesses"]

_MOST_PRECEDENTS = 8
_KINDS: tuple[Kind | Callable[[Site], AsyncIterator[Guess]], ...] = (
    dialect.lean_3,
    dialect.stand_ins,
    declaring.private_theorem,
    declaring.false_instance,
    declaring.global_attribute,
    declaring.noncomputable,
    fields.renamed,
    names.local,
    tags.of_case,
    tags.of_alternatives,
    names.declared,
    steps.hinted,
    steps.idle_link,
    steps.surplus,
    automation.closing_step,
    unfolding.hidden_definitions,
    names.siblings,
    automation.definitions,
    automation.wider_simp,
    automation.simplified_first,
    automation.limits,
    layout.brackets,
    layout.missing_by,
    steps.rewrite_direction,
    arguments.of_neighbours,
    steps.symmetry,
    tags.missing_cases,
    fields.missing,
    arguments.of_patterns,
    arguments.of_projections,
    names.by_type,
    layout.indentation,
    definitions.named_conditions,
    definitions.termination,
    definitions.index_proof,
    arguments.of_calls,
    steps.generalizing,
    arguments.of_cases,
    bridges.skipped_lemmas,
    automation.lemmas,
    bridges.missing_step,
    bridges.eager_simp,
    bridges.looser_step,
)


def _spares_statement(site: Site, guess: Guess) -> bool:
    """For an error in the proof, the statement is not at fault."""
    span = guess.edit.span
    is_outside = span.start >= site.body.start or span.stop == site.fault.span.start
    return is_outside or guess.is_translation or site.problem.is_syntax


async def guesses(site: Site, applied: Iterable[Kind] = ()) -> AsyncIterator[Guess]:
    """First what has helped already: in this declaration, and then in others."""
    known = (*applied, names.from_history, *reversed(site.precedents.fixes.values()))
    for guess in [guess for again in known for guess in again(site)][:_MOST_PRECEDENTS]:
        yield replace(guess, is_known=True)
    for kind in _KINDS:
        if isinstance(found := kind(site), AsyncIterator):
            found = [guess async for guess in found]
        for guess in (guess for guess in found if _spares_statement(site, guess)):
            yield guess
