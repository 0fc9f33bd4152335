"""What the commands share: settings from flags, a pool, and what is said about models."""

import sys
from argparse import Namespace
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import fields, replace
from pathlib import Path

from sidelemma.api import Models, Pool, Result, Settings, load_settings
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.common.journal import StoredJournal
from sidelemma.output.report import envelope


def settings_for(path: Path, options: Namespace, use_model: bool = False) -> Settings:
    given = {field.name: getattr(options, field.name, None) for field in fields(Settings)}
    flags = {name: value for name, value in given.items() if value is not None}
    return load_settings(path, flags=flags, use_model=use_model)


def pool_for(settings: Settings, display: Display) -> Pool:
    return Pool(
        settings.jobs,
        settings.load_time,
        notify=display.notice,
        megabytes=settings.memory_limit,
        job_megabytes=settings.job_memory,
    )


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
