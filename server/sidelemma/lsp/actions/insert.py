"""Insert a proof that is waiting: one found in the background, or a conditional one."""

from collections.abc import Iterator

from sidelemma.api import Span
from sidelemma.lsp import filling, wording
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    attempt = document.proof_waiting(selection)
    if attempt and attempt.proof and (hole := attempt.hole.now):
        if unfinished := attempt.proof.certificate.depends_on:
            yield Offer(
                hole, f"Insert proof that rests on the sorry in {wording.names(unfinished)}"
            )
        else:
            yield Offer(
                hole, f"Insert proof: {wording.short_proof(attempt.proof)}", is_preferred=True
            )


ACTION = Action("sidelemma.insertProof", "Insert proof", _offers, filling.insert_waiting)
