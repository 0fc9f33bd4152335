"""What `sidelemma repair` and `sidelemma shorten` share."""

import asyncio
from argparse import Namespace
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from sidelemma.batch import shards
from sidelemma.batch.rewriting import Rewriting
from sidelemma.cli.common import models_for, pool_for, settings_for
from sidelemma.cli.reports import publish, require_report_files, writer_for
from sidelemma.cli.terminal import Display, write
from sidelemma.output import files
from sidelemma.output.ci.notes import Report, Row

Job = Callable[[Rewriting, Sequence[Path]], Awaitable[Report]]
Lines = Callable[[Row], Iterable[tuple[str, str]]]


async def _report(job: Job, lines: Lines, paths: Sequence[Path], options: Namespace) -> Report:
    settings = settings_for(options.paths[0], options)
    with Display() as display:

        def show(row: Row) -> None:
            failure = [(f"sidelemma: {row.get('reason')}", "red")]
            for line, style in (
                (lines(row) if row["line"] else failure) if options.format == "text" else ()
            ):
                display.write(line, style)

        async with models_for(settings, display) as models, pool_for(settings, display) as pool:
            with writer_for(options, pool, display) as writer:
                settings_of = partial(settings_for, options=options)
                return await job(Rewriting(pool, settings_of, writer, display, show, models), paths)


def run(job: Job, lines: Lines, options: Namespace) -> int:
    require_report_files(options)
    paths = files.lean_files(options.paths)
    if options.shard:
        paths, shard = shards.divided(options.command, paths, lambda _: 0, options.shard)
    whole = asyncio.run(_report(job, lines, paths, options))
    if is_text := options.format == "text":
        for cause in whole.causes:
            write(cause)
        ending = "; written" if options.write else "; --write applies the changes"
        write(whole.summary + ending if whole.patch else whole.summary, "bold")
    return publish(shards.marked(whole, shard) if options.shard else whole, options, is_text)
