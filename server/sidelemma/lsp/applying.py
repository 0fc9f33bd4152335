"""The one way in which the server changes a document: past the guard, and then to the editor."""

import asyncio
from collections.abc import Sequence
from typing import Protocol

from sidelemma.api import Edit, Span
from sidelemma.jobs.common.revision import Revision
from sidelemma.lsp.job import Button, EditorJob
from sidelemma_lean.guard.guard import CannotTell, Proposed, Refused

_ECHO_SECONDS = 10
_REFUSAL_SECONDS = 1
_PATIENCE_SECONDS = 30
"""After that, the user chooses whether to wait for the guard."""
_NOT_APPLIED = "The change was not applied"
_CHANGED = Refused("the file has changed since. Ask again")


class Offered(CannotTell):
    """The user has been told, and can choose what happens next."""


class Insertable(Proposed, Protocol):
    @property
    def edits(self) -> Sequence[Edit]: ...


async def send(job: EditorJob, revision: Revision, edits: Sequence[Edit], label: str) -> bool:
    """False if the text is no longer that `revision`. Raises `Refused` if the editor refuses."""
    document = job.document
    async with document.writing:
        if not document.is_open:
            raise Refused(f"{document.path.name} was closed")
        if not revision.means_the_same(sent := document.current):
            return False
        expected = sent.snapshot.apply(edits)
        is_applied = await job.editor.apply(document.uri, sent, edits, label)
        if not await document.moves_on(sent, _ECHO_SECONDS if is_applied else _REFUSAL_SECONDS):
            if is_applied:
                return True
            raise Refused("the editor refused the edit")
        # Neovim says "applied" even of an edit that it skipped, so the text decides.
        if document.current.snapshot == expected:
            return True
        return is_applied and not sent.anchor(edits[-1].span).now


def _offer(job: EditorJob, revision: Revision, change: Insertable, label: str, why: str) -> None:
    async def wait(job: EditorJob, _: Span) -> None:
        await apply_or_tell(job, revision, change, label, is_patient=True)

    async def insist(job: EditorJob, _: Span) -> None:
        await send_or_tell(job, revision, change.edits, label)

    buttons = Button("Check to the end", wait), Button("Apply unchecked", insist)
    job.warn(f"A certified change is waiting: {why}.", *buttons)


async def _check(job: EditorJob, change: Insertable, seconds: float | None) -> None:
    job.guard.look_again()
    try:
        async with asyncio.timeout(seconds):
            await job.guard.check([change], job.open_texts())
    except TimeoutError:
        raise CannotTell(f"compiling what it may affect takes over {seconds} s") from None


async def apply(
    job: EditorJob, revision: Revision, change: Insertable, label: str, is_patient: bool = False
) -> bool:
    """As `send`, if the guard passes the change. Where it cannot tell, the user gets the choice."""
    if not revision.means_the_same(job.document.current):
        return False
    has_buttons = job.editor.has("sidelemmaButtons")
    try:
        await _check(job, change, _PATIENCE_SECONDS if has_buttons and not is_patient else None)
    except CannotTell as why:
        if not has_buttons:
            raise
        _offer(job, revision, change, label, str(why))
        raise Offered(str(why)) from why
    return await send(job, revision, change.edits, label)


def tell_refusal(job: EditorJob, what: str, why: Refused, about: str = "") -> None:
    if not isinstance(why, Offered):
        job.warn(f"{what}: {why}.", about=about)


async def send_or_tell(
    job: EditorJob, revision: Revision, edits: Sequence[Edit], label: str
) -> None:
    """Without the guard, for a change that the user has chosen to answer for."""
    try:
        if not await send(job, revision, edits, label):
            tell_refusal(job, _NOT_APPLIED, _CHANGED)
    except Refused as why:
        tell_refusal(job, _NOT_APPLIED, why)


async def apply_or_tell(
    job: EditorJob, revision: Revision, change: Insertable, label: str, is_patient: bool = False
) -> bool:
    """Whether it was applied. If not, the user is told why."""
    try:
        if await apply(job, revision, change, label, is_patient):
            return True
        tell_refusal(job, _NOT_APPLIED, _CHANGED)
    except Refused as why:
        tell_refusal(job, _NOT_APPLIED, why)
    return False
