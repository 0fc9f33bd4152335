"""`sidelemma blueprint`: break a theorem into lemmas, prove them, show and export the graph."""

import asyncio
from argparse import Namespace
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field, replace
from pathlib import Path

from sidelemma import api
from sidelemma.api import Blueprint, Models, Pool, Result, SidelemmaError, Snapshot
from sidelemma.cli.common import mention_models, models_for, pool_for, print_json, settings_for
from sidelemma.cli.reports import writer_for
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.common.writer import Writer
from sidelemma.output import files, report
from sidelemma.output.blueprint.export import blueprint_json, exporter
from sidelemma.output.blueprint.tree import tree_lines
from sidelemma_lean.lake.paths import nearby


@dataclass
class _Run:
    options: Namespace
    pool: Pool
    models: Models
    writer: Writer
    display: Display
    results: list[tuple[Path, Result]] = field(default_factory=list)
    may_build: bool = False

    def settings(self, path: Path) -> api.Settings:
        settings = settings_for(path, self.options)
        return replace(settings, build=True) if self.may_build else settings

    async def graph(self, snapshot: Snapshot, root: str | int, test: bool = True) -> Blueprint:
        settings = self.settings(snapshot.path)
        return await api.dependencies(self.pool, snapshot, root, settings, test=test)

    async def work(self, given: Snapshot, name: str | None, line: int | None) -> None:
        within, settings = given.line(line) if line else None, self.settings(given.path)
        if self.options.extract:
            search = api.extract(
                self.pool, given, settings, within=within, declaration=name, apply=self.writer.apply
            )
        else:
            search = api.blueprint(
                self.pool,
                given,
                settings,
                within=within,
                declaration=name,
                prove=self.options.prove,
                models=self.models,
                listener=self.display.listen,
                apply=self.writer.apply,
            )
        async with aclosing(search) as results:
            async for result in results:
                self.results.append((given.path, result))
                if self.options.format == "text" and result.status != "conditional":
                    text = report.result_text(nearby(given.path), result)
                    self.display.write(text, report.STYLES.get(result.status, "red"))
        self.display.finish(given.path)

    async def prove_imported(self, graph: Blueprint) -> None:
        """Other files come first, and only when written: Lake has to rebuild them."""
        own = graph.root.file
        for node in graph.nodes:
            if node.status == "open" and node.file and node.file != own and _is_users(node.file):
                self.writer.open(given := Snapshot.read(node.file))
                await self.work(given, node.name, None)
                self.may_build |= self.writer.current(node.file) != given


def _is_users(path: Path) -> bool:
    return ".lake" not in path.parts


async def _run(options: Namespace) -> tuple[_Run, Snapshot, Blueprint | None]:
    """Also gives the file as it was."""
    if options.path.is_dir():
        raise SidelemmaError(f"{options.path} is a folder. Give the file that has the theorem.")
    (path,) = files.lean_files([options.path])
    given, settings = Snapshot.read(path), settings_for(path, options)
    async with AsyncExitStack() as stack:
        display = stack.enter_context(Display())
        models = await stack.enter_async_context(models_for(settings, display))
        pool = await stack.enter_async_context(pool_for(settings, display))
        writer = stack.enter_context(writer_for(options, pool, display))
        run, root = _Run(options, pool, models, writer, display), options.decl
        writer.open(given)
        if root and options.prove and options.write:
            await run.prove_imported(await run.graph(given, root, test=False))
        if not options.show:
            await run.work(given, root, options.line)
        if options.line and not options.show:
            if not run.results:
                raise SidelemmaError(
                    f"line {options.line} has no sorry. Give the line of the sorry itself."
                )
            root = run.results[0][1].declaration
        if root in ("example", ""):
            return run, given, None
        graph = await run.graph(writer.current(path), root or given.line(options.line).stop)
        return run, given, graph


def _require_flags_for_a_theorem(options: Namespace) -> None:
    if options.ready or options.report or options.format not in ("text", "json"):
        raise SidelemmaError(
            "--ready, --report and the formats for CI are for a LaTeX document. "
            "Give a .tex file, or leave them out."
        )
    if not (options.decl or options.line):
        raise SidelemmaError("name the theorem with --decl or --line, or give a .tex file.")


def run(options: Namespace) -> int:
    if options.path.suffix.lower() == ".tex":
        from sidelemma.cli import document  # It loads a reader of LaTeX.

        return document.run(options)
    _require_flags_for_a_theorem(options)
    export = exporter(options.export) if options.export else None
    done, given, graph = asyncio.run(_run(options))
    results = [result for _, result in done.results]
    if options.format == "json":
        entries = [report.result_json(nearby(path), one) for path, one in done.results]
        facts = blueprint_json(graph) if graph else {"declaration": None, "nodes": []}
        print_json(**facts, results=entries, **report.usage_json(done.models))
    else:
        current = done.writer.current(given.path)
        is_changed = current != given
        diff = report.diff_lines(given, current) if not options.write else ()
        gap = [("", "")] if is_changed else []
        for line, style in [*diff, *gap, *(tree_lines(graph) if graph else ())]:
            write(line, style)
        if is_changed:
            write("Written." if options.write else "--write applies the diff.", "bold")
    mention_models(done.models, results)
    if export and not graph:
        raise SidelemmaError("an `example` has no graph to export. Make it a theorem.")
    if export and graph:
        export(graph)
    return int(
        graph.root.status != "proved" if graph else any(r.status != "proved" for r in results)
    )
