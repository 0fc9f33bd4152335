"""An open document as the text that proofs go into."""

from sidelemma.api import Certificate, Edit, Proved, Span
from sidelemma.jobs.common.revision import Anchor, Revision
from sidelemma.jobs.prove.buffer import insert
from sidelemma.jobs.prove.looking import is_hidden, line_of_error
from sidelemma.lsp.applying import apply, tell_refusal
from sidelemma.lsp.job import EditorJob
from sidelemma_lean.guard.guard import Refused
from sidelemma_lean.source.text import narrowed

PAUSE_SECONDS = 0.25
"""A pause in typing this long is taken as the moment to certify again."""
_PATIENCE_SECONDS = 60
"""Text that is left with an error for this long is no longer taken to be half typed."""


class EditorBuffer:
    def __init__(self, job: EditorJob) -> None:
        self._job = job
        self._expected = job.began_on
        """Any other text is somebody's typing."""
        self._was_typed_in = False

    @property
    def current(self) -> Revision:
        return self._job.document.current

    async def at_rest(self, hole: Anchor) -> Revision:
        while True:
            if self.current is not self._expected:
                self._was_typed_in = True
                self._expected = await self._job.document.at_rest(PAUSE_SECONDS)
            latest, span = self.current, hole.now
            if self._was_typed_in and span and await is_hidden(self._job, latest.snapshot, span):
                await self.is_typed_on(latest)
            if latest is self.current:
                return latest

    def _typed(self) -> Span | None:
        """From the first to the last place that has changed since the job began."""
        given, snapshot = self._job.began_on.snapshot, self.current.snapshot
        if not self._was_typed_in or snapshot == given:
            return None
        edit = narrowed(Edit(Span(0, len(given.text)), snapshot.text), given)
        return Span(edit.span.start, edit.span.start + len(edit.text))

    async def is_typed_on(self, revision: Revision) -> bool:
        """Text is half typed if it is new since the job began, and has an error."""
        job, typed = self._job, revision is self.current and self._typed()
        if typed and (line := await line_of_error(job, revision.snapshot, typed)):
            job.progress.report(f"waiting until line {line} has no error")
            await job.document.moves_on(revision, _PATIENCE_SECONDS - job.document.age)
        return revision is not self.current

    async def insert(self, revision: Revision, certificate: Certificate) -> bool:
        before, fill = self.current, certificate.fill
        self._was_typed_in |= before is not self._expected
        # Lemmas that go in just where somebody is typing would cut that text in two.
        start = fill.hole.command.start
        typed = self._typed() if fill.lemmas and revision.means_the_same(before) else None
        if typed and typed.touches(Span(start, start)) and await self.is_typed_on(before):
            return False
        is_applied = await apply(self._job, revision, certificate, "Fill a sorry")
        if is_applied and self.current.snapshot == certificate.result:
            self._job.document.findings.carry_vacuities(before, self.current)
            self._expected = self.current
        return is_applied


async def inserted(job: EditorJob, revision: Revision, proof: Proved, what: str) -> bool:
    """If not, the user is told why."""
    try:
        await insert(job, EditorBuffer(job), revision, proof)
    except Refused as why:
        tell_refusal(job, f"{what} was not inserted", why)
        return False
    return True
