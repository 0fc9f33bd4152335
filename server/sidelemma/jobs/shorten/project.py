"""`shorten` over many files."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from sidelemma.jobs.common.batch import Batch, built
from sidelemma.jobs.common.ordering import in_order
from sidelemma.jobs.shorten.job import Shortening, shorten_file
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.modules import Module, by_home, read_modules, with_importers
from sidelemma_lean.lake.paths import real


async def _modules(batch: Batch, paths: Sequence[Path]) -> list[Module]:
    """Those whose order matters."""
    settings = batch.settings_for(paths[0])
    project = await batch.pool.project(paths[0], settings.build)
    if settings.build and len(paths) > 1:  # At once, since Lake bears no second build.
        modules, _ = await built(batch.pool, paths, settings, batch.reporter.notice)
        return modules if batch.writer.writes else []
    return await read_modules(batch.pool, project, paths) if batch.writer.writes else []


def _importers(modules: Mapping[Path, Module], path: Path) -> set[Path]:
    own = {modules[real(path)]} if real(path) in modules else set()
    return {real(module.path) for module in with_importers(own, modules.values()) - own}


async def shorten_files(
    batch: Batch,
    paths: Sequence[Path],
    tell: Callable[[Path, Shortening | SidelemmaError], None],
    declarations: Sequence[str],
) -> None:
    """A file is written after its importers, whose imports would else be out of date."""
    visit = partial(batch.visit, job=partial(shorten_file, declarations=declarations), tell=tell)
    for own in by_home(paths).values():
        importers = partial(_importers, {real(m.path): m for m in await _modules(batch, own)})
        await in_order(own, importers, visit, batch.settings_for(own[0]).jobs)
