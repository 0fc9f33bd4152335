"""Shorter proofs for the finished theorems of one file."""

import time
from collections.abc import AsyncGenerator, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from sidelemma.core import events
from sidelemma.edits.rewrites import certify_rewrite
from sidelemma.jobs.common.applying import Apply, guarded
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.shorten.theorem import Shortener, proof_size
from sidelemma_lean.backend import STANDARD_AXIOMS, Goal
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.certify import Repair
from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.guard.guard import Refused
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Edit, Position, Snapshot, Span
from sidelemma_lean.words import quoted

_NOTICEABLY_SLOWER = 1.05


@dataclass(frozen=True, kw_only=True)
class Shortening:
    declaration: str
    position: Position
    """In the text as it was given."""
    tokens: tuple[int, int]
    heartbeats: tuple[int, int] = (0, 0)
    """Each before and after."""
    change: Repair | None = None
    """For the text with the earlier changes."""
    refusal: str | None = None
    """Why a shorter proof that was found is not the `change`."""
    unused: tuple[str, ...] = ()
    is_vacuous: bool = False
    is_broken: bool = False
    drops_limit: bool = False
    """The change removes a raised `maxHeartbeats`."""
    seconds: float = 0

    @property
    def summary(self) -> str:
        if self.is_broken:
            return "The proof has an error, which `repair` may mend."
        said = ["No shorter proof was found."]
        if self.refusal:
            said = [f"A shorter proof was found, but not applied: {self.refusal}."]
        if self.change:
            figures = (*self.tokens, *self.heartbeats)
            said = ["From {:,} to {:,} tokens, and from {:,} to {:,} heartbeats.".format(*figures)]
            if self.heartbeats[1] > _NOTICEABLY_SLOWER * self.heartbeats[0]:
                said.append("It is slower to check than it was.")
            if self.drops_limit:
                said.append("It does not need a higher `maxHeartbeats`.")
        if self.unused:
            said.append(f"The proof does not need {quoted(self.unused)}.")
        if self.is_vacuous:
            said.append("The hypotheses contradict each other.")
        return " ".join(said)


async def _shortened(
    context: Context, lease: Lease, theorem: Original, plain: Shortening
) -> Shortening:
    backend, settings = lease.backend, context.settings
    if not (before := await backend.anatomy(theorem)):
        return replace(plain, is_broken=True)
    axioms = before.assumptions.axioms | STANDARD_AXIOMS.intersection(settings.allowed_axioms)
    before = replace(before, assumptions=replace(before.assumptions, axioms=axioms))
    shortener = Shortener(
        backend, theorem, before, settings.policy, settings.time, partial(context.task, lease)
    )
    hole = await shortener.statement()
    is_vacuous = bool(hole and await backend.is_vacuous(Goal(hole)))
    plain = replace(
        plain, heartbeats=(before.heartbeats,) * 2, unused=before.unused, is_vacuous=is_vacuous
    )
    if not (found := await shortener.shorter(None if is_vacuous else hole)):
        return plain
    return replace(
        plain,
        change=found.change,
        tokens=(plain.tokens[0], found.size),
        heartbeats=(before.heartbeats, found.anatomy.heartbeats),
        unused=found.anatomy.unused or before.unused,
        drops_limit=found.drops_limit,
    )


async def _applied(apply: Apply, lease: Lease, one: Shortening) -> Shortening:
    try:
        if one.change:
            await lease.release()
            await apply(one.change)
    except Refused as why:
        tokens, heartbeats = (one.tokens[0],) * 2, (one.heartbeats[0],) * 2
        return replace(one, change=None, tokens=tokens, heartbeats=heartbeats, refusal=str(why))
    return one


async def shorten_file(
    context: Context,
    snapshot: Snapshot,
    within: Span | None = None,
    declarations: Collection[str] = (),
) -> AsyncGenerator[Shortening, None]:
    if declarations and not any(n.rpartition(".")[2] in snapshot.text for n in declarations):
        return
    context.emit(events.Loading(snapshot.path))
    current, settings = snapshot, context.settings
    async with leased(context.pool, snapshot, settings, "shortening") as lease:
        within = within or Span(0, len(snapshot.text))
        theorems = await lease.backend.theorems(snapshot, within, settings.policy)
        theorems = [
            t for t in theorems if t.blanked and t.declaration in (declarations or [t.declaration])
        ]
        for number, given in enumerate(theorems, 1):
            start, place = time.monotonic(), snapshot.position(given.span.start)
            name, shift = given.declaration, len(current.text) - len(snapshot.text)
            context.emit(events.HoleStarted(snapshot.path, name, place.line, number, len(theorems)))
            span = Span(given.span.start + shift, given.span.stop + shift)
            theorem = replace(given, snapshot=current, span=span, value=(given.value or 0) + shift)
            one = Shortening(declaration=name, position=place, tokens=(proof_size(given),) * 2)
            with suppress(LeanStopped):  # A candidate has crashed Lean, so the proof stays.
                one = await _shortened(context, lease, theorem, one)
            one = await _applied(context.apply, lease, one)
            current = one.change.result if one.change else current
            yield replace(one, seconds=time.monotonic() - start)


async def carried_over(context: Context, snapshot: Snapshot, edit: Edit) -> Repair | None:
    """An edit that shortened a proof in an earlier text, certified in this one."""
    policy, inside = context.settings.policy, Span(edit.span.stop - 1, edit.span.stop - 1)
    async with leased(context.pool, snapshot, context.settings, "shortening") as lease:
        for theorem in await lease.backend.theorems(snapshot, inside, policy):
            found = await certify_rewrite(lease.backend, theorem, snapshot.apply([edit]), policy)
            if isinstance(found, Repair) and not found.reach.alters_interface:
                return found
    return None


async def shorten(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    declarations: Collection[str] = (),
    listener: events.Listener = events.ignore,
    apply: Apply | None = None,
) -> list[Shortening]:
    """One for each finished theorem. Raises `SidelemmaError` if the file cannot load."""
    context = Context(pool, settings or Settings(), None, listener, apply or guarded(pool))
    return [one async for one in shorten_file(context, snapshot, within, declarations)]
