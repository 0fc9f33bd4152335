"""What the pool needs of a back end's process."""

from abc import ABC, abstractmethod
from typing import Any

from sidelemma_lean.errors import LeanStopped, SidelemmaError
from sidelemma_lean.lake.project import Project, Setup
from sidelemma_lean.source.text import Snapshot


class Resident(ABC):
    """Starts at its first request, and again after a hang or a crash."""

    def __init__(self, project: Project, load_seconds: float) -> None:
        self.project = project
        self.setup: Setup | None = None
        self.load_seconds = load_seconds
        self.is_polite = False

    def serves(self, setup: Setup) -> bool:
        """A process imports only once: a second import would double its memory."""
        return self.setup is None or self.setup.key == setup.key

    @property
    @abstractmethod
    def pid(self) -> int | None: ...

    @abstractmethod
    def adopt(self, setup: Setup) -> None: ...

    @abstractmethod
    async def stop(self, reason: LeanStopped | None = None) -> None:
        """With a reason, a request that is under way fails with it."""

    @abstractmethod
    async def header(self, snapshot: Snapshot) -> dict[str, Any]:
        """The file's imports, in the form that Lake takes. This loads nothing."""


def stopped_on(snapshot: Snapshot, error: LeanStopped) -> LeanStopped:
    return LeanStopped(
        f"{error} on {snapshot.path}. Check that Lean itself gets through the file; "
        "if it is only slow, raise the setting `load_time`."
    )


def unloadable(snapshot: Snapshot, said: str) -> SidelemmaError:
    return SidelemmaError(
        f"the imports of {snapshot.path} cannot be loaded: {said.partition(chr(10))[0]}. "
        "Check their names; a module of your own needs a Lake project, and `lake build`."
    )
