"""The worker's side of `check`: saving a file's constants, and judging those of many files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sidelemma_lean.source.text import Snapshot
from sidelemma_lean.worker import wire
from sidelemma_lean.worker.host import Host


class Surveyor(Host):
    """Each process serves one request: the one that judges has run none of the project's code."""

    async def store(self, snapshot: Snapshot, target: Path, is_built: bool) -> wire.Json:
        """The file's errors, and its uses of `#guard_msgs`."""
        try:
            return dict(await self._load(snapshot, "store", path=str(target), isBuilt=is_built))
        finally:
            await self.stop()

    async def survey(
        self,
        sources: Sequence[wire.Json],
        wanted: Sequence[int],
        libraries: Sequence[str],
        setup: Mapping[str, Any],
    ) -> wire.Json:
        what = {"sources": sources, "wanted": wanted, "libraries": libraries, "setup": setup}
        try:
            connection = await self._connected()
            return dict(await connection.request({"op": "survey", **what}, self.load_seconds))
        finally:
            await self.stop()
