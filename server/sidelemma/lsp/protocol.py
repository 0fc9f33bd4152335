"""pygls, with the parts replaced that do not do what we need."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from sidelemma import __version__

_SYNCHRONISATION = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
)


def _feed(loop: asyncio.AbstractEventLoop, reader: asyncio.StreamReader) -> None:
    with contextlib.suppress(RuntimeError):  # The loop has closed.
        try:
            while chunk := os.read(sys.stdin.fileno(), 2**16):
                loop.call_soon_threadsafe(reader.feed_data, chunk)
        finally:
            loop.call_soon_threadsafe(reader.feed_eof)


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(  # type: ignore[override]
        self, params: types.ExecuteCommandParams
    ) -> Any:
        """As one task, so that `$/cancelRequest` stops the command and not only its answer."""
        if params.command not in self.fm.commands:
            raise JsonRpcInvalidParams(f"there is no command {params.command}")
        return await self.fm.commands[params.command](params.arguments or [])


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("sidelemma", __version__, protocol_cls=_Protocol)
        self.client_name: str | None = None
        self.was_shut_down = False
        # pygls's own copy of a text breaks lines at U+2028 and form feeds; editors do not.
        for method in _SYNCHRONISATION:
            del self.protocol.fm.builtin_features[method]

    async def serve(self) -> None:
        """Until `exit`, the end of the input, or a signal to stop.

        pygls's own loop hands each header line to a thread and back, which on a busy machine
        takes several times as long as answering.
        """
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
        threading.Thread(target=_feed, args=(loop, reader), daemon=True).start()
        with contextlib.suppress(NotImplementedError):  # Windows
            loop.add_signal_handler(signal.SIGTERM, reader.feed_eof)
        self.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
        with contextlib.suppress(SystemExit, asyncio.IncompleteReadError):
            await run_async(threading.Event(), reader, self.protocol)
