"""Which back end serves a project: the worker, or else `lean --server`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from sidelemma_lean.errors import NoWorker, SidelemmaError
from sidelemma_lean.lake.project import Project
from sidelemma_lean.worker.build import ensure_worker, forget_failure
from sidelemma_lean.worker.driver import Worker

if TYPE_CHECKING:
    from sidelemma_lean.lsp_backend.driver import ServerBackend

VARIABLE = "SIDELEMMA_BACKEND"
Process: TypeAlias = "Worker | ServerBackend"


@dataclass(frozen=True)
class Choice:
    project: Project
    program: Path | None
    """The worker."""
    why_not: str = ""

    @property
    def version(self) -> str:
        return str(self.program or f"lean --server, {self.project.toolchain.version}")

    @property
    def is_usable(self) -> bool:
        return self.program is None or self.program.is_file()

    def start(self, load_seconds: float) -> Process:
        if self.program:
            return Worker(self.program, self.project, load_seconds)
        from sidelemma_lean.lsp_backend.driver import ServerBackend

        return ServerBackend(self.project, load_seconds)


async def choose(project: Project, notify: Callable[[str], None], retry: bool = False) -> Choice:
    """With `retry`, a build that failed before is tried again."""
    wanted = os.environ.get(VARIABLE, "").strip().lower()
    if wanted not in ("", "worker", "lsp"):
        raise SidelemmaError(f"{VARIABLE} must be `worker` or `lsp`, not {wanted!r}.")
    if wanted == "lsp":
        return Choice(project, None, f"{VARIABLE} asks for it")
    if retry:
        forget_failure(project.toolchain)
    try:
        return Choice(project, await ensure_worker(project.toolchain, notify))
    except NoWorker as error:
        if wanted == "worker":
            raise
        cause = str(error).partition("\n")[0]
        notify(f"Using `lean --server`, which proves less: {cause}. See `sidelemma doctor`.")
        return Choice(project, None, str(error))
