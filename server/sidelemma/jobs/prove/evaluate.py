"""Measuring the prover on a file's sorries, or on its theorems with the proofs taken away."""

import random
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

from sidelemma.core import events
from sidelemma.jobs.common.applying import unchecked
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.job import prove
from sidelemma.jobs.prove.results import Result
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Edit, Snapshot, Span

_BLANK = ":= by\n  sorry"


async def _tasks(
    pool: Pool, snapshot: Snapshot, settings: Settings, blanked: Sequence[str]
) -> list[tuple[Edit | None, Span]]:
    """Each as the edit that makes it, and the place of its hole afterwards."""
    async with leased(pool, snapshot, settings) as lease:
        if not blanked:
            holes = await lease.backend.holes(snapshot)
            return [(None, hole.span) for hole in holes if hole.role == "proof"]
        proofs = await lease.backend.finished_proofs(snapshot, blanked)
    return [(Edit(span, _BLANK), Span(span.start, span.start + len(_BLANK))) for span in proofs]


async def evaluate(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings,
    *,
    blanked: Sequence[str],
    sample: int | None,
    models: Models,
    listener: events.Listener,
) -> AsyncGenerator[Result, None]:
    """The tasks are the commands that have a keyword of `blanked`; with none, the sorries.

    Each stands alone: it gains from no other task's proof, and from no stored result.
    """
    settings = replace(settings, cache=False)
    tasks = await _tasks(pool, snapshot, settings, blanked)
    chosen = random.Random(0).sample(range(len(tasks)), min(sample or len(tasks), len(tasks)))
    for edit, place in (tasks[index] for index in sorted(chosen)):
        task = snapshot.apply([edit] if edit else [])
        async with aclosing(
            prove(
                pool,
                task,
                settings,
                within=place,
                models=models,
                listener=listener,
                apply=unchecked,
            )
        ) as results:
            async for result in results:
                yield replace(result, position=snapshot.position(place.start))
