"""Certifying a declaration that was rewritten, to mend it or to shorten it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sidelemma_lean.backend import Auditing, Policy, Rejection
from sidelemma_lean.backend.assistance import Fault, Original
from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.certify import axioms
from sidelemma_lean.certify._seal import SEAL, Sealed
from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.source.text import Edit, Snapshot, Span, narrowed
from sidelemma_lean.words import quoted


@dataclass(frozen=True)
class Suggestion:
    """With this edit the declaration has no error. It is for the user to judge and to apply."""

    snapshot: Snapshot
    edit: Edit
    depends_on: tuple[str, ...]
    """Unfinished declarations that it rests on; itself, if it keeps a sorry of the user's."""

    @property
    def edits(self) -> tuple[Edit, ...]:
        return (self.edit,)

    @property
    def result(self) -> Snapshot:
        return self.snapshot.apply(self.edits)


@dataclass(frozen=True)
class Repair(Suggestion, Sealed):
    """The declaration has the statement that it had, or for a definition the value."""

    reach: Reach

    @property
    def as_suggestion(self) -> Suggestion:
        return Suggestion(self.snapshot, self.edit, self.depends_on)


def _with_sorries(fault: Fault, suspects: Iterable[Collection[Span]]) -> Iterator[list[Edit]]:
    for spans in suspects:
        yield [Edit(span, "sorry") for span in spans]
    mend, value = fault.causes[0].mend, fault.value
    if mend and value is not None and value <= mend.span.start and not fault.is_theorem:
        yield [mend]


async def _differs_in_a_proof(
    backend: Auditing,
    fault: Fault,
    suspects: Iterable[Collection[Span]],
    repaired: Snapshot,
    policy: Policy,
) -> bool:
    """An error in a term can cost a declaration its meaning, so a sorry stands for the term.

    The new text has no sorry there, so the two agree only if that place holds a proof.
    """
    for edits in filter(None, _with_sorries(fault, suspects)):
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
    backend: Auditing,
    original: Original,
    repaired: Snapshot,
    policy: Policy,
    *,
    successors: Sequence[str] = (),
    suspects: Iterable[Collection[Span]] = (),
) -> Repair | Suggestion | Rejection:
    """`successors` now have the statements of names that the original uses, and that are gone.

    `suspects` are guesses at which terms of a broken statement or definition are at fault.
    """
    old = original.snapshot
    edit = narrowed(Edit(Span(0, len(old.text)), repaired.text), old)
    head, tail = old.text[: original.span.start], old.text[original.span.stop :]
    if not (repaired.text.startswith(head) and repaired.text[len(head) :].endswith(tail)):
        return Rejection("the edit changes text outside the declaration")
    try:
        mended = await backend.audit_repair(original, repaired, policy, successors)
    except LeanStopped as error:
        return Rejection(str(error))
    if isinstance(mended, Rejection):
        return mended
    if reason := axioms.objection(mended.assumptions, frozenset(), policy):
        return Rejection(f"the repair {reason}")
    if gained := mended.gained_sorries:
        return Rejection(f"it would come to rest on the sorry in {quoted(gained)}")
    depends_on = tuple(sorted(mended.assumptions.sorries))
    is_same = mended.is_same
    if not (is_same or mended.has_hole) and isinstance(original, Fault) and original.is_broken:
        is_same = await _differs_in_a_proof(backend, original, suspects, repaired, policy)
    if is_same:
        return Repair(old, edit, depends_on, mended.reach, seal=SEAL)
    return Suggestion(old, edit, depends_on)
