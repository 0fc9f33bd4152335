"""Filling the holes of one file, in order, each on the text that the earlier proofs left."""

import functools
import time
from collections.abc import AsyncGenerator, Awaitable, Callable

from sidelemma.api.hole import Finding, prove_hole, refute_hole
from sidelemma.api.limits import leased
from sidelemma.api.models import Models
from sidelemma.api.results import Errored, Open, Proved, Result, Skipped
from sidelemma.api.settings import Settings
from sidelemma.core import events
from sidelemma.models.protocol import ModelUnusable
from sidelemma_lean.backend import Backend, Hole
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.running.pool import Lease, Pool
from sidelemma_lean.source.text import Snapshot, Span

_ADMITTED = (
    "the goal is given up by `stop`, `sorryAx` or a macro. "
    "Write a plain `sorry` there to have it filled"
)
_Work = Callable[[Lease, Hole, Settings, events.Listener], Awaitable[Finding]]


def with_log(listener: events.Listener, models: Models | None) -> events.Listener:
    def listen(event: events.Event) -> None:
        listener(event)
        if models:
            models.listen(event)

    return listen


def prove(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    declaration: str | None = None,
    models: Models | None = None,
    listener: events.Listener = events.ignore,
) -> AsyncGenerator[Result, None]:
    """One result for each hole, as it is found. Raises `SidelemmaError` if the file cannot load."""
    work, listen = functools.partial(prove_hole, models), with_log(listener, models)
    return each_hole(work, pool, snapshot, settings or Settings(), within, declaration, listen)


def refute(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    declaration: str | None = None,
    listener: events.Listener = events.ignore,
) -> AsyncGenerator[Result, None]:
    """As `prove`, but all the time goes into looking for counterexamples."""
    settings = settings or Settings()
    return each_hole(refute_hole, pool, snapshot, settings, within, declaration, listener)


async def each_hole(
    work: _Work,
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings,
    within: Span | None,
    declaration: str | None,
    listener: events.Listener,
) -> AsyncGenerator[Result, None]:
    listener(events.Loading(snapshot.path))
    async with leased(pool, snapshot, settings) as lease:
        holes = await lease.backend.holes(snapshot, within)
        holes = [hole for hole in holes if declaration is None or is_in(hole, declaration)]
        current = snapshot
        for number, hole in enumerate(holes, 1):
            position = snapshot.position(hole.span.start)
            listener(
                events.HoleStarted(
                    snapshot.path, hole.declaration, position.line, number, len(holes)
                )
            )
            start = time.monotonic()
            try:
                outcome, warnings = not_ours(hole) or await work(
                    lease, await _moved(lease.backend, hole, current), settings, listener
                )
            except ModelUnusable:
                raise
            except SidelemmaError as error:
                outcome, warnings = Errored(str(error)), ()
            applied = None
            if isinstance(outcome, Proved) and (
                settings.allow_conditional or not outcome.certificate.depends_on
            ):
                applied = outcome.certificate
                current = applied.result
            yield Result(
                position=position,
                declaration=hole.declaration,
                outcome=outcome,
                seconds=time.monotonic() - start,
                applied=applied,
                warnings=warnings,
            )


def is_in(hole: Hole, declaration: str) -> bool:
    """Helpers declared with `where` or `let rec` belong to their parent."""
    return declaration.removeprefix("_root_.") in (hole.declaration, hole.parent)


def not_ours(hole: Hole) -> Finding | None:
    match hole.role:
        case "proof":
            return None
        case "broken":
            cause = hole.cause
            where = f" (line {cause.position.line}: {cause.headline})" if cause else ""
            return Errored(f"an error keeps Lean from knowing this goal; fix it first{where}"), ()
        case "admitted":
            return Open(_ADMITTED), ()
        case reason:
            return Skipped(reason), ()


async def _moved(backend: Backend, hole: Hole, current: Snapshot) -> Hole:
    """Every edit so far lies before this hole, so its distance from the end is unchanged."""
    shift = len(current.text) - len(hole.snapshot.text)
    return await hole_at(backend, current, Span(hole.span.start + shift, hole.span.stop + shift))


async def hole_at(backend: Backend, current: Snapshot, span: Span) -> Hole:
    for moved in await backend.holes(current, span):
        if moved.span == span and moved.role == "proof":
            return moved
    raise SidelemmaError("with the proofs above it, Lean no longer sees a goal here")
