"""How much memory a Lean process costs the machine."""

import asyncio
import contextlib
import math
import sys
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sidelemma_lean.errors import LeanStopped

if TYPE_CHECKING:
    import psutil

_CONTROL_GROUP = Path("/sys/fs/cgroup")
_POLL_SECONDS = 0.25


class OverMemoryLimit(LeanStopped):
    def __init__(self, megabytes: float) -> None:
        super().__init__(
            f"Lean needed more than the {megabytes:g} MB that `memory_limit` allows. "
            "Raise that setting if the machine has the memory."
        )


def _own_bytes(process: "psutil.Process") -> int:
    if sys.platform == "darwin":
        from sidelemma_lean.running.footprint import footprint

        return footprint(process.pid)
    usage = process.memory_info()
    if (shared := getattr(usage, "shared", None)) is not None:  # Linux, where this is cheap
        return int(usage.rss - shared)
    return int(process.memory_full_info().uss)


def private_bytes(pid: int) -> int:
    """Resident memory, less the mapped .olean files, which Lean's own server shares with us."""
    import psutil

    total = 0
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):  # One that has ended must not hide the rest.
                total += _own_bytes(process)
    return total


def available_bytes() -> int:
    """What new processes can have. In a container, as in CI, that is less than the machine's."""
    import psutil

    available = int(psutil.virtual_memory().available)
    with contextlib.suppress(OSError, ValueError, KeyError):
        limit = int((_CONTROL_GROUP / "memory.max").read_text())
        usage = dict(map(str.split, (_CONTROL_GROUP / "memory.stat").read_text().splitlines()))
        return min(available, limit - int(usage["anon"]))
    return available


class JobSlots:
    """Lets up to `jobs` run at once, as far as memory allows. One may always run."""

    def __init__(self, jobs: int, megabytes: int, notify: Callable[[str], None]) -> None:
        self._slots = asyncio.Semaphore(jobs)
        self._need = self._least = megabytes * 2**20
        self._notify = notify
        self._door = asyncio.Lock()
        self._running = 0
        self._has_told = False
        self._measured_at, self._room = -math.inf, 0
        self.most_bytes = math.inf
        """For all jobs together."""

    def _fits_another(self) -> bool:
        """A job is expected to grow as large as the largest so far. An editor, which runs for days,
        looks only at those that it has now.
        """
        import psutil

        if time.monotonic() - self._measured_at >= _POLL_SECONDS:  # It takes milliseconds.
            sizes = [private_bytes(child.pid) for child in psutil.Process().children()]
            remembered = self._need if self.most_bytes == math.inf else 0
            self._need = max([self._least, *sizes, remembered])
            self._measured_at, self._room = time.monotonic(), available_bytes() + sum(sizes)
        return (self._running + 1) * self._need <= min(self._room, self.most_bytes)

    @contextlib.asynccontextmanager
    async def entered(self) -> AsyncIterator[None]:
        async with self._slots:
            async with self._door:
                while self._running and not self._fits_another():
                    if not self._has_told:
                        self._notify(
                            f"Memory allows only {self._running} at a time, "
                            f"at {self._need >> 20} MB a job (`job_memory`)"
                        )
                    self._has_told = True
                    await asyncio.sleep(_POLL_SECONDS)
                self._running += 1
            try:
                yield
            finally:
                self._running -= 1
