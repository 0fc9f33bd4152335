"""`sidelemma check`."""

import asyncio
import contextlib
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sidelemma import api
from sidelemma.api import Pool, SidelemmaError, Standing
from sidelemma.batch import baseline, gate, shards
from sidelemma.cli.common import pool_for, settings_for
from sidelemma.cli.reports import publish, require_report_files
from sidelemma.cli.terminal import Display
from sidelemma.core.events import Trying
from sidelemma.output import files
from sidelemma.output.ci.notes import Report, Row
from sidelemma.output.standings import standing_json
from sidelemma_lean.errors import NoWorker
from sidelemma_lean.lake.modules import by_home
from sidelemma_lean.lake.project import home_of, project_root


def baseline_path(options: Namespace) -> Path:
    first: Path = options.paths[0]
    home = project_root(first) or (first if first.is_dir() else home_of(first))
    return options.baseline or files.nearby(home / baseline.FILE_NAME)


def baseline_for(options: Namespace) -> gate.Baseline | None:
    path = baseline_path(options)
    if not path.exists() and (
        options.baseline is None or getattr(options, "update_baseline", False)
    ):
        return None
    entries = baseline.read(path)
    return gate.Baseline(entries, gate.beneath(entries, options.paths))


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
        display.listen(Trying(home, f"checking {len(group)} file{'s' * (len(group) > 1)}"))
        try:
            found = await api.check(
                pool, group, settings, buildable=scope, replayed=replayed, notify=display.notice
            )
        except SidelemmaError as error:
            if len(projects) == 1 or isinstance(error, NoWorker):
                raise
            found = [
                Standing(file=p, position=None, declaration=None, status="error", reason=str(error))
                for p in group
            ]
        finally:
            display.finish(home)
        rows += [standing_json(standing, settings) for standing in found]
    return rows


async def _check(paths: Sequence[Path], scope: Sequence[Path], options: Namespace) -> list[Row]:
    with Display() as display:
        async with pool_for(settings_for(scope[0], options), display) as pool:
            return await rows_of(pool, paths, scope, options, display)


def _lines_in(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.read_bytes().count(b"\n")
    return 0


def _update(rows: list[Row], old: gate.Baseline | None, options: Namespace) -> Report:
    """Entries of files that were not named stay as they are."""
    path = baseline_path(options)
    if errors := [row for row in rows if row["status"] == "error"]:
        return replace(
            gate.judged(errors, None), remark=f"{path} was not written: mend the errors first."
        )
    gate.whole(gate.judged(rows, None))
    kept = [entry for entry in old.entries if entry not in old.expected] if old else []
    entries = kept + baseline.recorded(rows)
    baseline.write(path, entries)
    return replace(gate.judged(rows, gate.Baseline(entries, frozenset())), remark=f"Wrote {path}.")


def run(options: Namespace) -> int:
    if options.shard and options.update_baseline:
        raise SidelemmaError("--update-baseline needs the whole run. Leave out --shard.")
    require_report_files(options)
    scope, known = files.lean_files(options.paths), baseline_for(options)
    if options.shard:
        paths, shard = shards.divided("check", scope, _lines_in, options.shard)
        rows = asyncio.run(_check(paths, scope, options))
        report = gate.judged(rows, known and replace(known, expected=frozenset()))
        return publish(shards.marked(report, shard, known), options)
    rows = asyncio.run(_check(scope, scope, options))
    if options.update_baseline:
        return publish(_update(rows, known, options), options)
    return publish(gate.whole(gate.judged(rows, known)), options)
