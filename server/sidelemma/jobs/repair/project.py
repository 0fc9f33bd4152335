"""`repair` over many files, each after those that it imports."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from functools import partial
from pathlib import Path

from sidelemma.edits.repairs import Precedents
from sidelemma.jobs.common.batch import Batch
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.git import Commit
from sidelemma.jobs.common.ordering import in_order
from sidelemma.jobs.common.writer import Writer
from sidelemma.jobs.repair.broken_imports import BrokenProject, broken_project
from sidelemma.jobs.repair.explanation import Explanation
from sidelemma.jobs.repair.gone_imports import relocated
from sidelemma.jobs.repair.job import repair_file
from sidelemma.jobs.repair.renames import Renames
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.modules import by_home
from sidelemma_lean.source.text import Snapshot


async def _repairs(
    context: Context,
    given: Snapshot,
    project: BrokenProject,
    writer: Writer,
    precedents: Precedents,
    sorry: bool,
) -> AsyncGenerator[Explanation, None]:
    path, current = given.path, given
    if moved := await relocated(context, project, given):
        yield moved
        if not moved.applied:
            return
        project.note(path, moved)
        current = moved.applied.result
    if setup := await project.setup(path):
        writer.rely_on(path, setup)
    obstacles = project.obstacles_for(path)
    search = repair_file(
        context,
        given,
        current,
        sorry=sorry,
        precedents=precedents,
        setup=setup,
        obstacles=obstacles,
    )
    async with aclosing(search) as results:
        async for one in results:
            project.note(path, one)
            yield one
    await project.finish(path, setup)


async def repair_files(
    batch: Batch,
    paths: Sequence[Path],
    tell: Callable[[Path, Explanation | SidelemmaError], None],
    sorry: bool,
    since: str | None,
) -> None:
    for home, own in by_home(paths).items():
        settings = batch.settings_for(own[0])
        known = Precedents(Renames(Commit.named(since, home), home)) if since else Precedents()
        async with broken_project(batch.pool, own, settings, batch.reporter.notice) as project:
            job = partial(
                _repairs, project=project, writer=batch.writer, precedents=known, sorry=sorry
            )
            suspects = [path for path in own if project.is_suspect(path)]
            visit = partial(batch.visit, job=job, tell=tell)
            await in_order(suspects, project.imports_of, visit, settings.jobs)
