"""One `lean --server` process, and the JSON-RPC that it speaks."""

import asyncio
import contextlib
import itertools
import json
import re
from typing import Any, Self

from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.lake.project import Project
from sidelemma_lean.running import process

_LENGTH = re.compile(rb"Content-Length: (\d+)")


class Client:
    def __init__(self, child: asyncio.subprocess.Process) -> None:
        assert child.stdin and child.stdout and child.stderr
        self.child, self._stdin = child, child.stdin
        self.published: dict[str, Any] = {}
        """The latest `publishDiagnostics`."""
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._ended: LeanStopped | None = None
        self._readers = [
            asyncio.create_task(self._listen(child.stdout)),
            asyncio.create_task(self._drain(child.stderr)),
        ]

    @classmethod
    async def start(cls, project: Project) -> Self:
        command = [str(project.toolchain.program("lean")), "--server", "-Dserver.reportDelayMs=0"]
        return cls(await process.start(command, project.home, project.environment))

    @property
    def is_alive(self) -> bool:
        return self._ended is None and self.child.returncode is None

    def _send(self, **message: Any) -> None:
        text = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False)
        body = text.encode(errors="replace")
        self._stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def notify(self, method: str, **params: Any) -> None:
        self._send(method=method, params=params)

    async def request(self, method: str, **params: Any) -> Any:
        """Lean answers with an error only if the file's process has died."""
        if self._ended:
            raise self._ended
        number = next(self._numbers)
        self._waiting[number] = answer = asyncio.get_running_loop().create_future()
        self._send(id=number, method=method, params=params)
        try:
            reply = await answer
        finally:
            del self._waiting[number]
        if "error" in reply:
            await self.stop()
            raise self._ended or LeanStopped(f"Lean crashed ({reply['error']['message']})")
        return reply.get("result")

    async def _listen(self, stdout: asyncio.StreamReader) -> None:
        with contextlib.suppress(EOFError, ValueError, asyncio.LimitOverrunError):
            while length := _LENGTH.search(await stdout.readuntil(b"\r\n\r\n")):
                self._take(json.loads(await stdout.readexactly(int(length[1]))))
        self._end(LeanStopped("Lean crashed"))

    def _take(self, message: dict[str, Any]) -> None:
        if "method" not in message:
            if (answer := self._waiting.get(message["id"])) and not answer.done():
                answer.set_result(message)
        elif "id" in message:
            self._send(id=message["id"], result=None)
        elif message["method"] == "textDocument/publishDiagnostics":
            self.published = message["params"]

    async def _drain(self, stderr: asyncio.StreamReader) -> None:
        while await stderr.read(65536):
            pass

    def _end(self, reason: LeanStopped) -> None:
        self._ended = self._ended or reason
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(self._ended)

    async def stop(self, reason: LeanStopped | None = None) -> None:
        self._end(reason or LeanStopped("Lean crashed"))
        await process.kill_tree(self.child)
        for reader in self._readers:
            reader.cancel()
