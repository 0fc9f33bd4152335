"""Certifying that a declaration can go, because an import now has the same under its name.

Lean has refused the declaration, so the text below it uses the imported one already.
"""

from sidelemma_lean.backend import Backend, Policy, Rejection
from sidelemma_lean.backend.assistance import Fault
from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.certify._seal import SEAL
from sidelemma_lean.certify.repair import Repair, Suggestion
from sidelemma_lean.source.text import Edit, Snapshot, Span

_SUFFIX = "_sidelemma_copy"
_MAY_LOOP = ("partial", "unsafe", "_fixpoint")
"""Only a function that terminates is the one solution of its equations."""


async def _has_no_error(backend: Backend, text: Snapshot, start: int, policy: Policy) -> bool:
    return not await backend.faults(text, Span(start, len(text.text)), policy)


async def _is_imported(backend: Backend, given: Snapshot, name: str, policy: Policy) -> bool:
    body = (await backend.contents(given, given)).body
    imports = given.text.replace("\r\n", "\n").removesuffix(body)
    lookup = Snapshot(given.path, f"{imports}\nexample := @{name}\n")
    return await _has_no_error(backend, lookup, len(imports), policy)


def _same_type(own: str, imported: str) -> str:
    """The two may differ in their universes, if the imported one has the more general."""
    return f"example : type_of% @{own} := by with_reducible exact @{imported}"


def _same_claim(own: str, imported: str) -> str:
    """Each is the other with its variables and hypotheses in another order."""
    return "\n".join(
        f"example : type_of% @{one} := by intros; with_reducible apply @{other} <;> assumption"
        for one, other in ((own, imported), (imported, own))
    )


def _same_value(own: str, imported: str) -> str:
    """The copy's recursive calls go to the imported function, which must obey its equations."""
    each_case = f"solve | rfl | simp [*] | simp [{imported}, *]"
    by_cases = f"funext; unfold {own}; (repeat' split) <;> {each_case}"
    return f"example : @{own} = @{imported} := by first | rfl | ({by_cases})"


async def certify_deletion(
    backend: Backend, fault: Fault, name: str, edit: Edit, policy: Policy
) -> Repair | Suggestion | Rejection:
    """Lean has said that `name` is declared already, and `edit` takes the declaration out.

    For a definition of which only the type is known to be the same, that is a suggestion.
    """
    given, (problem, *others) = fault.snapshot, fault.problems
    written = fault.blanked if fault.is_theorem else given
    if others or not written or not fault.span.covers(edit.span):
        return Rejection("it is no lone declaration")
    if not await _is_imported(backend, given, name, policy):
        return Rejection(f"`{name}` comes from no import")
    copy = written.until(fault.span_in(written).stop)
    copy = copy.apply([Edit(Span(problem.stop, problem.stop), _SUFFIX)])
    names = f"_root_.{name}{_SUFFIX}", f"_root_.{name}"

    async def holds(claim: str) -> bool:
        text = Snapshot(given.path, f"{copy.text}\n{claim}\n")
        return await _has_no_error(backend, text, fault.span.start, policy)

    is_alike = await holds(_same_type(*names))
    if not (is_alike or (fault.is_theorem and await holds(_same_claim(*names)))):
        return Rejection(f"the imported `{name}` states something else")
    terminates = not any(word in given[fault.span] for word in _MAY_LOOP)
    if fault.is_theorem or (terminates and await holds(_same_value(*names))):
        return Repair(given, edit, (), Reach(mends_error=True), seal=SEAL)
    return Suggestion(given, edit, ())
