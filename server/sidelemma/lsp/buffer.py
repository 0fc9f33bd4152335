"""An open document as the text that proofs go into."""

from dataclasses import dataclass

from sidelemma.api import Certificate, Proved
from sidelemma.jobs.common.revision import Revision
from sidelemma.jobs.prove.buffer import insert
from sidelemma.lsp.applying import apply, tell_refusal
from sidelemma.lsp.job import EditorJob
from sidelemma_lean.guard.guard import Refused

_PAUSE_SECONDS = 0.25
"""A pause in typing this long is taken as the moment to certify again."""


@dataclass(frozen=True)
class EditorBuffer:
    job: EditorJob

    @property
    def current(self) -> Revision:
        return self.job.document.current

    async def at_rest(self) -> Revision:
        return await self.job.document.at_rest(_PAUSE_SECONDS)

    async def insert(self, revision: Revision, certificate: Certificate) -> bool:
        document = self.job.document
        before = document.current
        is_applied = await apply(self.job, revision, certificate, "Fill a sorry")
        if is_applied and document.current.snapshot == certificate.result:
            document.findings.carry_vacuities(before, document.current)
        return is_applied


async def inserted(job: EditorJob, revision: Revision, proof: Proved, what: str) -> bool:
    """If not, the user is told why."""
    try:
        await insert(job, EditorBuffer(job), revision, proof)
    except Refused as why:
        tell_refusal(job, f"{what} was not inserted", why)
        return False
    return True
