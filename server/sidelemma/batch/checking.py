"""One run of the gate: the state of each declaration, and the baselines to hold it against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sidelemma import api
from sidelemma.api import Pool, Settings, SidelemmaError, Standing, events
from sidelemma.batch import baseline, gate
from sidelemma.batch.scope import Scope, scope_of
from sidelemma.jobs.common.batch import Reporter
from sidelemma.output.ci.notes import Report, Row
from sidelemma.output.standings import standing_json
from sidelemma_lean.lake.modules import by_home
from sidelemma_lean.lake.paths import folders_under, home_of, nearby, project_root, real
from sidelemma_lean.words import counted


def _home(path: Path) -> Path:
    return project_root(path) or real(path if path.is_dir() else home_of(path))


def _nearest_baseline(home: Path, top: Path) -> Path | None:
    """In the project, or above it as far as the repository's root or the folder that was named."""
    folders = [home, *home.parents]
    stops = [n for n, folder in enumerate(folders) if folder == top]
    stops += [n for n, folder in enumerate(folders) if (folder / ".git").exists()][:1]
    candidates = (folder / baseline.FILE_NAME for folder in folders[: max(stops, default=0) + 1])
    return next((path for path in candidates if path.exists()), None)


def file_at(path: Path) -> Path:
    """For a folder, a file that could be in it."""
    return path / "Any.lean" if path.is_dir() else path


def with_remark(report: Report, scope: Scope) -> Report:
    """It says what was left out."""
    if not scope.left_out:
        return report
    left_out = [nearby(folder).as_posix() for folder in scope.left_out]
    more = {**report.more, "left_out": left_out}
    return replace(report, more=more, remark=f"{report.remark} {scope.remark}".strip())


@dataclass(frozen=True)
class Checking:
    pool: Pool
    named: Sequence[Path]
    """Files and folders."""
    settings_for: Callable[[Path], Settings]
    reporter: Reporter
    baseline_file: Path | None = None
    """In place of each project's own."""
    replayed: set[object] = field(default_factory=set)

    async def scope(self) -> Scope:
        return await scope_of(self.pool, self.named, self._first_settings().build)

    def _first_settings(self) -> Settings:
        return self.settings_for(file_at(self.named[0]))

    def baseline_paths(self, scope: Scope) -> dict[Path, list[Path]]:
        """Each project has its own, which need not exist. With each, the files that it is for."""
        if self.baseline_file:
            return {self.baseline_file: list(scope.files)}
        top = _home(self.named[0])
        found: dict[Path, list[Path]] = {
            nearby(real(folder) / baseline.FILE_NAME): []
            for path in self.named
            for folder, names in folders_under(path)
            if baseline.FILE_NAME in names and scope.covers(folder)
        }
        for home, group in by_home(scope.files).items():
            fallback = (project_root(home) or top) / baseline.FILE_NAME
            path = _nearest_baseline(real(home), top) or fallback
            found.setdefault(nearby(path), []).extend(group)
        return found

    def known(self, scope: Scope, may_be_new: bool = False) -> gate.Baseline | None:
        must_exist = self.baseline_file and not may_be_new
        if not (paths := [p for p in self.baseline_paths(scope) if must_exist or p.exists()]):
            return None
        entries = [entry for path in paths for entry in baseline.read(path)]
        return gate.Baseline(entries, gate.beneath(entries, scope))

    def missing_rows(self, scope: Scope) -> list[Row]:
        return [standing_json(error, self._first_settings()) for error in scope.errors]

    async def rows_of(self, paths: Sequence[Path], scope: Scope) -> list[Row]:
        """Each project has its own settings, and one that cannot be loaded stops no other."""
        rows: list[Row] = []
        for home, group in (projects := by_home(paths)).items():
            settings = self.settings_for(group[0])
            self.reporter.listen(events.Trying(home, f"checking {counted(len(group), 'file')}"))
            try:
                found = await api.check(
                    self.pool,
                    group,
                    settings,
                    buildable=scope.files,
                    replayed=self.replayed,
                    notify=self.reporter.notice,
                )
            except SidelemmaError as error:
                if len(projects) == 1:
                    raise
                why = str(error)
                found = [
                    Standing(file=p, position=None, declaration=None, status="error", reason=why)
                    for p in group
                ]
            finally:
                self.reporter.finish(home)
            rows += [standing_json(standing, settings) for standing in found]
        return rows

    async def all_rows(self, scope: Scope) -> list[Row]:
        return self.missing_rows(scope) + await self.rows_of(scope.files, scope)

    async def report(self, scope: Scope) -> Report:
        known = self.known(scope)
        return gate.whole(gate.judged(await self.all_rows(scope), known))
