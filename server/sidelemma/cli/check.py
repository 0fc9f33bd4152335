"""`sidelemma check`."""

import asyncio
import contextlib
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from sidelemma.api import Pool, SidelemmaError
from sidelemma.batch import baseline, gate, shards
from sidelemma.batch.checking import Checking, file_at, with_remark
from sidelemma.batch.scope import Scope
from sidelemma.cli.common import pool_for, settings_for
from sidelemma.cli.reports import publish, require_report_files
from sidelemma.cli.terminal import Display
from sidelemma.output.ci.notes import Report, Row


def checking_for(pool: Pool, options: Namespace, display: Display) -> Checking:
    settings = partial(settings_for, options=options)
    return Checking(pool, options.paths, settings, display, options.baseline)


def _lines_in(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.read_bytes().count(b"\n")
    return 0


def _update(rows: list[Row], scope: Scope, checking: Checking) -> Report:
    """Entries of files that were not named stay as they are."""
    paths = checking.baseline_paths(scope)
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


async def _report(checking: Checking, scope: Scope, options: Namespace) -> Report:
    if options.shard:
        known = checking.known(scope)
        paths, shard = shards.divided("check", scope.files, _lines_in, options.shard)
        rows = await checking.rows_of(paths, scope)
        if shard.index == 1:
            rows += checking.missing_rows(scope)
        report = gate.judged(rows, known and replace(known, expected=frozenset()))
        return shards.marked(report, shard, known)
    if options.update_baseline:
        checking.known(scope, may_be_new=True)  # A damaged one is refused before the long run.
        return _update(await checking.all_rows(scope), scope, checking)
    return await checking.report(scope)


async def _check(options: Namespace) -> Report:
    settings = settings_for(file_at(options.paths[0]), options)
    with Display() as display:
        async with pool_for(settings, display, only_checks=True) as pool:
            checking = checking_for(pool, options, display)
            scope = await checking.scope()
            return with_remark(await _report(checking, scope, options), scope)


def run(options: Namespace) -> int:
    if options.shard and options.update_baseline:
        raise SidelemmaError("--update-baseline needs the whole run. Leave out --shard.")
    require_report_files(options)
    return publish(asyncio.run(_check(options)), options)
