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
from sidelemma.lsp.findings import NO_GOAL, Attempt, Findings
from sidelemma.lsp.scan import declared_name, is_whole_definition, lead_up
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
        self.is_latex = snapshot.path.suffix.lower() == ".tex"
        """It may also be a blueprint."""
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

    @property
    def age(self) -> float:
        """Seconds since the last change."""
        return time.monotonic() - self._changed_at

    async def at_rest(self, seconds: float) -> Revision:
        """The current revision, once it is that old."""
        while (remaining := seconds - self.age) > 0:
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

    def goals_among(self, holes: Sequence[Span]) -> list[Span]:
        """Those that stand for proofs. Until Lean has said which do, the text is a guide."""
        known, text = self.findings.roles(), self.current.snapshot.text
        return [
            hole
            for hole in holes
            if (
                known[hole] not in NO_GOAL if hole in known else not is_whole_definition(text, hole)
            )
        ]

    def goals_near(self, selection: Span) -> list[Span]:
        return self.goals_among(self.current.holes_near(selection))

    def attempt_near(self, selection: Span) -> Attempt | None:
        return next(map(self.findings.attempt_at, self.current.holes_near(selection)), None)

    def proof_waiting(self, selection: Span) -> Attempt | None:
        attempt = self.attempt_near(selection)
        return attempt if attempt and attempt.proof else None

    def name_at(self, offset: int) -> str:
        """What a message calls the declaration there. Empty if there is none."""
        snapshot, here = self.current.snapshot, Span(offset, offset)
        line = snapshot.line(snapshot.position(offset).line)
        start = lead_up(snapshot.text, Span(min(line.start + 1, line.stop), line.stop)).start
        name = declared_name(snapshot.text, start)
        if name == "example":
            return f"example on line {snapshot.position(start).line}"
        around = (c for c in self.findings.checked if c.extent.now and c.extent.now.touches(here))
        full_names = (c.declaration.name for c in around)
        return next((full for full in full_names if name and full.endswith(f".{name}")), name)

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
