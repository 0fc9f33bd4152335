"""The one loop over the holes of a file. Each gets its turn on the text that the others left."""

import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from enum import IntEnum

from sidelemma.core import events
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.revision import Anchor, Revision
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.ahead import Ahead
from sidelemma.jobs.prove.buffer import Buffer, InMemory, hole_at, insert, unaccepted
from sidelemma.jobs.prove.early import easy_proof, plain_holes
from sidelemma.jobs.prove.hole import Finding, HoleSteps, not_for_search
from sidelemma.jobs.prove.invariants import InvariantSteps
from sidelemma.jobs.prove.memory import Uncertified
from sidelemma.jobs.prove.results import Errored, Open, Outcome, Proved, Result
from sidelemma.models.protocol import ModelUnusable
from sidelemma_lean.backend import Hole, proof_text
from sidelemma_lean.certify import Certificate
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.guard.guard import Refused
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.source.text import Position, Span

Step = Callable[[HoleSteps], Awaitable[Finding]]
"""A job's own work on a hole, in place of proving it."""

NOT_INSERTED = "a proof was found, but not inserted"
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
        return replace(settings, time=settings.time * (_BRIEF_SHARE if self == Effort.BRIEF else 1))


@dataclass(eq=False)
class Slot:
    """A hole, and the best that is known of it."""

    span: Span
    position: Position
    """These two are in the text as it was given."""
    anchor: Anchor
    hole: Hole | None = None
    """As Lean first saw it."""
    outcome: Outcome = _UNTRIED
    warnings: tuple[str, ...] = ()
    found_on: tuple[Revision, Span] | None = None
    """The text that the outcome holds for, and the hole's place in it."""
    from_elsewhere: Uncertified | None = None
    """The result of the next search, which another machine has made."""
    effort: Effort = Effort.NONE
    seconds: float = 0
    searched: float = 0
    """How much of its `time` the quick round has used."""
    applied: Certificate | None = None
    refusal: Refused | None = None
    """Why its proof was not applied."""
    is_settled: bool = False

    @property
    def is_waiting(self) -> bool:
        """It has a proof that is not in the text, and that proofs above it may make outright."""
        return isinstance(self.outcome, Proved) and not self.is_settled

    @property
    def is_answered(self) -> bool:
        return self.outcome is not _UNTRIED

    def wants(self, effort: Effort) -> bool:
        if self.is_settled or effort <= self.effort or self.result.status in ("proved", "refuted"):
            return False
        is_open = isinstance(self.outcome, Open) and not self.warnings
        return self.effort < Effort.SEARCH or is_open

    @property
    def result(self) -> Result:
        return Result(
            position=self.position,
            declaration=self.hole.declaration if self.hole else "",
            outcome=self.outcome,
            seconds=self.seconds,
            applied=self.applied,
            warnings=self.warnings,
        )


async def _next_effort(steps: HoleSteps, slot: Slot, effort: Effort) -> Finding:
    """One step up. A model is asked only after search has had its turn."""
    if slot.effort >= Effort.SEARCH:
        assert isinstance(slot.outcome, Open)
        slot.effort = Effort.MODEL
        return await steps.ask(slot.outcome)
    slot.effort, offered, slot.from_elsewhere = (
        min(effort, Effort.SEARCH),
        slot.from_elsewhere,
        None,
    )
    if found := await steps.certified(offered):
        steps.memory.keep(*found)
        return found
    if found := await steps.stored() or await steps.certified(steps.memory.failure()):
        slot.effort = slot.effort if effort == Effort.BRIEF else Effort.SEARCH
        return found
    if effort != Effort.QUICK:
        return await steps.search()
    found = await steps.quick()
    slot.searched = steps.searched
    return found


class Filling:
    def __init__(
        self, buffer: Buffer, within: Span | None = None, declaration: str | None = None
    ) -> None:
        self.buffer, self.given = buffer, buffer.current.snapshot
        self.slots: list[Slot] | None = None
        """None until Lean has read the file, or the holes have been chosen."""
        self._within, self._declaration = (
            within,
            declaration and declaration.removeprefix("_root_."),
        )
        self._setup: Setup | None = None
        self._filled: dict[Revision, Revision] = {}
        """What each text became, where nothing but one of these proofs changed it."""

    def choose(self, spans: Iterable[Span]) -> list[Slot]:
        """Lean then reads the file only as far as each hole, when its turn comes."""
        anchor = self.buffer.current.anchor
        self.slots = [Slot(span, self.given.position(span.start), anchor(span)) for span in spans]
        return self.slots

    def rewind(self, kept: Sequence[Certificate]) -> None:
        """To the text with only the first proofs, those `kept`. The rest are certified anew."""
        assert isinstance(self.buffer, InMemory)
        self.buffer.current = Revision(self.given, 0)
        for slot in self.slots or ():
            slot.anchor = self.buffer.current.anchor(slot.span)
            if slot.applied and slot.applied not in kept:
                slot.applied, slot.is_settled, slot.found_on = None, False, None
        for certificate in kept:
            self.buffer.take(certificate)

    async def _load(self, context: Context) -> list[Slot]:
        """Helpers that are declared with `where` or `let rec` belong to their parent."""
        context.emit(events.Loading(self.given.path))
        self._setup = None
        if self.slots is None:
            async with leased(context.pool, self.given, context.settings) as lease:
                found, self._setup = (
                    await lease.backend.holes(self.given, self._within),
                    lease.setup,
                )
            holes = [h for h in found if self._declaration in (None, h.declaration, h.parent)]
            for slot, hole in zip(self.choose(hole.span for hole in holes), holes, strict=True):
                slot.hole = hole
        return self.slots or []

    async def advance(
        self, context: Context, effort: Effort = Effort.MODEL, step: Step | None = None
    ) -> AsyncGenerator[Slot, None]:
        """Each slot that was worked on, from the top down.

        With several jobs, later holes are searched meanwhile, and certified again in their turn.
        """
        context = replace(context, settings=effort.applied_to(context.settings))
        if effort > Effort.NONE and not step:
            async with aclosing(self.before_the_worker(context)) as proved:
                async for slot in proved:
                    yield slot
        slots = [
            slot for slot in await self._load(context) if slot.wants(effort) or slot.is_waiting
        ]
        for slot in (slot for slot in slots if slot.result.status == "conditional"):
            slot.found_on = None  # What it rests on may have been proved in another file.

        holes = [slot.hole for slot in slots if slot.hole]
        with_invariants = {hole.command for hole in holes if hole.role == "invariant"}

        async def search(slot: Slot) -> bool:
            """No model is asked ahead: a proof above a hole may save the call."""
            if slot.hole and slot.hole.command in with_invariants:
                return False  # The invariant will change its goal.
            await self._improve(context, slot, min(effort, Effort.SEARCH), None)
            return isinstance(slot.outcome, Proved)

        async with Ahead(slots, search, context.settings.jobs) as ahead:
            for slot in slots:
                if context.settings.jobs > 1 and len(slots) > 1 and not step:
                    await ahead.finish(slot)
                await self._improve(context, slot, effort, step)
                await self._apply(context, slot)
                if slot.is_answered:
                    yield slot

    async def before_the_worker(self, context: Context) -> AsyncGenerator[Slot, None]:
        """While that is being compiled, each slot that the stand-in can prove."""
        if "automation" not in context.settings.rules:
            return
        path, may_build = self.given.path, context.settings.build
        async with context.pool.stand_in(path, may_build) as pool:
            if not pool:
                return
            early = replace(context, pool=pool)
            if self.slots is None:
                holes = await plain_holes(early, self.given, self._within)
                if holes := [
                    h for h in holes if self._declaration in (None, h.declaration, h.parent)
                ]:
                    self.choose(hole.span for hole in holes)
            for slot in (slot for slot in self.slots or () if not slot.is_answered):
                if not await context.pool.is_compiling(path):
                    return
                revision, span, start = self.buffer.current, slot.anchor.now, time.monotonic()
                if span and (found := await easy_proof(early, revision.snapshot, span)):
                    slot.hole, (slot.outcome, slot.warnings) = found
                    slot.found_on, slot.seconds = (revision, span), time.monotonic() - start
                    await self._apply(context, slot)
                    yield slot

    async def _improve(
        self, context: Context, slot: Slot, effort: Effort, step: Step | None
    ) -> None:
        if outcome := slot.hole and not_for_search(slot.hole):
            slot.outcome, slot.is_settled = outcome, True
        revision, span = await self.buffer.at_rest(slot.anchor), slot.anchor.now
        is_outdated = not (slot.found_on and slot.found_on[0].means_the_same(revision))
        if not (span and (slot.wants(effort) or (slot.is_waiting and is_outdated))):
            return
        async with leased(
            context.pool, revision.snapshot, context.settings, setup=self._setup
        ) as lease:
            # Where others edit the text, its imports can change between two holes.
            self._setup = lease.setup if isinstance(self.buffer, InMemory) else None
            start = time.monotonic()
            try:
                if hole := await hole_at(lease.backend, revision.snapshot, span):
                    slot.hole = slot.hole or hole
                    self._announce(context, slot)
                    searched = slot.searched if effort >= Effort.SEARCH else 0
                    kind = InvariantSteps if hole.role == "invariant" else HoleSteps
                    steps = kind(context, lease, hole, searched)
                    await self._work_on(steps, slot, effort, step, is_outdated)
                elif slot.hole:
                    raise SidelemmaError("with the proofs above it, Lean sees no goal here")
            except SidelemmaError as error:
                if isinstance(error, ModelUnusable) or not slot.hole:
                    raise
                slot.outcome, slot.warnings = Errored(str(error)), ()
            finally:
                slot.effort = max(slot.effort, min(effort, Effort.SEARCH))
                slot.found_on = revision, span
                slot.seconds += time.monotonic() - start

    def _announce(self, context: Context, slot: Slot) -> None:
        assert self.slots
        name, place = slot.result.declaration, (self.slots.index(slot) + 1, len(self.slots))
        context.emit(events.HoleStarted(self.given.path, name, slot.position.line, *place))

    async def _work_on(
        self, steps: HoleSteps, slot: Slot, effort: Effort, step: Step | None, is_outdated: bool
    ) -> None:
        if outcome := not_for_search(steps.hole):
            slot.outcome, slot.warnings, slot.is_settled = outcome, (), True
        elif step:
            (slot.outcome, slot.warnings), slot.effort = await step(steps), effort
        elif isinstance(slot.outcome, Proved) and is_outdated:
            again = await steps.certified(slot.outcome.solution)
            lost = Open("its proof no longer holds beside the others")
            slot.outcome, slot.warnings = again or (lost, ())
            slot.effort = slot.effort if again else Effort.NONE
        while slot.wants(effort):
            finding = await _next_effort(steps, slot, effort)
            if not (slot.is_waiting and isinstance(finding[0], Open)):
                slot.outcome, slot.warnings = finding

    async def _apply(self, context: Context, slot: Slot) -> None:
        slot.is_settled |= slot.result.status == "refuted"
        proof, before = slot.outcome, self.buffer.current
        if not isinstance(proof, Proved):
            self._bring_up_to_date(slot)
        elif slot.found_on and not unaccepted(proof, context.settings):
            try:
                slot.outcome = proof = await insert(context, self.buffer, slot.found_on[0], proof)
                slot.applied, after = proof.certificate, self.buffer.current
                fill = slot.applied.fill
                if (before.snapshot, after.snapshot) == (fill.hole.snapshot, fill.result):
                    self._filled[before] = after
            except Refused as why:
                said = f"{NOT_INSERTED}: {why}\n{proof_text(proof.lemmas, proof.script)}"
                slot.outcome, slot.warnings, slot.refusal = Errored(said), (), why
            slot.is_settled = True

    def _bring_up_to_date(self, slot: Slot) -> None:
        """A proof changes no statement, so what was found ahead of it still holds."""
        revision = slot.found_on[0] if slot.found_on else None
        while revision in self._filled:
            revision = self._filled[revision]
        if revision is self.buffer.current and (span := slot.anchor.now):
            slot.found_on = revision, span
