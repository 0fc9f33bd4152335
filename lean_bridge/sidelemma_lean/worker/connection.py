"""One worker process: a line of JSON in, a marked line of JSON out."""

import asyncio
import contextlib
import json
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from sidelemma_lean.backend.searching import watcher
from sidelemma_lean.errors import LeanStopped, SidelemmaError
from sidelemma_lean.lake.project import Project
from sidelemma_lean.running import load, process

_CANCEL_SECONDS = 0.5
_TRYING = b"trying "
_ASKING = b"asking "
_MALLOC = ("tcache_count=1000", f"top_pad={2**24}", "hugetlb=1")
_ALLOCATOR = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{setting}" for setting in _MALLOC)}
"""A Lean that uses glibc's allocator frees small objects faster than its default cache holds them,
and grows its heap a page at a time. Other allocators ignore this, and a user's own value wins."""


class RequestFailed(SidelemmaError):
    """The worker answered with an error, and is still usable."""


def _answer(line: bytes) -> bytes:
    # The solver takes longer to import than an easy goal takes to prove.
    from sidelemma_lean.algebra import questions

    _, number, question = line.split(b" ", 2)
    return b"answer %s %s\n" % (number, json.dumps(questions.answer(question)).encode())


class Connection:
    def __init__(self, child: asyncio.subprocess.Process, mark: str) -> None:
        assert child.stdin and child.stdout and child.stderr
        self._child = child
        self._stdin, self._stdout = child.stdin, child.stdout
        self._mark = mark.encode()
        self._last_words = b""
        self._draining = asyncio.create_task(self._drain(child.stderr))
        self._ended = False
        self._reason: LeanStopped | None = None
        self.trying = ""
        """The tactic that a search began last, in the latest request."""

    @classmethod
    async def start(cls, program: Path, project: Project) -> Self:
        mark = secrets.token_hex(8)
        command: list[str | Path] = [program, project.toolchain.prefix, mark]
        environment = {**_ALLOCATOR, **project.environment}
        return cls(await process.start(command, project.home, environment), mark)

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def is_alive(self) -> bool:
        return not self._ended and self._child.returncode is None

    async def request(self, message: Mapping[str, Any], seconds: float) -> Any:
        """The answer. A process that gives none in time is killed: some tactics never yield."""
        self.trying = ""
        try:
            async with asyncio.timeout(seconds):
                self._stdin.write(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
                self._stdin.write(b"\n")
                reply = await self._reply()
        except TimeoutError:
            await self.stop()
            raise LeanStopped(f"Lean gave no answer in {seconds:.3g} s") from None
        except asyncio.CancelledError:
            await self._cancel()
            raise
        if "error" in reply:
            raise RequestFailed(reply["error"])
        return reply["ok"]

    async def tell_of_spare_core(self) -> None:
        """Until it is cancelled. On a busy machine, a search's threads would only slow it down."""
        async for is_spare in load.spare_core(self.pid):
            if self.is_alive:
                self._stdin.write(b"core spare\n" if is_spare else b"core busy\n")

    async def _reply(self) -> Any:
        with contextlib.suppress(ValueError):  # a line that is too long, or cut short
            while line := await self._stdout.readline():
                if line.startswith(self._mark):
                    return json.loads(line.removeprefix(self._mark))
                if line.startswith(_TRYING):
                    self.trying = line.removeprefix(_TRYING).decode(errors="replace").strip()
                    if tell := watcher.get():
                        tell(self.trying)
                elif line.startswith(_ASKING):
                    self._stdin.write(await asyncio.to_thread(_answer, line))
        await self.stop()
        said = self._last_words.decode(errors="replace").strip().rpartition("\n")[2]
        if self._reason:
            raise self._reason
        raise LeanStopped(f"Lean crashed ({said or f'exit code {self._child.returncode}'})")

    async def _cancel(self) -> None:
        """Keep the process, with its imports loaded, if it stops promptly."""
        stopped = False
        try:
            with contextlib.suppress(TimeoutError, LeanStopped):
                self._stdin.write(b"cancel\n")
                await asyncio.wait_for(self._reply(), _CANCEL_SECONDS)
                stopped = True
        finally:
            if not stopped:
                await self.stop()

    async def _drain(self, stderr: asyncio.StreamReader) -> None:
        while chunk := await stderr.read(65536):
            self._last_words = (self._last_words + chunk)[-500:]

    async def stop(self, reason: LeanStopped | None = None) -> None:
        self._ended = True
        self._reason = self._reason or reason
        await process.kill_tree(self._child)
        self._draining.cancel()
