"""What `sidelemma repair` and `sidelemma shorten` share."""

import asyncio
from argparse import Namespace
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from sidelemma.api import SidelemmaError
from sidelemma.batch import shards
from sidelemma.cli.common import models_for, pool_for, settings_for
from sidelemma.cli.reports import publish, require_report_files, writer_for
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.common.batch import Batch
from sidelemma.output import files, report
from sidelemma.output.ci.notes import Report, Row
from sidelemma.output.ci.patch import patch

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Command(Generic[_Result]):
    job: Callable[
        [Batch, Sequence[Path], Callable[[Path, _Result | SidelemmaError], None]], Awaitable[None]
    ]
    as_json: Callable[[Path, _Result], Row]
    lines: Callable[[Row], Iterable[tuple[str, str]]]
    review: Callable[[Report], None] = lambda _: None
    """Raises if the results show that the command was mistyped."""


async def _report(command: Command[_Result], paths: Sequence[Path], options: Namespace) -> Report:
    settings, rows = settings_for(options.paths[0], options), defaultdict[Path, list[Row]](list)
    async with AsyncExitStack() as stack:
        display = stack.enter_context(Display())

        def tell(path: Path, result: _Result | SidelemmaError) -> None:
            lines: Iterable[tuple[str, str]]
            if isinstance(result, SidelemmaError):
                rows[path].append(report.failure_json(path, str(result)))
                lines = [(f"sidelemma: {result}", "red")]
            else:
                rows[path].append(command.as_json(path, result))
                lines = command.lines(rows[path][-1])
            if options.format == "text":
                for line, style in lines:
                    display.write(line, style)

        models = await stack.enter_async_context(models_for(settings, display))
        pool = await stack.enter_async_context(pool_for(settings, display))
        writer = stack.enter_context(writer_for(options, pool, display))
        batch = Batch(pool, partial(settings_for, options=options), models, writer, display)
        await command.job(batch, paths, tell)
    ordered = [row for path in paths for row in rows[path]]
    return Report(options.command, ordered, report.usage_json(models), patch(writer.changes(paths)))


def run(command: Command[_Result], options: Namespace) -> int:
    require_report_files(options)
    paths = files.lean_files(options.paths)
    if options.shard:
        paths, shard = shards.divided(options.command, paths, lambda _: 0, options.shard)
    whole = asyncio.run(_report(command, paths, options))
    command.review(whole)
    if is_text := options.format == "text":
        for cause in whole.causes:
            write(cause)
        ending = "; written" if options.write else "; --write applies the changes"
        write(whole.summary + ending if whole.patch else whole.summary, "bold")
    return publish(shards.marked(whole, shard) if options.shard else whole, options, is_text)
