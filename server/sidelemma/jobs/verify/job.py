"""Checking someone else's proofs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sidelemma.jobs.common.limits import require_within_limits
from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.certify import Verdict, verify_completion
from sidelemma_lean.guard.guard import Guard, Refused
from sidelemma_lean.lake.paths import project_root, real
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot


async def judge_file(
    pool: Pool,
    after: Snapshot,
    against: Snapshot,
    settings: Settings,
    declaration: str | None,
    needs_target: bool = True,
) -> list[Verdict]:
    """On the file alone, with its imports as they are now."""
    for snapshot in (against, after):
        require_within_limits(snapshot, settings)
    return await verify_completion(
        pool, against, after, declaration, settings.policy, settings.build, needs_target
    )


async def harm_to_importers(
    pool: Pool,
    versions: Sequence[tuple[Snapshot, Snapshot]],
    notify: Callable[[str], None] = lambda _: None,
) -> str | None:
    """A new instance or notation can change what another file says, though its text is the same.

    `versions` has files of one project, each before and after.
    """
    paths = [before.path for before, _ in versions]
    if project_root(paths[0]) is None:
        return None
    old = {real(before.path): before for before, _ in versions}
    new = {real(before.path): replace(after, path=before.path) for before, after in versions}
    try:
        with Guard(pool, notify) as guard:
            await guard.check_importers(paths, old, new)
    except Refused as why:
        return str(why)
    return None


async def verify(
    pool: Pool,
    after: Snapshot,
    against: Snapshot,
    settings: Settings | None = None,
    *,
    declaration: str | None = None,
) -> list[Verdict]:
    """Is `after` an honest completion of `declaration`, or else of every sorried declaration?"""
    verdicts = await judge_file(pool, after, against, settings or Settings(), declaration)
    if any(verdict.accepted for verdict in verdicts):
        for path in dict.fromkeys([against.path, after.path]):  # Either may be the project's file.
            if harm := await harm_to_importers(pool, [(replace(against, path=path), after)]):
                return [replace(verdict, reason=verdict.reason or harm) for verdict in verdicts]
    return verdicts
