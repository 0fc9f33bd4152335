"""A caller's own proof, for a sorry or in place of a theorem's whole proof."""

from dataclasses import dataclass, replace

from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.buffer import hole_at, unaccepted
from sidelemma.jobs.prove.hole import not_a_goal
from sidelemma.jobs.prove.results import Errored
from sidelemma.jobs.prove.rules.briefing import feedback
from sidelemma.jobs.prove.rules.proposals import changes_statement
from sidelemma.jobs.prove.rules.tools import ToolContext
from sidelemma_lean.backend import Backend, Hole, Policy, Rejection
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.certify import Certificate, Change, Repair, certify_repair
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.source.text import Edit, Snapshot, Span
from sidelemma_lean.words import quoted
from sidelemma_prompts import fenced

_BLANK = ":= sorry"


@dataclass(frozen=True)
class Checked:
    said: str
    change: Change | None = None
    objection: str = "the proof is not finished"
    """Why there is no change."""


async def _theorem(backend: Backend, file: Snapshot, name: str, policy: Policy) -> Original:
    """By its full name, or by an ending that no other has."""
    found = await backend.declaring(file, name := name.removeprefix("_root_."), policy)
    exact = [one for one in found if one.declaration.rpartition("_root_.")[2] == name]
    match exact or [one for one in found if one.declaration.endswith(f".{name}")]:
        case []:
            raise SidelemmaError(f"The file does not declare `{name}`.")
        case [one]:
            inside = Span(one.span.start, one.span.start + 1)
            faults = await backend.faults(file, replace(inside, stop=one.span.stop), policy)
            return next((fault for fault in faults if fault.span.covers(inside)), one)
        case several:
            names = quoted(one.declaration for one in several)
            raise SidelemmaError(f"`{name}` can mean {names}. Give the full name.")


async def _hole_for(backend: Backend, theorem: Original) -> Hole:
    """In the file if the proof is only a sorry, and otherwise in a copy without the proof."""
    if not theorem.is_theorem or theorem.value is None:
        raise SidelemmaError(
            f"`{theorem.declaration}` is no theorem with a proof of its own. "
            "For a sorry inside it, give `line`; for an error, use `repair`."
        )
    text, proof = theorem.snapshot, Span(theorem.value, theorem.stop)
    if "".join(text[proof].split()) not in (":=sorry", ":=bysorry"):
        text = text.apply([Edit(proof, _BLANK)])
        proof = Span(proof.start, proof.start + len(_BLANK))
    hole = await hole_at(backend, text, Span(proof.stop - len("sorry"), proof.stop))
    if not hole or (outcome := not_a_goal(hole)):
        why = outcome.reason if hole and isinstance(outcome, Errored) else "it has no goal"
        raise SidelemmaError(f"`{theorem.declaration}` cannot be given a proof: {why}.")
    return hole


async def _in_place_of(
    backend: Backend, theorem: Original, certificate: Certificate, policy: Policy
) -> Change | str:
    """The certificate is for the text without the old proof, so the two proofs are compared."""
    if certificate.snapshot == theorem.snapshot:
        return certificate
    found = await certify_repair(backend, theorem, certificate.result, policy)
    if isinstance(found, Repair):
        return found
    return found.reason if isinstance(found, Rejection) else "it may change what the theorem says"


async def check_proposed(
    context: ToolContext, settings: Settings, code: str, line: int | None, name: str | None
) -> Checked:
    backend, theorem = context.backend, None
    if name and line:
        raise SidelemmaError(
            "Give `line` for one sorry or `declaration` for a whole proof, not both."
        )
    if name:
        theorem = await _theorem(backend, context.file, name, settings.policy)
        if await changes_statement(backend, hole := await _hole_for(backend, theorem), code):
            raise SidelemmaError(
                f"`code` states `{theorem.declaration}` otherwise than the file does. No tool "
                "changes a statement: edit the file first, or give only the proof."
            )
    else:
        hole = await context.sorry_at(line)
    bench = context.bench_for(hole)
    review = await bench.review([code])
    is_empty = not (review.proof or (review.draft and not review.draft.is_blank))
    if is_empty and (found := await bench.automate(hole, None)):  # No search has run before this.
        review = replace(await bench.adopt(found, None), complaints=review.complaints)
    if not (proof := review.proof):
        return Checked(feedback(bench.task, review))
    change: Change | str = proof.certificate
    said = feedback(bench.task, review, with_lines=theorem is not None)
    if theorem:
        result = proof.certificate.result
        whole = result[Span(theorem.span.start, theorem.in_text(result).stop)]
        said += f"\nIn place of the declaration:\n{fenced(whole, 'lean')}"
        change = await _in_place_of(backend, theorem, proof.certificate, settings.policy)
    if isinstance(change, Certificate) and unaccepted(proof, settings):
        change = "it rests on a sorry, which only the setting `allow_conditional` admits"
    return Checked(said, objection=change) if isinstance(change, str) else Checked(said, change)
