"""Whether other programs leave a process a second core."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_LOOK_SECONDS = 0.12
_ENOUGH_CORES = 1.5


def _seconds_left_to(process: "psutil.Process") -> float:
    """What it has used so far, and how long the cores that it may use have been idle."""
    import psutil

    cores = psutil.cpu_times(percpu=True)
    # macOS ties no process to a core.
    allowed = process.cpu_affinity() if hasattr(process, "cpu_affinity") else range(len(cores))
    own = process.cpu_times()
    return own.user + own.system + sum(one.idle for n, one in enumerate(cores) if n in allowed)


async def spare_core(pid: int) -> AsyncIterator[bool]:
    """Whether there is one, several times a second, until the process ends."""
    await asyncio.sleep(_LOOK_SECONDS / 2)  # An easy goal is proved before psutil is imported.
    import psutil

    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        while True:
            start, before = time.monotonic(), _seconds_left_to(process)
            await asyncio.sleep(_LOOK_SECONDS)
            yield _seconds_left_to(process) - before >= _ENOUGH_CORES * (time.monotonic() - start)
