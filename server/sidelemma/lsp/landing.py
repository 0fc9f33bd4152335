"""Getting a proof into a buffer that may have changed since the search began."""

from dataclasses import dataclass

from sidelemma import api
from sidelemma.api import Errored, Proved, Span
from sidelemma.lsp.job import Job
from sidelemma.lsp.revision import Revision
from sidelemma_lean.certify.axioms import quoted

_PAUSE_SECONDS = 0.25
"""A pause in typing this long is taken as the moment to certify again."""
_ECHO_SECONDS = 10
_REFUSAL_SECONDS = 1


@dataclass(frozen=True)
class Dropped:
    reason: str


async def land(job: Job, revision: Revision, proof: Proved) -> Dropped | None:
    """Applies a proof certified on `revision`, but only ever to text that it is certified on."""
    document = job.document
    hole = revision.anchor(proof.certificate.fill.hole.span)
    while hole.now:
        async with document.writing:
            sent = document.current
            if revision.means_the_same(sent):
                edits = proof.certificate.fill.edits
                applied = await job.editor.apply(document.uri, sent, edits, "Fill a sorry")
                patience = _ECHO_SECONDS if applied else _REFUSAL_SECONDS
                if not await document.moves_on(sent, patience):
                    return None if applied else Dropped("the editor refused the edit")
                # Neovim says "applied" even of an edit that it skipped, so the text decides.
                is_in = document.current.snapshot == proof.certificate.result
                if is_in or (applied and not hole.now):
                    return None
        job.progress.report("certifying the proof on the current text")
        latest = await document.at_rest(_PAUSE_SECONDS)
        if span := hole.now:
            again = await _carry_over(job, latest, span, proof)
            if isinstance(again, Proved):
                revision, proof = latest, again
            elif latest is document.current:  # Otherwise that text may have been half typed.
                return again
    return Dropped("its sorry was edited meanwhile")


async def _carry_over(job: Job, revision: Revision, hole: Span, proof: Proved) -> Proved | Dropped:
    again = await api.recertify(job.pool, revision.snapshot, hole, proof, job.settings)
    if isinstance(again, Errored):
        headline = again.reason.partition("\n")[0]
        return Dropped(f"it does not hold after the latest edits ({headline})")
    gained = set(again.certificate.depends_on) - set(proof.certificate.depends_on)
    if gained and not job.settings.allow_conditional:
        return Dropped(f"after the latest edits it rests on the sorry in {quoted(gained)}")
    return again
