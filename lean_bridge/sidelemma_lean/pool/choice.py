"""Which back end serves a project: the worker, or else `lean --server`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from sidelemma_lean.errors import NoWorker, SidelemmaError
from sidelemma_lean.lake.project import Project
from sidelemma_lean.worker.build import BuiltWorker, ensure_worker, forget_failures, is_unbuilt
from sidelemma_lean.worker.driver import Worker
from sidelemma_lean.worker_sources import Part, parts

if TYPE_CHECKING:
    from sidelemma_lean.stand_in.driver import ServerBackend

VARIABLE = "SIDELEMMA_BACKEND"
Process: TypeAlias = "Worker | ServerBackend"


@dataclass(frozen=True)
class Choice:
    project: Project
    worker: BuiltWorker | None
    why_not: str = ""

    def worker_for(self, part: str | None) -> BuiltWorker | None:
        """None if `lean --server` stands in, for everything or for jobs that need this part."""
        return self.worker if self.worker and part not in self.worker.missing else None

    @property
    def left_out(self) -> list[Part]:
        return [part for part in parts() if not self.worker_for(part.name)]

    @property
    def version(self) -> str:
        if self.worker:
            return " ".join([str(self.worker.path), *self.worker.missing])
        return f"lean --server, {self.project.toolchain.version}"

    @property
    def is_usable(self) -> bool:
        return self.worker is None or self.worker.path.is_file()

    def start(self, load_seconds: float, part: str | None) -> Process:
        if worker := self.worker_for(part):
            return Worker(worker.path, self.project, load_seconds, worker.missing)
        from sidelemma_lean.stand_in.driver import ServerBackend

        return ServerBackend(self.project, load_seconds)


def may_stand_in_meanwhile(project: Project) -> bool:
    """Whether `choose` will compile the worker, and nobody has asked for one back end alone."""
    return not os.environ.get(VARIABLE, "").strip() and is_unbuilt(project.toolchain)


async def choose(
    project: Project, notify: Callable[[str], None], retry: bool = False, only_checks: bool = False
) -> Choice:
    """With `retry`, whatever failed to build before is tried again."""
    wanted = os.environ.get(VARIABLE, "").strip().lower()
    if wanted not in ("", "worker", "lsp"):
        raise SidelemmaError(f"{VARIABLE} must be `worker` or `lsp`, not {wanted!r}.")
    if wanted == "lsp":
        return Choice(project, None, f"{VARIABLE} asks for it")
    if retry:
        forget_failures(project.toolchain)
    try:
        worker = await ensure_worker(project.toolchain, notify, only_checks)
    except NoWorker as error:
        if wanted == "worker":
            raise
        cause = str(error).partition("\n")[0]
        notify(f"Using `lean --server`, which proves less: {cause}. See `sidelemma doctor`.")
        return Choice(project, None, str(error))
    if worker.missing and wanted == "worker":
        raise NoWorker(next(iter(worker.missing.values())))
    if worker.missing:
        lean, parts = project.toolchain.name, ", ".join(worker.missing)
        notify(f"With {lean}, the worker lacks these parts: {parts}. See `sidelemma doctor`.")
    return Choice(project, worker)
