"""The text that proofs go into, and how one gets there when the text has changed meanwhile."""

from collections.abc import Collection
from dataclasses import replace
from typing import Protocol

from sidelemma.core import events
from sidelemma.core.proving import certify
from sidelemma.jobs.common.applying import Apply, unchecked
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.revision import Anchor, Revision
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.hole import not_for_search
from sidelemma.jobs.prove.results import Errored, Proved
from sidelemma_lean.backend import Backend, Hole
from sidelemma_lean.certify import Certificate
from sidelemma_lean.guard.guard import Refused
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_lean.words import quoted


class Buffer(Protocol):
    @property
    def current(self) -> Revision: ...

    async def at_rest(self, hole: Anchor) -> Revision:
        """The current text, once nobody is typing, and no half-typed text hides the hole."""

    async def is_typed_on(self, revision: Revision) -> bool:
        """Whether a later text follows. If this one is half typed, that is waited for."""

    async def insert(self, revision: Revision, certificate: Certificate) -> bool:
        """False if the text is no longer that `revision`. Raises `Refused` to give up."""


class InMemory:
    """A text that nothing else changes."""

    def __init__(self, snapshot: Snapshot, apply: Apply = unchecked) -> None:
        self.current, self._apply = Revision(snapshot, 0), apply

    async def at_rest(self, hole: Anchor) -> Revision:
        return self.current

    async def is_typed_on(self, revision: Revision) -> bool:
        return revision is not self.current

    def take(self, certificate: Certificate) -> None:
        for edit in reversed(certificate.edits):
            self.current = self.current.edited(edit, 0)
        self.current = replace(self.current, snapshot=certificate.result)

    async def insert(self, revision: Revision, certificate: Certificate) -> bool:
        await self._apply(certificate)
        self.take(certificate)
        return True


async def hole_at(backend: Backend, snapshot: Snapshot, span: Span) -> Hole | None:
    return next((hole for hole in await backend.holes(snapshot, span) if hole.span == span), None)


def unaccepted(proof: Proved, settings: Settings, accepted: Collection[str] = ()) -> set[str]:
    """The sorries that keep a proof out of the text. This is the one policy for what is applied."""
    return set() if settings.allow_conditional else {*proof.certificate.depends_on} - {*accepted}


async def recertify(
    pool: Pool, snapshot: Snapshot, hole: Span, proof: Proved, settings: Settings | None = None
) -> Proved | Errored:
    """The same script, fitted into the hole at `hole` and certified there. Nothing is searched."""
    context = Context(pool, settings or Settings())
    async with leased(pool, snapshot, context.settings) as lease:
        if not (found := await hole_at(lease.backend, snapshot, hole)):
            return Errored("Lean no longer sees a hole there")
        if outcome := not_for_search(found):
            return outcome if isinstance(outcome, Errored) else Errored("it has no goal any more")
        again = await certify(context.task(lease, found), proof.solution)
    return again if isinstance(again, Proved) else Errored(again.reason)


async def insert(context: Context, buffer: Buffer, revision: Revision, proof: Proved) -> Proved:
    """Applies a proof certified on `revision`, but only ever to text that it is certified on."""
    hole, accepted = revision.anchor(proof.certificate.fill.hole.span), proof.certificate.depends_on
    while hole.now:
        if await buffer.insert(revision, proof.certificate):
            return proof
        context.emit(events.Trying(revision.snapshot.path, "certifying on the current text"))
        latest = await buffer.at_rest(hole)
        if not (span := hole.now):
            break
        again = await recertify(context.pool, latest.snapshot, span, proof, context.settings)
        if isinstance(again, Errored):
            why = f"it does not hold after the latest edits ({again.reason.splitlines()[0]})"
        elif gained := unaccepted(again, context.settings, accepted):
            why = f"after the latest edits it rests on the sorry in {quoted(gained)}"
        else:
            revision, proof = latest, again
            continue
        if not await buffer.is_typed_on(latest):
            raise Refused(why)
    raise Refused("its sorry was edited meanwhile")
