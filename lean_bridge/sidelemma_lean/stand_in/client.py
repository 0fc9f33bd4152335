"""One `lean --server` process. pygls speaks its JSON-RPC."""

import asyncio
import contextlib
import threading
from typing import Any, Self

from lsprotocol.converters import get_converter
from pygls.client import JsonRPCClient
from pygls.exceptions import JsonRpcException
from pygls.io_ import run_async
from pygls.protocol import JsonRPCNotification, JsonRPCProtocol

from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.lake.project import Project
from sidelemma_lean.running import process


class _LeanProtocol(JsonRPCProtocol):
    """Messages stay plain JSON, since Lean adds fields of its own. It needs no answer from us."""

    published: Any = None
    """The latest diagnostics."""

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "jsonrpc" in data and "method" in data:
            return JsonRPCNotification(data["method"], data["jsonrpc"], data.get("params"))
        return super().structure_message(data)

    def handle_message(self, message: Any) -> None:
        if not isinstance(message, JsonRPCNotification):
            super().handle_message(message)
        elif message.method == "textDocument/publishDiagnostics":
            self.published = message.params


class Client:
    def __init__(self, child: asyncio.subprocess.Process) -> None:
        assert child.stdin and child.stdout and child.stderr
        self.child, self._reason = child, LeanStopped("Lean crashed")
        self.protocol: Any = JsonRPCClient(_LeanProtocol, get_converter).protocol
        self.protocol.set_writer(child.stdin)
        self._listening = asyncio.create_task(self._listen(child.stdout))
        self._draining = asyncio.create_task(self._drain(child.stderr))

    @classmethod
    async def start(cls, project: Project) -> Self:
        command = [str(project.toolchain.program("lean")), "--server", "-Dserver.reportDelayMs=0"]
        return cls(await process.start(command, project.home, project.environment))

    @property
    def is_alive(self) -> bool:
        return self.child.returncode is None and not self._listening.done()

    async def request(self, method: str, **params: Any) -> Any:
        """Lean answers with an error only if the file's process has died."""
        answer = self.protocol.send_request_async(method, params)
        try:
            await asyncio.wait([answer, self._listening], return_when=asyncio.FIRST_COMPLETED)
            with contextlib.suppress(JsonRpcException, asyncio.InvalidStateError):
                return answer.result()
        finally:
            answer.cancel()
        await self.stop()
        raise self._reason

    async def _listen(self, stdout: asyncio.StreamReader) -> None:
        with contextlib.suppress(EOFError):
            await run_async(threading.Event(), stdout, self.protocol)

    async def _drain(self, stderr: asyncio.StreamReader) -> None:
        while await stderr.read(65536):
            pass

    async def stop(self, reason: LeanStopped | None = None) -> None:
        self._reason = reason or self._reason
        self._listening.cancel()
        self._draining.cancel()
        await process.kill_tree(self.child)
