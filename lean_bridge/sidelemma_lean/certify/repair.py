"""Certifying a declaration that was rewritten, to mend it or to shorten it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sidelemma_lean.assistance import Fault, Original, Problem
from sidelemma_lean.backend import Backend, Policy, Rejection
from sidelemma_lean.certify import axioms
from sidelemma_lean.certify._seal import SEAL, Sealed
from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.source.calls import applications
from sidelemma_lean.source.comments import lost_comments
from sidelemma_lean.source.lexer import holes_in
from sidelemma_lean.source.text import Edit, Snapshot, Span, narrowed


@dataclass(frozen=True)
class Suggestion:
    """With this edit the declaration has no error. Nothing shows that it means what was meant."""

    snapshot: Snapshot
    edit: Edit
    depends_on: tuple[str, ...]
    """Unfinished declarations that it rests on; itself, if it keeps a sorry of the user's."""

    @property
    def result(self) -> Snapshot:
        return self.snapshot.apply([self.edit])


@dataclass(frozen=True)
class Repair(Suggestion, Sealed):
    """And it has the statement that it had, or for a definition the value."""


def _with_sorries(fault: Fault) -> Iterator[list[Edit]]:
    """Ways to blank what is broken. In a statement, that is only a use of an unknown name."""
    calls = [one.span for one in applications(fault.snapshot, fault.span)]

    def around(problem: Problem) -> list[Edit]:
        return [Edit(span, "sorry") for span in calls if span.start <= problem.offset < span.stop]

    first, value = fault.problems[0], fault.value or fault.span.stop
    if first.offset >= value and not fault.is_theorem:
        edits = (*around(first)[-2:], *filter(None, [first.mend]))
        yield from ([edit] for edit in edits if edit.span.start >= value)
    elif first.offset < value:
        unknown = [p for p in fault.problems if p.unknown_name and p.offset < value]
        blanks = {edit for problem in unknown for edit in around(problem)[-1:]}
        outer = [e for e in blanks if not any(o != e and o.span.covers(e.span) for o in blanks)]
        yield outer
        yield [*{Edit(Span(problem.offset, problem.stop), "sorry") for problem in unknown}]


async def _differs_in_a_proof(
    backend: Backend, fault: Original, repaired: Snapshot, policy: Policy
) -> bool:
    """An error in a term can cost a declaration its meaning, so a sorry stands for the term.

    The new text has no sorry there, so the two agree only if that place holds a proof.
    """
    if not isinstance(fault, Fault) or not fault.problems:
        return False
    if holes_in(repaired[fault.span_in(repaired)]):
        return False
    for edits in filter(None, _with_sorries(fault)):
        text = fault.snapshot.apply(edits)
        value = fault.value and fault.value + sum(
            edit.growth for edit in edits if edit.span.start < fault.value
        )
        reference = replace(fault, snapshot=text, span=fault.span_in(text), value=value)
        mended = await backend.audit_repair(reference, repaired, policy)
        if not isinstance(mended, Rejection) and mended.is_same:
            return True
    return False


async def certify_repair(
    backend: Backend, fault: Original, repaired: Snapshot, policy: Policy
) -> Repair | Suggestion | Rejection:
    old = fault.snapshot
    edit = narrowed(Edit(Span(0, len(old.text)), repaired.text), old)
    head, tail = old.text[: fault.span.start], old.text[fault.span.stop :]
    if not (repaired.text.startswith(head) and repaired.text[len(head) :].endswith(tail)):
        return Rejection("the edit changes text outside the declaration")
    if lost_comments(old[fault.span], repaired.text[len(head) : len(repaired.text) - len(tail)]):
        return Rejection("the edit drops a comment")
    try:
        mended = await backend.audit_repair(fault, repaired, policy)
    except LeanStopped as error:
        return Rejection(str(error))
    if isinstance(mended, Rejection):
        return mended
    if reason := axioms.objection(mended.assumptions, frozenset(), policy):
        return Rejection(f"the repair {reason}")
    depends_on = tuple(sorted(mended.assumptions.sorries))
    if mended.is_same or await _differs_in_a_proof(backend, fault, repaired, policy):
        return Repair(old, edit, depends_on, seal=SEAL)
    return Suggestion(old, edit, depends_on)
