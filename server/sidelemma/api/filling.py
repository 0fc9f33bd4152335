"""One file's holes, taken up again and again with more effort."""

import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

from sidelemma.api import hole as holes
from sidelemma.api.hole import Finding
from sidelemma.api.leads import Lead, adopted, followed, lead_of
from sidelemma.api.limits import leased
from sidelemma.api.memory import Memory
from sidelemma.api.models import Models
from sidelemma.api.prove import hole_at, is_in, not_ours
from sidelemma.api.results import Errored, Open, Outcome, Proved, Result
from sidelemma.api.settings import Settings
from sidelemma.core import events
from sidelemma.models.protocol import ModelUnusable
from sidelemma_lean.backend import Hole
from sidelemma_lean.certify import Certificate
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.running.pool import Lease, Pool
from sidelemma_lean.source.text import Snapshot, Span, follow

_BRIEF_SHARE = 0.1
_UNTRIED = Open("the run ended before its turn")


class Effort(IntEnum):
    NONE = 0
    """Only what was found before is certified again."""
    QUICK = 1
    """Stored results, single tactics and a few tests."""
    BRIEF = 2
    """Search, for a part of the time."""
    SEARCH = 3
    MODEL = 4

    def applied_to(self, settings: Settings) -> Settings:
        return (
            replace(settings, time=settings.time * _BRIEF_SHARE)
            if self == Effort.BRIEF
            else settings
        )


@dataclass(eq=False)
class Slot:
    """A hole, and the best that is known of it."""

    hole: Hole
    """In the text as it was given."""
    span: Span
    """In the current text."""
    outcome: Outcome = _UNTRIED
    warnings: tuple[str, ...] = ()
    effort: Effort = Effort.NONE
    seconds: float = 0
    applied: Certificate | None = None
    is_settled: bool = False

    @property
    def is_waiting(self) -> bool:
        """It has a proof that is not in the text, and that proofs above it may make outright."""
        return isinstance(self.outcome, Proved) and not self.is_settled

    @property
    def is_answered(self) -> bool:
        return self.outcome is not _UNTRIED

    def wants(self, effort: Effort) -> bool:
        if self.is_settled or effort <= self.effort:
            return False
        return effort < Effort.MODEL or (isinstance(self.outcome, Open) and not self.warnings)

    @property
    def result(self) -> Result:
        return Result(
            position=self.hole.snapshot.position(self.hole.span.start),
            declaration=self.hole.declaration,
            outcome=self.outcome,
            seconds=self.seconds,
            applied=self.applied,
            warnings=self.warnings,
        )


async def _anywhere(_: Certificate) -> str | None:
    return None


@dataclass(frozen=True)
class Round:
    effort: Effort
    settings: Settings
    models: Models | None = None
    listener: events.Listener = events.ignore
    leads: Mapping[Slot, Lead] = field(default_factory=dict)
    """From the same search, made elsewhere."""
    land: Callable[[Certificate], Awaitable[str | None]] = _anywhere
    """Takes a proof into the text, or says why it must stay out."""


class Filling:
    def __init__(
        self, given: Snapshot, within: Span | None = None, declaration: str | None = None
    ) -> None:
        self.given = self.current = given
        self.slots: list[Slot] | None = None
        """None until Lean has read the file."""
        self._within, self._declaration = within, declaration

    async def load(self, lease: Lease) -> list[Slot]:
        if self.slots is None:
            found = await lease.backend.holes(self.given, self._within)
            name = self._declaration
            self.slots = [Slot(h, h.span) for h in found if name is None or is_in(h, name)]
        return self.slots

    def rewind(self) -> None:
        """Back to the given text. Each proof waits to be certified again."""
        self.current = self.given
        for slot in self.slots or ():
            slot.span = slot.hole.span
            if slot.applied:
                slot.applied, slot.is_settled = None, False

    async def advance(self, pool: Pool, work: Round) -> AsyncGenerator[Slot, None]:
        """Each slot that was worked on, from the top of the file down."""
        path = self.given.path
        work.listener(events.Loading(path))
        async with leased(pool, self.current, work.settings) as lease:
            slots = await self.load(lease)
            for number, slot in enumerate(slots, 1):
                if not (slot.wants(work.effort) or slot.is_waiting):
                    continue
                name, line = slot.hole.declaration, slot.result.position.line
                work.listener(events.HoleStarted(path, name, line, number, len(slots)))
                start = time.monotonic()
                try:
                    await self._improve(lease, slot, work)
                except ModelUnusable:
                    raise
                except SidelemmaError as error:
                    slot.outcome, slot.warnings = Errored(str(error)), ()
                finally:
                    slot.seconds += time.monotonic() - start
                await self._settle(slot, work)
                yield slot

    async def _improve(self, lease: Lease, slot: Slot, work: Round) -> None:
        if finding := not_ours(slot.hole):
            (slot.outcome, slot.warnings), slot.is_settled = finding, True
            return
        hole = await hole_at(lease.backend, self.current, slot.span)
        if slot.is_waiting and (lead := lead_of(slot.outcome)):
            finding = await followed(lease, hole, work.settings, lead)
            lost = Open("its proof no longer holds beside the others")
            slot.outcome, slot.warnings = finding or (lost, ())
            slot.effort = slot.effort if finding else Effort.NONE
            if slot.result.status == "proved":
                return
        while slot.wants(work.effort):
            finding = await _attempt(lease, hole, slot, work)
            if not (slot.is_waiting and isinstance(finding[0], Open)):
                slot.outcome, slot.warnings = finding

    async def _settle(self, slot: Slot, work: Round) -> None:
        if not isinstance(slot.outcome, Proved):
            slot.is_settled |= slot.result.status == "refuted"
            return
        certificate = slot.outcome.certificate
        if certificate.depends_on and not work.settings.allow_conditional:
            return
        if reason := await work.land(certificate):
            slot.outcome, slot.warnings, slot.is_settled = Errored(reason), (), True
            return
        slot.applied, slot.is_settled, self.current = certificate, True, certificate.result
        for other in self.slots or ():
            other.span = follow(other.span, certificate.fill.edits) or other.span


async def _attempt(lease: Lease, hole: Hole, slot: Slot, work: Round) -> Finding:
    """One step up in effort. A model is asked only after search has had its turn."""
    settings, emit = work.effort.applied_to(work.settings), work.listener
    if work.effort == Effort.MODEL and slot.effort >= Effort.SEARCH:
        assert isinstance(slot.outcome, Open)
        slot.effort = Effort.MODEL
        return await holes.asked(work.models, lease, hole, settings, emit, slot.outcome)
    slot.effort = min(work.effort, Effort.SEARCH)
    if (lead := work.leads.get(slot)) and (found := await adopted(lease, hole, settings, lead)):
        return found
    known = await holes.recalled(lease, hole, settings)
    if not known and (stored := Memory(lease, hole, settings).failure()):
        known = holes.left_open(*stored)
    if known:
        slot.effort = max(slot.effort, Effort.SEARCH if settings is work.settings else Effort.NONE)
        return known
    if work.effort == Effort.QUICK:
        return await holes.glanced(lease, hole, settings, emit)
    return await holes.searched(lease, hole, settings, emit)
