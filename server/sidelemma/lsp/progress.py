"""One job's line in the editor's progress display."""

import asyncio
import uuid
from typing import Self

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from sidelemma.api import events
from sidelemma.lsp.editor import Editor, inert


class Progress:
    """Shown after `delay` seconds. Cancelling it in the editor cancels the task that entered it."""

    def __init__(self, editor: Editor, title: str, delay: float = 0) -> None:
        self._editor = editor
        self._display = editor.server.work_done_progress
        self._title = title
        self._delay = delay
        self._token = str(uuid.uuid4())
        self._message: str | None = None
        self._subject = ""
        self._is_shown = False

    def __enter__(self) -> Self:
        self._showing = asyncio.create_task(self._show(asyncio.current_task()))
        return self

    def __exit__(self, *_: object) -> None:
        self._showing.cancel()
        self._display.tokens.pop(self._token, None)  # pygls would keep it, and so the job.
        if self._is_shown:
            self._display.end(self._token, types.WorkDoneProgressEnd())

    async def _show(self, job: asyncio.Task[object] | None) -> None:
        if not (job and self._editor.can("window.work_done_progress")):
            return
        await asyncio.sleep(self._delay)
        try:
            await self._display.create_async(self._token)
        except JsonRpcException:
            return
        begin = types.WorkDoneProgressBegin(
            title=inert(self._title), cancellable=True, message=self._message
        )
        self._display.begin(self._token, begin)
        self._display.tokens[self._token].add_done_callback(lambda _: job.cancel())
        self._is_shown = True

    def listen(self, event: events.Event) -> None:
        match event:
            case events.Loading(path):
                self.report(f"loading {path.name}")
            case events.HoleStarted(_, declaration, line, number, total):
                name = declaration or f"line {line}"
                self._subject = f"{number}/{total} {name}" if total > 1 else name
                self.report(self._subject)
            case events.Trying(_, activity):
                self.report(f"{self._subject}: {activity}".removeprefix(": "))

    def report(self, message: str) -> None:
        self._message = inert(message)
        if self._is_shown:
            report = types.WorkDoneProgressReport(message=self._message, cancellable=True)
            self._display.report(self._token, report)
