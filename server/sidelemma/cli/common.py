"""What the commands share: settings from flags, a pool, and what is said about models."""

import sys
from argparse import Namespace
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import fields, replace
from pathlib import Path

from sidelemma.api import Models, Pool, Result, Settings, SidelemmaError, load_settings
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.common.journal import StoredJournal
from sidelemma.output.report import envelope
from sidelemma_lean.lake.paths import home_of
from sidelemma_lean.running.process import CORES
from sidelemma_lean.sharing.borrowing import BorrowingPool
from sidelemma_lean.sharing.lending import LendingPool


def settings_for(path: Path, options: Namespace, use_model: bool = False) -> Settings:
    given = {field.name: getattr(options, field.name, None) for field in fields(Settings)}
    flags = {name: value for name, value in given.items() if value is not None}
    return load_settings(path, flags=flags, use_model=use_model)


def pool_for(settings: Settings, display: Display, only_checks: bool = False) -> Pool:
    return (BorrowingPool if settings.share else Pool)(
        settings.jobs,
        settings.load_time,
        notify=display.notice,
        only_checks=only_checks,
        megabytes=settings.memory_limit,
        job_megabytes=settings.job_memory,
    )


def served_root(folder: Path) -> Path:
    if not folder.is_dir():
        raise SidelemmaError(f"{folder} is not a folder. Give the folder of a Lean project.")
    return home_of(folder / "Any.lean").resolve()


def lending_pool(root: Path, options: Namespace, notify: Callable[[str], None]) -> LendingPool:
    def limits() -> tuple[float, float, float]:
        now = settings_for(root / "Any.lean", options)
        return now.load_time, now.idle_time, now.memory_limit

    settings = settings_for(root / "Any.lean", options)
    return LendingPool(max(settings.jobs, CORES) + 1, settings.job_memory, limits, notify)


@asynccontextmanager
async def shared_pool(
    root: Path, options: Namespace, notify: Callable[[str], None]
) -> AsyncIterator[Pool]:
    """For a server that has work of its own, and so goes on if it cannot lend."""
    async with lending_pool(root, options, notify) as pool, AsyncExitStack() as stack:
        if settings_for(root / "Any.lean", options).share:
            try:
                await stack.enter_async_context(pool.lent_in(root))
            except SidelemmaError as error:
                notify(f"Commands cannot use this server: {error}")
        yield pool


@asynccontextmanager
async def models_for(
    settings: Settings, display: Display, journal: StoredJournal | None = None
) -> AsyncIterator[Models]:
    """The job as a whole has the user's caps. What was spent is told however it ends."""
    if settings.project_caps:
        settings = replace(settings, **settings.project_caps.users, project_caps=None)
    async with Models(settings, journal) as models:
        try:
            yield models
        finally:
            if models.was_asked:
                display.notice(
                    f"{models.account}; run log: {models.log_path or 'could not be written'}"
                )


def mention_models(models: Models, results: Iterable[Result]) -> None:
    if (lacking := models.lacking) and any(result.status == "open" for result in results):
        write(f"With {lacking} set, a model would go on with the open goals.", "dim", sys.stderr)


def print_json(**content: object) -> None:
    print(envelope(**content))
