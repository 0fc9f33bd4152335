"""One job's line in the editor's progress display."""

import asyncio
import uuid
from contextvars import ContextVar
from typing import Self

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from sidelemma.api import events
from sidelemma.lsp import wording
from sidelemma.lsp.editor import Editor, as_title
from sidelemma_lean.backend.searching import watcher

_TACTIC_SECONDS = 0.3
"""A search tries hundreds of tactics a second, and nobody could read them all."""
_heading: ContextVar[str] = ContextVar("heading", default="")
"""Of the hole that the running task works on. A job may search several side by side."""


class Progress:
    """Shown after `delay` seconds. Cancelling it in the editor cancels the task that entered it."""

    def __init__(self, editor: Editor, title: str, subject: str, delay: float = 0) -> None:
        """Only a display with no delay, that of a job which the user asked for, shows tactics."""
        self._editor = editor
        self._display = editor.server.work_done_progress
        self._title, self._subject = title, subject
        self._delay = delay
        self._token = str(uuid.uuid4())
        self._message = subject or None
        self._lemmas: dict[str, list[str]] = {}
        """Those that are proved, by the heading of their hole."""
        self._latest_tactic = ""
        self._timer: asyncio.TimerHandle | None = None
        self._is_shown = False

    @property
    def label(self) -> str:
        """What tells the job from others."""
        return as_title(f"{self._title}: {self._subject}" if self._subject else self._title)

    def __enter__(self) -> Self:
        self._job = asyncio.current_task()
        self._showing = asyncio.create_task(self._show())
        self._watching = watcher.set(None if self._delay else self._note_tactic)
        return self

    def __exit__(self, *_: object) -> None:
        watcher.reset(self._watching)
        self._job = None
        self._showing.cancel()
        self._forget_tactic()
        self._display.tokens.pop(self._token, None)  # pygls would keep it, and so the job.
        if self._is_shown:
            self._display.end(self._token, types.WorkDoneProgressEnd())

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()

    async def _show(self) -> None:
        if not self._editor.can("window.work_done_progress"):
            return
        await asyncio.sleep(self._delay)
        try:
            await self._display.create_async(self._token)
        except JsonRpcException:
            return
        begin = types.WorkDoneProgressBegin(
            title=as_title(self._title), cancellable=True, message=self._shown_message
        )
        self._display.begin(self._token, begin)
        self._display.tokens[self._token].add_done_callback(lambda _: self.cancel())
        self._is_shown = True

    def listen(self, event: events.Event) -> None:
        match event:
            case events.Loading(path):
                self.report(f"loading {path.name}")
            case events.HoleStarted(_, declaration, line, number, total):
                name = declaration or f"line {line}"
                _heading.set(f"{number}/{total} {name}" if total > 1 else name)
                self.report(_heading.get())
            case events.Trying(_, activity):
                self.report(self._under_heading(activity))
            case events.LemmaProved(_, name):
                if name not in (proved := self._lemmas.setdefault(_heading.get(), [])):
                    proved.append(name)
                self.report(self._under_heading("searching"))

    def _under_heading(self, activity: str) -> str:
        heading = _heading.get() or self._subject
        if proved := self._lemmas.get(heading):
            heading += f" (proved {', '.join(proved)})"
        return f"{heading}: {activity}" if heading else activity

    def _note_tactic(self, tactic: str) -> None:
        self._latest_tactic = self._under_heading(f"trying {wording.in_brief(tactic)}")
        self._timer = self._timer or asyncio.get_running_loop().call_later(
            _TACTIC_SECONDS, lambda: self.report(self._latest_tactic)
        )

    def _forget_tactic(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    @property
    def _shown_message(self) -> str | None:
        return self._message and as_title(self._message)

    def report(self, message: str) -> None:
        self._forget_tactic()
        self._message = message
        if self._is_shown:
            report = types.WorkDoneProgressReport(message=self._shown_message, cancellable=True)
            self._display.report(self._token, report)
