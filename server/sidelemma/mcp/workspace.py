"""What every tool of the server has at hand."""

from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field

from sidelemma.api import Pool, Settings, Snapshot
from sidelemma.jobs.common.writer import Writer
from sidelemma.jobs.prove.tools import Arguments, ToolContext, context_for, source
from sidelemma.mcp.progress import Progress
from sidelemma.output import disk
from sidelemma.output.replacing import restore_torn
from sidelemma_lean.lake.paths import real


class OnFile(Arguments):
    file: str = Field(description="A Lean file as it is on disk, from the project's root")


@dataclass(frozen=True)
class Workspace:
    root: Path
    pool: Pool
    settings_for: Callable[[Path], Settings]
    progress: Progress = field(default_factory=Progress)
    """Each call has its own."""

    def spelled(self, path: Path | str) -> str:
        """From the root, as a client gives paths. The server's current folder can be any."""
        whole = Path(path).absolute()
        return (
            whole.relative_to(self.root) if whole.is_relative_to(self.root) else whole
        ).as_posix()

    def lean_on(
        self, snapshot: Snapshot, settings: Settings
    ) -> AbstractAsyncContextManager[ToolContext]:
        progress = self.progress
        return context_for(self.pool, snapshot, settings, progress.listen, progress.note_best)

    def open(self, name: str) -> tuple[Snapshot, Settings]:
        with suppress(ValueError):  # The name is no path, which `source` will say.
            if (folder := real(self.root / name).parent).is_relative_to(real(self.root)):
                restore_torn(folder)
        snapshot = source(self.root, name)
        return snapshot, self.settings_for(snapshot.path)

    @contextmanager
    def writing(self, snapshot: Snapshot, writes: bool) -> Iterator[Writer]:
        with Writer(self.pool, disk if writes else None) as writer:
            writer.open(snapshot)
            yield writer
