"""`repair` and `shorten` over many files. Each change is written as soon as it is certified."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sidelemma import api
from sidelemma.api import Models, Pool, Settings, SidelemmaError, Snapshot
from sidelemma.api.explain import Precedents
from sidelemma.api.imports import BrokenProject, broken_project, built
from sidelemma.api.projects import by_home, read_modules, real, with_importers
from sidelemma.batch.git import Commit
from sidelemma.batch.proving import Reporter
from sidelemma.batch.renames import Renames
from sidelemma.batch.turns import in_turns
from sidelemma.output import explanations, report, shortenings
from sidelemma.output.ci.notes import Report, Row
from sidelemma.output.ci.patch import patch
from sidelemma.output.writer import Writer


@dataclass
class Rewriting:
    pool: Pool
    settings_for: Callable[[Path], Settings]
    writer: Writer
    reporter: Reporter
    on_row: Callable[[Row], None] = lambda _: None
    models: Models | None = None
    _rows: dict[Path, list[Row]] = field(default_factory=dict)

    def _add(self, path: Path, row: Row) -> None:
        self._rows.setdefault(path, []).append(row)
        self.on_row(row)

    async def _visit(self, job: Callable[[Snapshot], AsyncIterator[Row]], path: Path) -> None:
        try:
            self.writer.open(given := Snapshot.read(path))
            async for row in job(given):
                self._add(path, row)
        except api.ModelUnusable:
            raise
        except SidelemmaError as error:
            self._add(path, report.failure_json(path, str(error)))
        finally:
            self.reporter.finish(path)

    def _report(self, command: str, paths: Sequence[Path]) -> Report:
        rows = [row for path in paths for row in self._rows.get(path, ())]
        usage = report.usage_json(self.models) if self.models else {}
        return Report(command, rows, usage, patch(self.writer.changes(paths)))

    async def _repairs(
        self, project: BrokenProject, precedents: Precedents, sorry: bool, snapshot: Snapshot
    ) -> AsyncIterator[Row]:
        search = api.repair(
            self.pool,
            snapshot,
            self.settings_for(path := snapshot.path),
            sorry=sorry,
            models=self.models,
            listener=self.reporter.listen,
            precedents=precedents,
            setup=await project.setup(path),
            apply=self.writer.apply,
        )
        async with aclosing(search) as results:
            async for one in results:
                project.texts[real(path)] = self.writer.current(path)
                yield explanations.repair_json(path, one)

    async def repair(self, paths: Sequence[Path], sorry: bool, since: str | None) -> Report:
        for home, own in by_home(paths).items():
            settings = self.settings_for(own[0])
            precedents = (
                Precedents(Renames(Commit.named(since, home), home)) if since else Precedents()
            )
            async with broken_project(self.pool, own, settings, self.reporter.notice) as project:
                visit = partial(self._visit, partial(self._repairs, project, precedents, sorry))
                suspects = [path for path in own if project.is_suspect(path)]
                await in_turns(suspects, project.imports_of, visit, settings.jobs)
        return self._report("repair", paths)

    async def _shortenings(
        self, declarations: Sequence[str], snapshot: Snapshot
    ) -> AsyncIterator[Row]:
        settings, listener = self.settings_for(snapshot.path), self.reporter.listen
        for one in await api.shorten(
            self.pool,
            snapshot,
            settings,
            declarations=declarations,
            listener=listener,
            apply=self.writer.apply,
        ):
            yield shortenings.as_json(snapshot.path, one)

    async def shorten(self, paths: Sequence[Path], declarations: Sequence[str]) -> Report:
        """A file is written after its importers, whose imports would else be out of date."""
        for own in by_home(paths).values():
            settings = self.settings_for(own[0])
            project = await self.pool.project(own[0], settings.build)
            if settings.build and len(own) > 1:  # At once, since Lake bears no second build.
                modules, _ = await built(self.pool, own, settings, self.reporter.notice)
            else:
                modules = await read_modules(self.pool, project, own) if self.writer.writes else []
            importers = {
                real(one.path): {real(m.path) for m in with_importers([one], modules) - {one}}
                for one in modules
                if self.writer.writes
            }
            visit = partial(self._visit, partial(self._shortenings, declarations))
            await in_turns(own, lambda p: importers.get(real(p), ()), visit, settings.jobs)  # noqa: B023
        return self._report("shorten", paths)
