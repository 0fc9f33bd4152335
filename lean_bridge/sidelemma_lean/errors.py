"""Failures that a user can act on. Each message names the cause and the remedy."""

from pathlib import Path


class SidelemmaError(Exception):
    """A job could not run. The message is fit to show as it is."""


class NoLean(SidelemmaError):
    """No Lean is installed where it was looked for."""


class StaleImports(SidelemmaError):
    """The file's imports need a build that nobody asked for."""


class LeanStopped(SidelemmaError):
    """A Lean process crashed, or was killed for taking too long."""


class NoWorker(SidelemmaError):
    """The worker cannot be had with this toolchain. The first line says why."""


class BuildFailed(SidelemmaError):
    """Lean found an error in an import. The line counts from 1, and the column from 0."""

    def __init__(self, message: str, path: Path, line: int, column: int) -> None:
        super().__init__(message)
        self.path, self.line, self.column = path, line, column
