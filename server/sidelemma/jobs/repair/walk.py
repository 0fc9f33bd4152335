"""The errors of one file, in order, each on the text that the earlier repairs left."""

import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

from sidelemma.core import events
from sidelemma.edits.listings import with_old_lemmas
from sidelemma.edits.repairs import Precedents
from sidelemma.edits.syntax import command_tree
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.repair.consequences import Obstacle, follows_from, harms_users
from sidelemma.jobs.repair.explanation import (
    Explanation,
    handed_over,
    messages_of,
    of_consequence,
    with_finding,
    without_finding,
)
from sidelemma.jobs.repair.mend import Mender
from sidelemma.jobs.repair.remedies import Remedies
from sidelemma.jobs.repair.sorries import with_sorries
from sidelemma.jobs.repair.stages import Inquiry, Stage
from sidelemma_lean.backend import Message
from sidelemma_lean.backend.assistance import Fault
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.source.text import Snapshot, Span


@dataclass
class Walk:
    """Through one file. Each fault is met on the text that the earlier changes left."""

    context: Context
    lease: Lease
    given: Snapshot
    _: KW_ONLY
    current: Snapshot
    within: Span
    stages: Sequence[Stage]
    precedents: Precedents = field(default_factory=Precedents)
    obstacles: Sequence[Obstacle] = ()
    leaves_sorries: bool = False
    minds_deprecations: bool = False

    async def _faults(self, within: Span) -> list[Fault]:
        policy = self.context.settings.policy
        return await self.lease.backend.faults(
            self.current, within, policy, self.minds_deprecations
        )

    def _shifted(self, fault: Fault, to: Snapshot) -> Span:
        """Every change so far lies before the fault."""
        shift = len(to.text) - len(fault.snapshot.text)
        return Span(fault.span.start + shift, fault.span.stop + shift)

    async def _now(self, fault: Fault) -> Fault | None:
        """None if the changes have mended it too."""
        if fault.snapshot == self.current:
            return fault
        span = self._shifted(fault, self.current)
        return next(iter(await self._faults(Span(span.start, span.stop - 1))), None)

    async def _waiting(self, start: int) -> list[Fault]:
        stop = self.within.stop + len(self.current.text) - len(self.given.text)
        found = await self._faults(_onward(self.current, within := Span(start, max(start, stop))))
        return [one for one in found if Span(one.span.start, one.stop).touches(within)]

    def _messages(self, fault: Fault) -> Iterator[Message]:
        shift = len(self.given.text) - len(fault.snapshot.text)
        for problem in messages_of(fault):
            yield Message(self.given.position(problem.offset + shift), problem.text)

    async def _handed_over(self, one: Explanation) -> Explanation:
        if one.applied:
            await self.lease.release()
        return await handed_over(self.context.apply, one)

    async def _explained(self, fault: Fault, place: Fault) -> Explanation:
        """`place` is the same command, in a text that no change within it has touched."""
        context, settings, start = self.context, self.context.settings, time.monotonic()
        tree = await command_tree(self.lease.backend, fault.snapshot, fault.span.start)
        mender = Mender(
            self.lease.backend,
            fault,
            settings.policy,
            (*settings.tactics, *with_old_lemmas(tree)),
            context.emit,
            self.precedents,
        )
        remedies = Remedies(mender, settings.time)
        finding = await Inquiry(context, remedies).through(self.stages)
        first = messages_of(fault)[0]
        name = first.text.partition("\n")[0] if first.unknown_name or not fault.problems else ""
        base = Explanation(
            declaration=fault.declaration,
            span=self._shifted(place, self.given),
            errors=tuple(self._messages(place)),
            summary=without_finding(
                fault, remedies, fault.snapshot.text.count("\n") - self.given.text.count("\n")
            ),
            cause=headway[0][0] if (headway := remedies.headway) else name,
            goal="" if "⊢" in first.text else first.goals,
            tried=remedies.tried,
            is_deprecation=not fault.problems,
            harms_users=harms_users(fault),
        )
        one = await self._handed_over(with_finding(base, finding))
        if self.leaves_sorries and fault.problems and not one.applied:
            one = await self._handed_over(replace(one, sorried=await with_sorries(mender)))
        self.current = one.applied.result if one.applied else self.current
        return replace(one, seconds=time.monotonic() - start)

    async def explanations(self) -> AsyncGenerator[Explanation, None]:
        number, blocked = 0, dict[Fault, Obstacle]()
        waiting = await self._waiting(self.within.start)
        while waiting:
            known, number = waiting.pop(0), number + 1
            if not (fault := await self._now(known)):
                continue
            explaining = (one for one in self.obstacles if one.explains(fault))
            if obstacle := blocked.get(known) or next(explaining, None):
                blocked |= {other: obstacle for other in waiting if follows_from(other, known)}
                span = self._shifted(fault, self.given)
                yield of_consequence(fault, obstacle, span, tuple(self._messages(fault)))
                continue
            line, total = next(self._messages(fault)).position.line, number + len(waiting)
            self.context.emit(
                events.HoleStarted(self.given.path, fault.declaration, line, number, total)
            )
            one = await self._explained(fault, fault)
            following = [other for other in waiting if follows_from(other, known)]
            if one.applied:
                following = [other for other in following if not await self._now(other)]
            waiting = [other for other in waiting if other not in following]
            more = (error for other in following for error in self._messages(other))
            yield replace(one, errors=(*one.errors, *more))
            if one.applied and fault.problems and self.minds_deprecations:
                for rest in (await self._faults(Span(fault.span.start, fault.span.start)))[:1]:
                    place = replace(
                        fault, problems=(), deprecations=fault.deprecations or fault.problems
                    )
                    if rest.span.start == fault.span.start and not rest.problems:
                        yield await self._explained(rest, place)
            if one.applied and not fault.is_theorem:  # Its users may only now show their errors.
                waiting = await self._waiting(self._shifted(fault, self.current).stop)


def _onward(snapshot: Snapshot, within: Span) -> Span:
    """Out to blank lines, since a declaration that does not parse comes in pieces."""
    text = snapshot.text
    stops = [at for gap in ("\n\n", "\n\r\n") if (at := text.find(gap, within.stop)) >= 0]
    starts = [text.rfind(gap, 0, within.start) for gap in ("\n\n", "\n\r\n")]
    return Span(max(0, *starts), min(stops, default=len(text)))
