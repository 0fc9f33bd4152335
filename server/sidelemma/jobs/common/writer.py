"""The one way in which a command or an MCP tool changes a source file."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, Self

from sidelemma_lean.certify import Change
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.guard.guard import Guard, Refused
from sidelemma_lean.lake.paths import real
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot


class Disk(Protocol):
    def require_writable(self, path: Path) -> None: ...

    def replace_file(self, old: Snapshot, new: Snapshot) -> None: ...


class Writer:
    """Writes each change as soon as the guard has passed it. Close it with `with`.

    With no disk, it only keeps the texts. The guard then looks at the importers only
    where they are `for_patch`, since others will apply that unseen.
    """

    def __init__(
        self,
        pool: Pool,
        disk: Disk | None,
        notify: Callable[[str], None] = lambda _: None,
        for_patch: bool = False,
    ) -> None:
        self._disk, self.writes = disk, disk is not None
        self.counts: Counter[Path] = Counter()
        """How often each real path has been written."""
        self._guard = Guard(pool, notify, minds_importers=self.writes or for_patch)
        self._given: dict[Path, Snapshot] = {}
        self._current: dict[Path, Snapshot] = {}
        self._deferred: dict[Path, list[Change]] = {}
        self._turn = asyncio.Lock()
        """Two changes that are harmless apart may not be so together."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._guard.close()

    def open(self, given: Snapshot) -> None:
        """Before a job on the file, so that none is spent on one that cannot be written."""
        if self._disk:
            self._disk.require_writable(given.path)
        self._given.setdefault(real(given.path), given)
        self._current[real(given.path)] = given

    def rely_on(self, path: Path, setup: Setup) -> None:
        """The file's imports will not change any more."""
        self._guard.rely_on(path, setup)

    def current(self, path: Path) -> Snapshot:
        return self._current[real(path)]

    def changes(self, paths: Sequence[Path]) -> list[tuple[Snapshot, Snapshot]]:
        """Those of these files that have changed, as they were given and as they are now."""
        opened = [file for file in map(real, paths) if file in self._given]
        pairs = [(self._given[file], self._current[file]) for file in opened]
        return [(given, current) for given, current in pairs if given != current]

    @property
    def _unsaved(self) -> dict[Path, Snapshot]:
        return {} if self.writes else self._current

    def _store(self, snapshot: Snapshot) -> None:
        file = real(snapshot.path)
        if self._disk and snapshot != self._current[file]:
            self._disk.replace_file(self._current[file], snapshot)
            self.counts[file] += 1
        self._current[file] = snapshot

    async def apply(self, change: Change) -> None:
        """Raises `Refused`, and then the file is as it was."""
        async with self._turn:
            await self._guard.check([change], self._unsaved)
            self._store(change.result)

    async def apply_prose(self, snapshot: Snapshot) -> None:
        """For a file that Lean does not read, so that the guard has nothing to say."""
        async with self._turn:
            self._store(snapshot)

    async def apply_or_defer(self, change: Change) -> None:
        """A change that the guard has to compile for waits for `settle`, with those after it."""
        file = real(change.snapshot.path)
        if file in self._deferred or await self._guard.may_reach_others(change, self._unsaved):
            self._deferred.setdefault(file, []).append(change)
        else:
            async with self._turn:
                self._store(change.result)

    def deferred(self, path: Path) -> Sequence[Change]:
        return self._deferred.get(real(path), ())

    async def _is_harmless(self, changes: Sequence[Change]) -> bool:
        try:
            await self._guard.check(changes, self._unsaved)
        except Refused:
            return False
        return True

    async def settle(self, paths: Sequence[Path]) -> dict[Path, SidelemmaError | None]:
        """Applies the deferred changes of these files, after one check of them all if it passes.

        Gives the files whose changes were dropped: with the failure, if writing failed.
        """
        dropped: dict[Path, SidelemmaError | None] = {}
        async with self._turn:
            together = [change for path in paths for change in self.deferred(path)]
            is_fine = await self._is_harmless(together)
            for path in paths:
                if is_fine or (len(paths) > 1 and await self._is_harmless(self.deferred(path))):
                    try:
                        self._store(self.deferred(path)[-1].result)
                    except SidelemmaError as error:
                        dropped[path] = error
                else:
                    dropped[path] = None
                del self._deferred[real(path)]
        return dropped
