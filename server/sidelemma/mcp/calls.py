"""Calls that outlast a client's patience, and answers that would flood its context.

The SDK has no MCP tasks, so the handle is an ordinary value, and `wait` an ordinary tool.
"""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from pydantic import Field

from sidelemma.api import Settings, SidelemmaError
from sidelemma.jobs.prove.tools import Arguments, Tool, clipped, tools
from sidelemma.mcp.pages import first_that_fit, pages_of
from sidelemma.mcp.progress import Progress
from sidelemma.mcp.workspace import Workspace
from sidelemma.output.report import envelope

Tell = Callable[[float, str], Awaitable[None]]
"""Takes the seconds that a call has run, and what it is doing."""

_ANSWERS_KEPT = 50
_TELLING_SECONDS = 5.0
_COMPILING = "compiling the Lean worker (once; it takes a minute or two)"


@dataclass
class _Call:
    handle: str
    task: asyncio.Task[tuple[str, bool]]
    progress: Progress
    began: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self.began, 1)


class Calls:
    def __init__(self, workspace: Workspace, is_compiling: Callable[[], bool]) -> None:
        self._workspace, self._is_compiling = workspace, is_compiling
        self._calls: dict[str, _Call] = {}

    async def aclose(self) -> None:
        await self._stop(*self._calls.values())

    async def _stop(self, *calls: _Call) -> None:
        for call in calls:
            call.task.cancel()
        await asyncio.gather(*(call.task for call in calls), return_exceptions=True)

    def _settings(self) -> Settings:
        return self._workspace.settings_for(self._workspace.root / "Any.lean")

    def _activity(self, call: _Call) -> str:
        return _COMPILING if self._is_compiling() else call.progress.activity

    async def _await(self, call: _Call, seconds: float, tell: Tell) -> None:
        deadline = time.monotonic() + seconds
        while not call.task.done() and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait([call.task], timeout=min(left, _TELLING_SECONDS))
            if not call.task.done():
                await tell(call.seconds, self._activity(call))

    def _so_far(self, call: _Call, size: int) -> str:
        progress, is_stopped = call.progress, call.task.cancelled()
        best = {"best": clipped(progress.best, size // 16)} if progress.best else {}
        going = {
            "activity": clipped(self._activity(call), 200),
            "next": f"Call `wait` with the handle `{call.handle}`.",
        }
        return envelope(
            status="cancelled" if is_stopped else "running",
            handle=call.handle,
            seconds=call.seconds,
            found=len(progress.results),
            results=first_that_fit(progress.results, size // 2),
            **best,
            **({} if is_stopped else going),
        )

    async def answer(
        self, tool: Tool[Workspace], arguments: object, tell: Tell
    ) -> tuple[str, bool]:
        """The text, and whether it is an error. If this is cancelled, so is the tool's work."""
        try:
            settings = self._settings()
        except SidelemmaError as error:
            return str(error), True
        progress = Progress()
        # The SDK cancels every later await too, which would keep Lean from being told to stop.
        task = asyncio.create_task(
            tool.call(replace(self._workspace, progress=progress), arguments)
        )
        call = _Call(secrets.token_hex(3), task, progress)
        try:
            await self._await(call, settings.answer_time, tell)
        except BaseException:
            task.cancel()
            raise
        if not task.done():
            self._keep(call)
            return self._so_far(call, settings.answer_size), False
        text, is_error = task.result()
        if len(pages := pages_of(text, settings.answer_size, call.handle)) > 1:
            self._keep(call)
        return pages[0], is_error

    def _keep(self, call: _Call) -> None:
        self._calls[call.handle] = call
        finished = [handle for handle, other in self._calls.items() if other.task.done()]
        for handle in finished[:-_ANSWERS_KEPT]:
            del self._calls[handle]

    async def resume(self, handle: str, page: int, cancel: bool, tell: Tell) -> str:
        """If this is cancelled, the work goes on."""
        if not (call := self._calls.get(handle.strip())):
            running = [known for known, other in self._calls.items() if not other.task.done()]
            raise SidelemmaError(
                f"No call has that handle. Still running: {', '.join(running) or 'none'}."
            )
        settings = self._settings()
        await (self._stop(call) if cancel else self._await(call, settings.answer_time, tell))
        if call.task.cancelled() or not call.task.done():
            return self._so_far(call, settings.answer_size)
        text, is_error = call.task.result()
        if page > len(pages := pages_of(text, settings.answer_size, call.handle)):
            raise SidelemmaError(f"The last page is {len(pages)}.")
        if is_error:
            raise SidelemmaError(pages[page - 1])
        return pages[page - 1]


class _Wait(Arguments):
    handle: str = Field(description="From an answer that is still running, or that has pages")
    page: int = Field(1, ge=1)
    cancel: bool = Field(False, description="Stop the call, and give what it has found")


async def wait(place: tuple[Calls, Tell], given: _Wait) -> str:
    """Wait for a call that answered with a handle, or read another page of its answer."""
    calls, tell = place
    return await calls.resume(given.handle, given.page, given.cancel, tell)


(WAIT,) = tools(wait)
