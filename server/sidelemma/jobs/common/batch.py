"""What a job on many files carries, beside the context for each."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from sidelemma.core import events
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.common.writer import Writer
from sidelemma.models.protocol import ModelUnusable
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.building import Build, refresh
from sidelemma_lean.lake.modules import Module, read_modules
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot

_Result = TypeVar("_Result")


class Reporter(Protocol):
    def listen(self, event: events.Event) -> None: ...

    def notice(self, text: str) -> None: ...

    def finish(self, path: Path) -> None: ...


@dataclass(frozen=True)
class Batch:
    pool: Pool
    settings_for: Callable[[Path], Settings]
    models: Models
    writer: Writer
    reporter: Reporter

    def context(self, settings: Settings) -> Context:
        return Context(self.pool, settings, self.models, self.reporter.listen, self.writer.apply)

    async def visit(
        self,
        path: Path,
        job: Callable[[Context, Snapshot], AsyncGenerator[_Result, None]],
        tell: Callable[[Path, _Result | SidelemmaError], None],
    ) -> None:
        """A file that fails does not stop the others."""
        try:
            self.writer.open(given := Snapshot.read(path))
            async with aclosing(job(self.context(self.settings_for(path)), given)) as results:
                async for result in results:
                    tell(path, result)
        except ModelUnusable:
            raise
        except SidelemmaError as error:
            tell(path, error)
        finally:
            self.reporter.finish(path)


async def built(
    pool: Pool, paths: Sequence[Path], settings: Settings, notify: Callable[[str], None]
) -> tuple[list[Module], Build]:
    """Lake builds what it can of these files, and of all that they import from their project."""
    project = await pool.project(paths[0], settings.build)
    modules = await read_modules(pool, project, paths)
    return modules, await refresh(project, modules, modules, settings.build, notify)
