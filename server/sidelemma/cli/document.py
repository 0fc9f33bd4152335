"""`sidelemma blueprint` on a LaTeX document."""

import asyncio
from argparse import Namespace
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sidelemma.api import Refuted, Result, SidelemmaError
from sidelemma.cli.common import mention_models, models_for, pool_for, settings_for
from sidelemma.cli.reports import formats_of, print_text, publish, require_report_files, writer_for
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.common.batch import Batch
from sidelemma.jobs.document.comparison import Comparison
from sidelemma.jobs.document.graph import graph_of
from sidelemma.jobs.document.job import declarations_for, work_on
from sidelemma.jobs.document.latex.document import Document, Statement
from sidelemma.jobs.document.latex.reading import read_document
from sidelemma.output import report
from sidelemma.output.blueprint.document import finding_json, ready_json, ready_lines, remark
from sidelemma.output.blueprint.export import exporter
from sidelemma.output.blueprint.tree import tree_lines
from sidelemma.output.ci.notes import Report, Row
from sidelemma.output.ci.patch import patch
from sidelemma.output.replacing import restore_torn
from sidelemma_lean.lake.paths import folders_under, nearby


@dataclass(repr=False)  # `asyncio.run` takes the `repr` of its result.
class _Run:
    options: Namespace
    batch: Batch
    document: Document
    results: list[tuple[Path, Result]] = field(default_factory=list)
    """Of a test, only the counterexamples."""
    refuted: dict[Statement, dict[str, str]] = field(default_factory=dict)

    async def compare(self) -> Comparison:
        batch = self.batch
        settings, notify = batch.settings_for(self.document.path), batch.reporter.notice
        declarations = await declarations_for(
            batch.pool, self.document, settings, notify, may_build_own=True
        )
        return Comparison(self.document, declarations)

    async def work(self, comparison: Comparison) -> None:
        proves = self.options.prove
        async with aclosing(work_on(self.batch, comparison, proves)) as found:
            async for statement, file, result in found:
                if proves or result.status in ("refuted", "error"):
                    self.results.append((file, result))
                if isinstance(result.outcome, Refuted) and result.outcome.scope == "statement":
                    self.refuted[statement] = dict(result.outcome.counterexample)

    async def mend(self, comparison: Comparison) -> None:
        """No file is written unless all can be."""
        changes = comparison.mended()
        for given, _ in changes:
            self.batch.writer.open(given)
        for _, mended in changes:
            await self.batch.writer.apply_prose(mended)

    def report(self, comparison: Comparison) -> Report:
        is_written, batch = self.batch.writer.writes, self.batch
        rows: list[Row] = [
            {**report.result_json(nearby(file), result), "accepted": bool(result.applied)}
            for file, result in self.results
        ]
        rows += [finding_json(finding, is_written) for finding in comparison.findings]
        more = {"statements": len(comparison.nodes), **report.usage_json(batch.models)}
        if self.options.ready:
            ready = comparison.ready()
            more["ready"] = [ready_json(one, self.refuted.get(one.statement)) for one in ready]
        files = [file for file, _ in self.results] + [s.path for s in self.document.sources]
        is_shown = formats_of(self.options) & {"patch", "markdown"}  # A large diff is slow to make.
        changes = batch.writer.changes([*dict.fromkeys(files)]) if is_shown else []
        return Report("blueprint", rows, more, patch(changes), remark(comparison, is_written))


async def _run(options: Namespace, document: Document) -> tuple[_Run, Comparison]:
    settings = settings_for(document.path, options)
    async with AsyncExitStack() as stack:
        display = stack.enter_context(Display())
        models = await stack.enter_async_context(models_for(settings, display))
        pool = await stack.enter_async_context(pool_for(settings, display))
        writer = stack.enter_context(writer_for(options, pool, display))
        batch = Batch(pool, partial(settings_for, options=options), models, writer, display)
        run = _Run(options, batch, document)
        comparison = await run.compare()
        if options.ready or options.prove:
            await run.work(comparison)
        if writer.counts:
            comparison = await run.compare()
        await run.mend(comparison)
        return run, comparison


def _require_flags_for_a_document(options: Namespace) -> None:
    if options.decl or options.line or options.extract:
        raise SidelemmaError(
            "--decl, --line and --extract are for a Lean file. Give one, or leave them out."
        )
    if options.export and options.export.suffix.lower() == ".tex":
        raise SidelemmaError(
            "a document is LaTeX already. Export it as .html, .mmd, .md or .json, or use --write."
        )
    require_report_files(options)


def run(options: Namespace) -> int:
    _require_flags_for_a_document(options)
    export = exporter(options.export) if options.export else None
    if options.path.is_file():
        for folder, _ in folders_under(options.path.parent):
            restore_torn(folder)
    done, comparison = asyncio.run(_run(options, read_document(options.path)))
    whole = done.report(comparison)
    if is_text := options.format == "text":
        print_text(whole)
        if options.show:
            for line, style in [("", ""), *tree_lines(graph_of(comparison, done.refuted))]:
                write(line, style)
        if isinstance(ready := whole.more.get("ready"), list):
            for line, style in [("", ""), *ready_lines(ready)]:
                write(line, style)
    mention_models(done.batch.models, (result for _, result in done.results))
    if export:
        export(graph_of(comparison, done.refuted))
    return publish(whole, options, is_text)
