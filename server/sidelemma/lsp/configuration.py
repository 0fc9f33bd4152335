"""The editor's layer of the settings."""

import asyncio
import re
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from sidelemma.api import Settings, load_settings
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.environment import Environment

_SECTION = "sidelemma"
_PATIENCE_SECONDS = 5


def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


class Configuration:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.environment = Environment()
        self._pushed: object = None
        self._pulled: dict[Path, object] = {}

    def changed(self, pushed: object) -> None:
        """Some editors send their settings; others only say that it is time to ask again."""
        self._pulled = {}
        if isinstance(pushed, dict):
            self._pushed = pushed.get(_SECTION)

    async def settings(self, path: Path) -> Settings:
        """Files are read afresh each time. Raises `SidelemmaError` for a bad setting."""
        pulled = self._pulled
        if path not in pulled:
            pulled[path] = await self._pull(path)
        section = self._pushed if pulled[path] is None else pulled[path]
        given = section.items() if isinstance(section, dict) else ()
        editor = {_snake_case(name): value for name, value in given if value is not None}
        self.environment.look_for_lean_in(editor.pop("lean", ""))
        return load_settings(path, editor=editor, use_model=False)

    async def _pull(self, path: Path) -> object:
        if not self._editor.can("workspace.configuration"):
            return None
        item = types.ConfigurationItem(scope_uri=path.absolute().as_uri(), section=_SECTION)
        asking = self._editor.server.workspace_configuration_async(
            types.ConfigurationParams(items=[item])
        )
        try:
            # `wait_for` would lose a cancellation that comes together with the answer.
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return next(iter(await asyncio.shield(asking)), None)
        except (JsonRpcException, TimeoutError):
            return None
