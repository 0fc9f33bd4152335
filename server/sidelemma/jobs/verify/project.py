"""`verify` over many files: submissions against one original, or changes against a revision."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelemma.core import events
from sidelemma.jobs.common.batch import Reporter
from sidelemma.jobs.common.git import Commit
from sidelemma.jobs.common.loading import FILE_NAME
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.verify.job import harm_to_importers, judge_file, verify
from sidelemma_lean.certify import Verdict
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.modules import by_home, read_modules
from sidelemma_lean.lake.paths import CONFIGURATION_FILES, nearby, real
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.running.tasks import task_group
from sidelemma_lean.source.text import Snapshot

Verdicts = list[tuple[Path, Verdict]]


@dataclass
class Verification:
    pool: Pool
    settings: Settings
    reporter: Reporter
    declaration: str | None

    async def _each(
        self, paths: Sequence[Path], judge: Callable[[Path], Awaitable[list[Verdict]]]
    ) -> Verdicts:
        jobs = asyncio.Semaphore(self.settings.jobs)

        async def in_turn(path: Path) -> Verdicts:
            async with jobs:
                self.reporter.listen(events.Trying(path, "verifying"))
                try:
                    return [(path, verdict) for verdict in await judge(path)]
                finally:
                    self.reporter.finish(path)

        async with task_group() as group:
            tasks = [group.create_task(in_turn(path)) for path in paths]
        return [pair for task in tasks for pair in task.result()]

    async def submissions(self, paths: Sequence[Path], before: Snapshot) -> Verdicts:
        """In a folder of them, the original itself is left out."""
        others = [path for path in paths if real(path) != real(before.path)] or paths
        await self.pool.setup(before, self.settings.build)  # One build, before many jobs.

        async def judge(path: Path) -> list[Verdict]:
            try:
                after = Snapshot.read(path)
            except SidelemmaError as error:
                if len(paths) == 1:
                    raise
                return [Verdict(self.declaration, reason=str(error))]
            return await verify(
                self.pool, after, before, self.settings, declaration=self.declaration
            )

        return await self._each(others, judge)

    async def _bearing_on(
        self, named: Sequence[Path], sources: Sequence[Path], changed: set[Path]
    ) -> tuple[list[Path], list[Path]]:
        """The changed Lean files that are named or imported, and the changed configuration."""
        roots = set(map(real, named))
        lean = [f for f in sorted(changed) if not f.exists() and f.suffix == ".lean"]
        lean = [nearby(f) for f in lean if not roots.isdisjoint(f.parents)]
        others = []
        for home, group in by_home(sources).items():
            project = await self.pool.project(group[0], self.settings.build)
            modules = await read_modules(self.pool, project, group)
            lean += [nearby(m.path) for m in modules if real(m.path) in changed]
            setup = (real(home) / name for name in (*CONFIGURATION_FILES, FILE_NAME))
            others += [nearby(file) for file in setup if file in changed]
        return list(dict.fromkeys(lean)), others

    async def _importers(self, paths: Sequence[Path], revision: Commit) -> Verdicts:
        """Each file was judged on today's imports, which may have changed what it says."""
        verdicts: Verdicts = []
        for own in by_home(paths).values():
            originals = filter(None, map(revision.snapshot, own))
            versions = [(before, Snapshot.read(before.path)) for before in originals]
            if harm := await harm_to_importers(self.pool, versions, self.reporter.notice):
                verdicts.append((own[0], Verdict(None, reason=harm)))
        return verdicts

    async def changes(
        self, named: Sequence[Path], sources: Sequence[Path], revision: Commit
    ) -> Verdicts:
        """A sorry may stay as it was. But something must be finished, and nothing else change."""
        paths, others = await self._bearing_on(named, sources, set(map(real, revision.changed())))
        if not paths:
            raise SidelemmaError(
                "none of these files differs from that revision, so there is nothing to verify. "
                "Give the revision from before the proofs were added."
            )
        building = asyncio.Lock()

        async def judge(path: Path) -> list[Verdict]:
            if not path.exists():
                return [Verdict(None, reason="the file was deleted")]
            if (before := revision.snapshot(path)) is None:
                return [Verdict(None, reason="the file is new, so it completes nothing")]
            try:
                after = Snapshot.read(path)
            except SidelemmaError as error:
                return [Verdict(None, reason=str(error))]
            async with building:
                await self.pool.setup(before, self.settings.build)
            found = await judge_file(
                self.pool, after, before, self.settings, self.declaration, needs_target=False
            )
            kept = [v for v in found if self.declaration or not v.is_left_open]
            return kept or [Verdict(None)]

        verdicts = await self._each(paths, judge)
        reason = "it was changed, and it decides what the Lean files mean or what is allowed"
        verdicts += [(path, Verdict(None, reason=reason)) for path in others]
        if all(verdict.accepted for _, verdict in verdicts):
            verdicts += await self._importers(paths, revision)
        if all(verdict.accepted and verdict.declaration is None for _, verdict in verdicts):
            what = f"`{self.declaration}`" if self.declaration else "any sorry"
            raise SidelemmaError(
                f"the changes do not finish {what}, so there is nothing to verify. "
                "Check the revision, and the declaration's full name."
            )
        return verdicts
