"""The state of every declaration in many files."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.backend.findings import UNREPLAYED
from sidelemma_lean.certify.standing import Standing, standings
from sidelemma_lean.lake.modules import by_home
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.running.memory import JobSlots
from sidelemma_lean.survey.gathering import Means, gather


def is_printed(statement: str) -> bool:
    """The stand-in made this digest, so it cannot be compared with one of the worker's."""
    return statement.startswith(UNREPLAYED)


async def check(
    pool: Pool,
    paths: Iterable[Path],
    settings: Settings | None = None,
    *,
    buildable: Collection[Path] = (),
    replayed: set[object] | None = None,
    notify: Callable[[str], None] = lambda _: None,
) -> list[Standing]:
    """Of the files as they are on disk. Lake may build them, and those of `buildable`.

    With the same `replayed` for many calls, the kernel checks each built module only once.
    """
    settings = settings or Settings()
    room = JobSlots(settings.jobs, settings.job_memory, notify)
    passed = set() if replayed is None else replayed
    means = Means(
        room, settings.load_time, settings.build, notify, buildable, passed, settings.leanchecker
    )
    found: list[Standing] = []
    for files in by_home(paths).values():
        found += standings(await gather(pool, files, means), files, settings.allowed_axioms)
    return found
