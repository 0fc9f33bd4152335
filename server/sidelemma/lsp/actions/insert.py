"""Insert a proof that is waiting: one found in the background, or a conditional one."""

from collections.abc import Iterator

from sidelemma.api import Span
from sidelemma.lsp import filling, wording
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.findings import Attempt
from sidelemma.lsp.job import Job


def _waiting(document: Document, selection: Span) -> Attempt | None:
    for hole in document.current.holes_near(selection)[:1]:
        if (attempt := document.findings.attempt_at(hole)) and attempt.proof:
            return attempt
    return None


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    attempt = _waiting(document, selection)
    if attempt and attempt.proof and (hole := attempt.hole.now):
        if unfinished := attempt.proof.certificate.depends_on:
            yield Offer(
                hole, f"Insert proof that rests on the sorry in {wording.names(unfinished)}"
            )
        else:
            yield Offer(hole, f"Insert proof: {wording.short_proof(attempt.proof)}", True)


async def _run(job: Job, selection: Span) -> None:
    if not (attempt := _waiting(job.document, selection)):
        job.editor.tell('No proof is waiting here. "Prove this sorry" looks for one.')
    elif dropped := await filling.insert(job, attempt):
        job.editor.warn(f'Not inserted: {dropped.reason}. "Prove this sorry" searches again.')


ACTION = Action("sidelemma.insertProof", "Insert proof", _offers, _run)
