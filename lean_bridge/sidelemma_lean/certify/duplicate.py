"""Certifying that a theorem can go, because an import now has one of that name and statement.

Lean has refused the theorem, so the text below it uses the imported one already.
"""

from sidelemma_lean.backend import Backend, Policy, Rejection
from sidelemma_lean.backend.assistance import Fault
from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.certify._seal import SEAL
from sidelemma_lean.certify.repair import Repair
from sidelemma_lean.source.text import Edit, Snapshot, Span

_SUFFIX = "_sidelemma_copy"


async def _has_no_error(backend: Backend, text: Snapshot, start: int, policy: Policy) -> bool:
    return not await backend.faults(text, Span(start, len(text.text)), policy)


async def certify_deletion(
    backend: Backend, fault: Fault, name: str, edit: Edit, policy: Policy
) -> Repair | Rejection:
    """Lean has said that `name` is declared already, and `edit` takes the theorem out."""
    given, (problem, *others) = fault.snapshot, fault.problems
    if others or not (blanked := fault.blanked) or not fault.span.covers(edit.span):
        return Rejection("it is no lone theorem")
    body = (await backend.contents(given, given)).body
    imports = given.text.replace("\r\n", "\n").removesuffix(body)
    lookup = Snapshot(given.path, f"{imports}\nexample := @{name}\n")
    if not await _has_no_error(backend, lookup, len(imports), policy):
        return Rejection(f"`{name}` comes from no import")
    copy = blanked.until(fault.span_in(blanked).stop)
    copy = copy.apply([Edit(Span(problem.stop, problem.stop), _SUFFIX)])
    # So the two may differ in their universes, if the imported one has the more general.
    same = f"example : type_of% @_root_.{name}{_SUFFIX} := by with_reducible exact @_root_.{name}"
    comparison = Snapshot(given.path, f"{copy.text}\n{same}\n")
    if not await _has_no_error(backend, comparison, fault.span.start, policy):
        return Rejection(f"the imported `{name}` states something else")
    return Repair(given, edit, (), Reach(mends_error=True), seal=SEAL)
