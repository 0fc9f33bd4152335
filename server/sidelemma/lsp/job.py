"""What a running action has at hand."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from lsprotocol import types

from sidelemma.api import Snapshot, Span
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.revision import Revision
from sidelemma.lsp.board import Board
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.progress import Progress
from sidelemma_lean.guard.guard import Guard


@dataclass(frozen=True)
class Button:
    """A message's next step. It runs as a job of its own, on wherever the span has moved."""

    title: str
    run: Callable[["EditorJob", Span], Awaitable[None]]
    span: Span = Span(0, 0)  # noqa: RUF009 (frozen)


class Teller(Protocol):
    def __call__(
        self, text: str, *buttons: Button, kind: types.MessageType = ..., about: str = ...
    ) -> None:
        """Unless it is `about` another declaration, a message is about the job's own."""


@dataclass(frozen=True, kw_only=True)
class EditorJob(Context):
    """Only one that the user asked for has models."""

    editor: Editor
    document: Document
    began_on: Revision
    subject: str
    """The name of the declaration that it was started in. Empty if it is about no single one."""
    progress: Progress
    board: Board
    guard: Guard
    open_texts: Callable[[], Mapping[Path, Snapshot]]
    """Of the editor's Lean documents, by real path."""
    show_findings: Callable[[], None]
    """Brings the document's diagnostics and code lenses up to date."""
    tell: Teller

    def warn(self, text: str, *buttons: Button, about: str = "") -> None:
        self.tell(text, *buttons, kind=types.MessageType.Warning, about=about or self.subject)

    def with_settings(self, **changes: Any) -> "EditorJob":
        return replace(self, settings=replace(self.settings, **changes))
