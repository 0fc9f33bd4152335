"""An open buffer: its recent versions, and what is known about it."""

import asyncio
import contextlib
import time
import uuid
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sidelemma.api import Edit, Snapshot, Span
from sidelemma.jobs.common.revision import Anchor, Revision
from sidelemma.lsp.findings import Attempt, Findings
from sidelemma_lean.source.commands import command_at

_REVISIONS_KEPT = 32
_PROSE = (".md", ".markdown", ".txt", ".tex")


class Document:
    def __init__(self, uri: str, snapshot: Snapshot, version: int, language: str = "") -> None:
        self.uri = uri
        self.is_open = True
        self.opening = uuid.uuid4().hex
        """Tells it from the same file in an earlier tab, whose versions had the same numbers."""
        self.is_prose = language == "markdown" or snapshot.path.suffix.lower() in _PROSE
        """It is not Lean, so only its reasoning can be checked."""
        self.current = Revision(snapshot, version)
        self.path = snapshot.path
        self.findings = Findings()
        self.writing = asyncio.Lock()
        """Held from sending an edit until the editor reports it back."""
        self._claimed: set[Anchor] = set()
        self._recent = deque([self.current], _REVISIONS_KEPT)
        self._changed = asyncio.Event()
        self._changed_at = time.monotonic()

    def edit(self, edit: Edit, version: int) -> None:
        self._become(self.current.edited(edit, version))

    def surroundings_changed(self) -> None:
        self._become(replace(self.current, era=self.current.era + 1))

    def _become(self, revision: Revision) -> None:
        if revision.version == self.current.version:
            self._recent.pop()
        self._recent.append(revision)
        self.current = revision
        self._changed_at = time.monotonic()
        self._changed.set()
        self._changed = asyncio.Event()

    def at_version(self, version: int | None) -> Revision | None:
        """None asks for the current one."""
        return next((r for r in reversed(self._recent) if version in (None, r.version)), None)

    async def moves_on(self, revision: Revision, seconds: float) -> bool:
        """Whether the editor reports a later version within that time."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.current.version == revision.version:
                    await self._changed.wait()
        return self.current.version != revision.version

    async def at_rest(self, seconds: float) -> Revision:
        """The current revision, once it is that old."""
        while (remaining := self._changed_at + seconds - time.monotonic()) > 0:
            await asyncio.sleep(remaining)
        return self.current

    def holes_meant_by(self, selection: Span) -> list[Span]:
        """For a key binding, which may be pressed anywhere in a declaration."""
        revision = self.current
        if (near := revision.holes_near(selection)) or not revision.holes:
            return near
        snapshot = revision.snapshot
        line = snapshot.line(snapshot.position(selection.start).line)
        around = command_at(snapshot.text, line.start).span
        return revision.holes_touching(around) if around.touches(line) else []

    def proof_waiting(self, selection: Span) -> Attempt | None:
        attempts = map(self.findings.attempt_at, self.current.holes_near(selection)[:1])
        return next((attempt for attempt in attempts if attempt and attempt.proof), None)

    def unclaimed(self, holes: Sequence[Span]) -> list[Span]:
        taken = {anchor.now for anchor in self._claimed}
        return [hole for hole in holes if hole not in taken]

    @contextlib.contextmanager
    def claiming(self, holes: Sequence[Span]) -> Iterator[list[Span]]:
        """Gives those of the holes that no other job has, and keeps them for this one."""
        free = self.unclaimed(holes)
        self._claimed |= (anchors := {*map(self.current.anchor, free)})
        try:
            yield free
        finally:
            self._claimed -= anchors
