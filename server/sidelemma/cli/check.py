"""`sidelemma check`."""

import asyncio
import contextlib
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sidelemma import api
from sidelemma.api import Pool, Settings, SidelemmaError, Standing, events
from sidelemma.batch import baseline, gate, shards
from sidelemma.batch.scope import Scope, scope_of
from sidelemma.cli.common import pool_for, settings_for
from sidelemma.cli.reports import publish, require_report_files
from sidelemma.cli.terminal import Display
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


def baseline_paths(options: Namespace, scope: Scope) -> dict[Path, list[Path]]:
    """Each project has its own, which need not exist. With each, the files that it is for."""
    if options.baseline:
        return {options.baseline: list(scope.files)}
    top = _home(options.paths[0])
    found: dict[Path, list[Path]] = {
        nearby(real(folder) / baseline.FILE_NAME): []
        for path in options.paths
        for folder, names in folders_under(path)
        if baseline.FILE_NAME in names and scope.covers(folder)
    }
    for home, group in by_home(scope.files).items():
        fallback = (project_root(home) or top) / baseline.FILE_NAME
        path = _nearest_baseline(real(home), top) or fallback
        found.setdefault(nearby(path), []).extend(group)
    return found


def baseline_for(options: Namespace, scope: Scope) -> gate.Baseline | None:
    must_exist = options.baseline and not getattr(options, "update_baseline", False)
    if not (paths := [p for p in baseline_paths(options, scope) if must_exist or p.exists()]):
        return None
    entries = [entry for path in paths for entry in baseline.read(path)]
    return gate.Baseline(entries, gate.beneath(entries, scope))


async def rows_of(
    pool: Pool,
    paths: Sequence[Path],
    scope: Sequence[Path],
    options: Namespace,
    display: Display,
    replayed: set[object] | None = None,
) -> list[Row]:
    """Each project has its own settings, and one that cannot be loaded does not stop the rest."""
    rows: list[Row] = []
    for home, group in (projects := by_home(paths)).items():
        settings = settings_for(group[0], options)
        display.listen(events.Trying(home, f"checking {counted(len(group), 'file')}"))
        try:
            found = await api.check(
                pool, group, settings, buildable=scope, replayed=replayed, notify=display.notice
            )
        except SidelemmaError as error:
            if len(projects) == 1:
                raise
            found = [
                Standing(file=p, position=None, declaration=None, status="error", reason=str(error))
                for p in group
            ]
        finally:
            display.finish(home)
        rows += [standing_json(standing, settings) for standing in found]
    return rows


def first_settings(options: Namespace) -> Settings:
    """For what a run does before it knows its files."""
    path = options.paths[0]
    return settings_for(path / "Any.lean" if path.is_dir() else path, options)


def missing_rows(scope: Scope, options: Namespace) -> list[Row]:
    return [standing_json(error, first_settings(options)) for error in scope.errors]


def with_remark(report: Report, scope: Scope) -> Report:
    """It says what was left out."""
    if not scope.left_out:
        return report
    left_out = [nearby(folder).as_posix() for folder in scope.left_out]
    more = {**report.more, "left_out": left_out}
    return replace(report, more=more, remark=f"{report.remark} {scope.remark}".strip())


def _lines_in(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.read_bytes().count(b"\n")
    return 0


def _update(rows: list[Row], scope: Scope, options: Namespace) -> Report:
    """Entries of files that were not named stay as they are."""
    paths = baseline_paths(options, scope)
    names = ", ".join(map(str, paths))
    if errors := [row for row in rows if row["status"] == "error"]:
        return replace(
            gate.judged(errors, None), remark=f"{names} was not written: mend the errors first."
        )
    gate.whole(gate.judged(rows, None))
    everything: list[baseline.Known] = []
    for path, group in paths.items():
        old, own = baseline.read(path) if path.exists() else [], {file.as_posix() for file in group}
        named = gate.beneath(old, scope)
        entries = [entry for entry in old if entry not in named]
        entries += baseline.recorded([row for row in rows if row["file"] in own])
        baseline.write(path, entries)
        everything += entries
    judged = gate.judged(rows, gate.Baseline(everything, frozenset()))
    return replace(judged, remark=f"Wrote {names}.")


async def _report(pool: Pool, scope: Scope, options: Namespace, display: Display) -> Report:
    known = baseline_for(options, scope)
    missing = missing_rows(scope, options)
    if options.shard:
        paths, shard = shards.divided("check", scope.files, _lines_in, options.shard)
        rows = await rows_of(pool, paths, scope.files, options, display)
        if shard.index == 1:
            rows += missing
        report = gate.judged(rows, known and replace(known, expected=frozenset()))
        return shards.marked(report, shard, known)
    rows = missing + await rows_of(pool, scope.files, scope.files, options, display)
    if options.update_baseline:
        return _update(rows, scope, options)
    return gate.whole(gate.judged(rows, known))


async def _check(options: Namespace) -> Report:
    settings = first_settings(options)
    with Display() as display:
        async with pool_for(settings, display) as pool:
            scope = await scope_of(pool, options.paths, settings.build)
            return with_remark(await _report(pool, scope, options, display), scope)


def run(options: Namespace) -> int:
    if options.shard and options.update_baseline:
        raise SidelemmaError("--update-baseline needs the whole run. Leave out --shard.")
    require_report_files(options)
    return publish(asyncio.run(_check(options)), options)
