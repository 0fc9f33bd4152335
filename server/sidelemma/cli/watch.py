"""`sidelemma watch`: the gate again after each save, on the files that the save affects."""

import asyncio
import time
from argparse import Namespace
from pathlib import Path

from sidelemma.api import Pool, SidelemmaError
from sidelemma.batch import gate
from sidelemma.batch.checking import file_at, with_remark
from sidelemma.cli.check import checking_for
from sidelemma.cli.common import settings_for, shared_pool
from sidelemma.cli.reports import print_as
from sidelemma.cli.terminal import Display
from sidelemma.jobs.common.loading import FILE_NAME
from sidelemma.lsp.watch import Watcher
from sidelemma.output.ci.notes import Row
from sidelemma_lean.lake.modules import by_home, read_modules, with_importers
from sidelemma_lean.lake.paths import CONFIGURATION_FILES, folders_under, home_of, real, stamp_of


class _Watch:
    """An event only wakes it. What has changed is read from the disk, so none can be missed."""

    def __init__(self, options: Namespace, pool: Pool, display: Display) -> None:
        self._options, self._pool, self._display = options, pool, display
        self._rows: dict[Path, list[Row]] = {}
        self._stamp: object = None
        """Of all else that the last report came from."""
        self._basis: dict[Path, object] = {}
        """For each file, all that decides its state but the files that it imports."""
        self._checking = checking_for(pool, options, display)
        self._woken = asyncio.Event()
        self._watcher = Watcher(self._on_change)

    def _on_change(self, paths: set[Path]) -> None:
        if any(".lake" not in path.parts for path in paths):
            self._woken.set()

    def _cover(self) -> None:
        """Outside a Lake project, each folder is watched on its own."""
        places = [real(path) for path in self._options.paths]
        for top in [place for place in places if place.is_dir()]:
            places += [real(folder) / "Any.lean" for folder, _ in folders_under(top)]
        self._watcher.cover(place for place in places if not place.is_dir())

    async def _affected(self, scope: list[Path]) -> list[Path]:
        stale: set[Path] = set()
        for home, group in by_home(scope).items():
            modules = await read_modules(self._pool, await self._pool.project(group[0]), group)
            setup = [stamp_of(home / name) for name in (*CONFIGURATION_FILES, FILE_NAME)]
            basis = {
                m.path: (hash(m.snapshot.text), m.failure, [*m.imports], setup) for m in modules
            }
            changed = [m for m in modules if self._basis.get(m.path) != basis[m.path]]
            stale |= {module.path for module in with_importers(changed, modules)}
            self._basis |= basis
        return [path for path in scope if path in stale or path not in self._rows]

    async def _look(self) -> None:
        checking = self._checking
        scope = await checking.scope()
        paths = scope.files
        affected = await self._affected(paths)
        stamp = [*map(stamp_of, checking.baseline_paths(scope)), scope.errors]
        if not affected and (set(self._rows), self._stamp) == (set(paths), stamp):
            return
        self._stamp = stamp
        self._rows = {p: self._rows[p] for p in set(paths).difference(affected)}
        count = f"{len(affected)} of {len(paths)} {'file' if len(paths) == 1 else 'files'}"
        self._display.notice(f"[{time.strftime('%X')}] Checking {count}")
        rows = await checking.rows_of(affected, scope)
        self._rows |= {path: [] for path in affected}
        for row in rows:
            self._rows[Path(row["file"])].append(row)
        everything = checking.missing_rows(scope) + [row for p in paths for row in self._rows[p]]
        report = gate.whole(gate.judged(everything, checking.known(scope)))
        with self._display.paused():
            print_as(self._options.format, with_remark(report, scope))

    async def forever(self) -> None:
        while True:
            self._woken.clear()
            self._cover()
            try:
                await self._look()
            except SidelemmaError as error:
                self._display.notice(f"sidelemma: {error}")
            await self._woken.wait()


async def _watch(options: Namespace) -> None:
    settings = settings_for(probe := file_at(options.paths[0]), options)
    with Display() as display:
        async with shared_pool(home_of(probe), options, display.notice) as pool:
            scope = await checking_for(pool, options, display).scope()
            for first in scope.files[:1]:
                await pool.project(first, settings.build)
            await _Watch(options, pool, display).forever()


def run(options: Namespace) -> int:
    asyncio.run(_watch(options))
    return 0
