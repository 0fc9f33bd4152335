"""What a running action has at hand."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from sidelemma.api import Models, Pool, Settings
from sidelemma.core import events
from sidelemma.lsp.board import Board
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.progress import Progress


@dataclass(frozen=True)
class Job:
    editor: Editor
    pool: Pool
    document: Document
    settings: Settings
    progress: Progress
    show_findings: Callable[[], None]
    """Brings the document's diagnostics and code lenses up to date."""
    board: Board
    idle: Callable[[], AbstractContextManager[None]]
    """Lets the chores run while the job waits for the user."""
    models: Models | None = None
    """Only a job that the user asked for has these."""

    def listener(self, prefix: str = "") -> events.Listener:
        """Shows the prover's events as progress."""
        subject = ""

        def listen(event: events.Event) -> None:
            nonlocal subject
            match event:
                case events.Loading(path):
                    self.progress.report(f"{prefix}loading {path.name}")
                case events.HoleStarted():
                    subject = event.declaration or f"line {event.line}"
                    self.progress.report(f"{prefix}{subject}")
                case events.Trying(_, activity):
                    self.progress.report(f"{prefix}{subject}: {activity}")

        return listen
