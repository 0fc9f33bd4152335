"""Telling the user something so that all of it can be read, with buttons for the next steps."""

import asyncio
import textwrap
from collections.abc import Awaitable, Callable, Mapping

from lsprotocol import types

from sidelemma.lsp.editor import Editor, as_message
from sidelemma.lsp.preview import Preview, answer_to

_ONE_LINE = 50
"""Characters. VS Code cuts a message after one line, unless it has a button."""
_MOST_SHOWN = 400
_CLOSE, _SHOW_ALL = "Close", "Show all"

NextSteps = Mapping[str, Callable[[], Awaitable[None]]]
"""By the titles of their buttons."""


class Messages:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._questions: set[asyncio.Task[None]] = set()

    def tell(
        self,
        text: str,
        kind: types.MessageType = types.MessageType.Info,
        about: str = "",
        steps: NextSteps | None = None,
    ) -> None:
        """Other editors would stop the user with a prompt, so they get no buttons."""
        message = as_message(text, about)
        is_brief = len(message) <= _ONE_LINE and "\n" not in message
        if self._editor.has("sidelemmaButtons") and (steps or not is_brief):
            self._questions.add(
                task := asyncio.create_task(self._ask(text, kind, about, steps or {}))
            )
            task.add_done_callback(self._questions.discard)
        else:
            self._editor.tell(message, kind)

    def close(self) -> None:
        for question in self._questions:
            question.cancel()

    async def _ask(self, text: str, kind: types.MessageType, about: str, steps: NextSteps) -> None:
        """A notification has no line breaks, so the lines after the first go to the panel."""
        first, _, rest = text.partition("\n")
        shown = first
        if len(first) > _MOST_SHOWN:
            shown = textwrap.shorten(first, _MOST_SHOWN, placeholder=" …")
        titles = [*steps, _SHOW_ALL] if shown != text else [*steps] or [_CLOSE]
        pressed = await self._editor.ask(as_message(shown, about), titles, kind)
        if pressed == _SHOW_ALL:
            sections = [("In full", rest)] if rest else []
            whole = Preview(
                about=about, question=first, choices=[*steps], dismissal=_CLOSE, sections=sections
            )
            pressed = await answer_to(self._editor, whole)
        if step := steps.get(pressed or ""):
            await step()
