"""One document in Lean's server: give it a text, and get what Lean says of that."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sidelemma_lean.backend import Message
from sidelemma_lean.backend.resident import Resident, stopped_on, unloadable
from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.lake.project import Project, Setup
from sidelemma_lean.running import process
from sidelemma_lean.running.memory import OverMemoryLimit
from sidelemma_lean.source.header import header_of
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_lean.stand_in.client import Client

_END = "the end of the text"
"""Printed last, so that silence is never taken for success."""
_SETTLE_SECONDS = 2.0
_SEVERITIES: dict[int, Any] = {1: "error", 2: "warning"}


@dataclass(frozen=True)
class Diagnostic:
    span: Span
    message: Message

    @property
    def is_error(self) -> bool:
        return self.message.severity == "error"

    def is_in(self, span: Span) -> bool:
        return span.start <= self.span.start <= span.stop


def _as_lean_counts(snapshot: Snapshot) -> Snapshot:
    """To Lean, only a line feed ends a line."""
    return replace(snapshot, text=snapshot.text.replace("\r", " "))


class LeanServer(Resident):
    def __init__(self, project: Project, load_seconds: float) -> None:
        super().__init__(project, load_seconds)
        self._client: Client | None = None
        self._uri: str | None = None
        self._version = 0
        self._last: tuple[Snapshot, list[Diagnostic]] | None = None

    @property
    def pid(self) -> int | None:
        return self._client.child.pid if self._client and self._client.is_alive else None

    def adopt(self, setup: Setup) -> None:
        if setup != self.setup:
            self.setup = setup
            self._close()

    async def stop(self, reason: LeanStopped | None = None) -> None:
        if self._client:
            await self._client.stop(reason)

    async def header(self, snapshot: Snapshot) -> dict[str, Any]:
        return header_of(snapshot.text)

    def _close(self) -> None:
        if self._client and self.pid and self._uri:
            closed = {"textDocument": {"uri": self._uri}}
            self._client.protocol.notify("textDocument/didClose", closed)
        self._uri = self._last = None

    async def _connected(self) -> Client:
        if not (self._client and self._client.is_alive):
            await self.stop()
            self._close()
            self._client = client = await Client.start(self.project)
            if self.is_polite:
                process.lower_priority(client.child.pid)
            try:
                await client.request("initialize", processId=None, rootUri=None, capabilities={})
            except asyncio.CancelledError:
                await self.stop()
                raise
            client.protocol.notify("initialized", {})
        return self._client

    async def _elaborated(self, snapshot: Snapshot) -> list[dict[str, Any]]:
        client, uri = await self._connected(), snapshot.path.resolve().as_uri()
        self._version, self._last = self._version + 1, None
        document = {"uri": uri, "version": self._version}
        text = f'{snapshot.text}\n\n#print "{_END}"\n'
        if uri == self._uri:
            changed = {"textDocument": document, "contentChanges": [{"text": text}]}
            client.protocol.notify("textDocument/didChange", changed)
        else:
            self._close()
            opened = document | {"languageId": "lean4", "text": text}
            asked = {"textDocument": opened, "dependencyBuildMode": "never"}
            client.protocol.notify("textDocument/didOpen", asked)
            self._uri = uri
        await client.request("textDocument/waitForDiagnostics", **document)
        published = client.protocol.published or {}
        return list(published["diagnostics"]) if published.get("version") == self._version else []

    async def try_text(self, snapshot: Snapshot, seconds: float) -> list[Diagnostic]:
        """In the order of the text. Raises `LeanStopped` after a crash, or when time is up."""
        if self._last and self._last[0] == snapshot and self.pid:
            return self._last[1]
        try:
            async with asyncio.timeout(seconds):
                found = await self._elaborated(snapshot)
        except TimeoutError:
            raise LeanStopped(f"Lean gave no answer in {seconds:.3g} s") from None
        counted = _as_lean_counts(snapshot)
        reports = sorted((_report(counted, one) for one in found), key=lambda r: r.span.start)
        size = len(snapshot.text)
        ends = [r for r in reports if r.message.text == _END and r.span.start == size]
        errors = [report for report in reports if report.is_error]
        if not ends and errors and len(errors) == len(reports) and _is_header(snapshot, errors[0]):
            self._close()
            raise unloadable(snapshot, errors[0].message.text)
        if not ends:
            said = Message(snapshot.position(size), "Lean does not read the file to its end")
            reports.append(Diagnostic(Span(size, size), said))
        self._last = snapshot, [report for report in reports if report not in ends]
        return self._last[1]

    def has_read(self, above: Snapshot) -> bool:
        """Whether Lean has been through a text that begins with this one."""
        last = self._last[0] if self._last and self.pid else None
        return bool(last and last.path == above.path and last.text.startswith(above.text))

    async def stop_if_stuck(self, above: Snapshot) -> None:
        """An edit asks a tactic to stop, but some never look, and Lean leaves those running."""
        with contextlib.suppress(LeanStopped):
            await self.try_text(above, _SETTLE_SECONDS)
            if self.pid and not await process.is_busy(self.pid):
                return
        await self.stop()

    async def load(self, snapshot: Snapshot) -> list[Diagnostic]:
        """For the user's own text, under the limit for loading."""
        try:
            return await self.try_text(snapshot, self.load_seconds)
        except OverMemoryLimit:
            raise
        except LeanStopped as error:
            await self.stop()
            raise stopped_on(snapshot, error) from error

    async def answers(self, snapshot: Snapshot, commands: Sequence[str]) -> list[str | None]:
        """What each prints if it stands after the text. None if it fails."""
        text, spans = snapshot.text + "\n", []
        for command in commands:
            spans.append(Span(len(text) + 1, len(text) + 1 + len(command)))
            text += "\n" + command
        reports = await self.load(replace(snapshot, text=text)) if commands else []
        said = [
            [r.message for r in reports if r.is_in(span) and r.message.severity != "warning"]
            for span in spans
        ]
        return [m[0].text if len(m) == 1 and m[0].severity != "error" else None for m in said]

    async def about(self, snapshot: Snapshot, offset: int, method: str) -> Any:
        """The answer to a request about a place, such as `textDocument/hover`."""
        await self.load(snapshot)
        line, character = _as_lean_counts(snapshot).editor_position(offset, "utf-16")
        place = {"line": line, "character": character}
        client = await self._connected()
        return await client.request(method, textDocument={"uri": self._uri}, position=place)


def _is_header(snapshot: Snapshot, report: Diagnostic) -> bool:
    return "import" in snapshot.text and report.span.start <= snapshot.text.rfind("import")


def _report(snapshot: Snapshot, diagnostic: dict[str, Any]) -> Diagnostic:
    ends = diagnostic.get("fullRange") or diagnostic["range"]
    start, stop = (
        snapshot.editor_offset(ends[end]["line"], ends[end]["character"], "utf-16")
        for end in ("start", "end")
    )
    severity = _SEVERITIES.get(diagnostic.get("severity", 1), "information")
    message = Message(snapshot.position(start), diagnostic["message"], severity)
    return Diagnostic(Span(start, stop), message)
