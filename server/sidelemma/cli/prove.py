"""`sidelemma prove`."""

import asyncio
import contextlib
import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sidelemma.api import Result, SidelemmaError, Snapshot
from sidelemma.batch import shards
from sidelemma.batch.cluster import connected
from sidelemma.cli.common import mention_models, models_for, pool_for, settings_for
from sidelemma.cli.reports import publish, require_report_files, writer_for
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.common.batch import Batch
from sidelemma.jobs.common.git import Commit
from sidelemma.jobs.common.journal import StoredJournal
from sidelemma.jobs.prove.project import File, Order, Run
from sidelemma.output import files, report
from sidelemma.output.ci.notes import Report, Row
from sidelemma.output.ci.patch import patch
from sidelemma_lean.lake.paths import real

_UNREAD = "the run ended before this file's turn"


async def _prove(paths: Sequence[Path], scope: Sequence[Path], options: Namespace) -> Run:
    settings = settings_for(scope[0], options)
    order = Order(paths, scope, options.line, options.decl)
    journal = StoredJournal(is_read=settings.cache)
    async with contextlib.AsyncExitStack() as stack:
        display = stack.enter_context(Display(settings.trace))

        def show(path: Path, result: Result) -> None:
            if options.format == "text":
                display.write(
                    report.result_text(path, result), report.STYLES.get(result.status, "red")
                )

        models = await stack.enter_async_context(models_for(settings, display, journal))
        pool = await stack.enter_async_context(pool_for(settings, display))
        # Without Lean, say so once and not for each file.
        await pool.project_at_once(scope[0], settings.build)
        writer = stack.enter_context(writer_for(options, pool, display))
        batch = Batch(pool, partial(settings_for, options=options), models, writer, display)
        job = Run(batch, order, settings, show)
        if options.scheduler:
            job.remote = await stack.enter_async_context(
                connected(options.scheduler, display.notice)
            )
        await job.all()
        for failure in dict.fromkeys(file.failure for file in job.files if file.failure):
            display.write(f"sidelemma: {failure}", "red", sys.stderr)
    if not (job.is_cut_short or models.is_capped):
        journal.clear()
    return job


def _rows(file: File) -> list[Row]:
    """A hole that a failure kept from its turn has no result of its own."""
    slots = [slot for slot in file.slots if not file.failure or slot.is_answered]
    rows: list[Row] = [report.result_json(file.path, slot.result) for slot in slots]
    if file.failure:
        rows.append(report.failure_json(file.path, file.failure))
    elif file.is_unread:
        rows.append(report.failure_json(file.path, _UNREAD, "open"))
    return rows


def _print_text(
    job: Run, changes: list[tuple[Snapshot, Snapshot]], whole: Report, options: Namespace
) -> None:
    for file in (file for file in job.files if file.is_unread):
        write(f"{file.path}: open: {_UNREAD}", "yellow")
    if options.diff or not options.write:
        for old, new in changes:
            write("")
            for line, style in report.diff_lines(old, new):
                write(line, style)
    if whole.exit_code < 2 or any(row["line"] for row in whole.rows):
        ending = "; written" if options.write else "; --write applies the diff"
        if whole.rows:
            write("")
        write(whole.summary + ending if changes else whole.summary, "bold")


def _require_a_hole(options: Namespace) -> None:
    if options.line:
        raise SidelemmaError(
            f"line {options.line} has no sorry. Give the line of the sorry itself."
        )
    if options.decl and not (options.shard or options.changed_since):
        raise SidelemmaError(
            f"no declaration named `{options.decl}` has a sorry. "
            "Give the full name, with its namespaces."
        )


def run(options: Namespace) -> int:
    require_report_files(options)
    paths = scope = files.lean_files(options.paths)
    if options.line and len(scope) > 1:
        raise SidelemmaError("--line needs exactly one file.")
    if options.changed_since:
        changed = set(map(real, Commit.named(options.changed_since, scope[0]).fork().changed()))
        paths = [path for path in scope if real(path) in changed]
    if options.shard:
        # By name alone: another shard may have written its proofs into this checkout already.
        paths, shard = shards.divided("prove", paths, lambda _: 0, options.shard)
    job = asyncio.run(_prove(paths, scope, options))
    if not (rows := [row for file in job.files for row in _rows(file)]):
        _require_a_hole(options)
    changes = job.batch.writer.changes(paths)
    whole = Report("prove", rows, report.usage_json(job.batch.models), patch(changes))
    if options.format == "text":
        _print_text(job, changes, whole, options)
    mention_models(job.batch.models, [slot.result for file in job.files for slot in file.slots])
    return publish(
        shards.marked(whole, shard) if options.shard else whole, options, options.format == "text"
    )
