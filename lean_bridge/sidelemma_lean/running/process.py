"""Starting and ending Lean's programs."""

import asyncio
import contextlib
import os
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean.errors import LeanStopped, SidelemmaError
from sidelemma_lean.personal import passed_variables
from sidelemma_lean.running.tasks import task_group
from sidelemma_lean.running.variables import may_pass

CORES = min(os.cpu_count() or 1, 4)
"""How many jobs a server runs at once, unless it is told."""
_LONGEST_LINE = 2**28
_NICENESS = 5


def clean_environment() -> dict[str, str]:
    """Only what Lean's tools need and what the user adds, since a Lean file can run any code."""
    added = passed_variables()
    return {name: value for name, value in os.environ.items() if may_pass(name, added)}


async def start(
    command: Sequence[str | Path], cwd: Path, environment: Mapping[str, str]
) -> asyncio.subprocess.Process:
    pipe = asyncio.subprocess.PIPE
    try:
        # In a session of its own, Ctrl-C reaches only us, and we end the process in good order.
        return await asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env=environment,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            limit=_LONGEST_LINE,
            start_new_session=True,
        )
    except OSError as error:
        raise SidelemmaError(
            f"cannot start {command[0]}: {error.strerror}. `sidelemma doctor` checks the set-up."
        ) from error


def lower_priority(pid: int) -> None:
    """For a process that `start` made. It cannot be undone without privileges."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            import psutil

            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:  # By group, since on Linux a process id names only one of its threads.
            os.setpriority(os.PRIO_PGRP, pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)


async def is_busy(pid: int) -> bool:
    """Whether what the process has started keeps working for a moment."""
    import psutil

    def spent() -> float:
        children = psutil.Process(pid).children(recursive=True)
        return sum(child.cpu_times().user for child in children)

    try:
        await asyncio.sleep(0.2)
        before = spent()
        await asyncio.sleep(0.3)
        return spent() - before > 0.05
    except psutil.Error:
        return False


async def _limit_each_file(pid: int, seconds: float) -> None:
    """Raises once a `lean` that the process has started has been at its file for too long."""
    import psutil

    began: dict[psutil.Process, float] = {}
    while True:
        await asyncio.sleep(min(1.0, seconds / 4))
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(pid).children(recursive=True):
                age = time.monotonic() - began.setdefault(child, time.monotonic())
                if age > seconds and Path(child.name()).stem == "lean":
                    file = next((word for word in child.cmdline() if word.endswith(".lean")), "")
                    raise LeanStopped(
                        f"Lake has been building {file} for over {seconds:g} s. Check that Lean "
                        "gets through it; if it is only slow, raise the setting `load_time`."
                    )


async def kill_tree(process: asyncio.subprocess.Process) -> None:
    import psutil

    if process.returncode is None:
        # asyncio's own `kill` can reap the process before its watcher does, which then complains.
        with contextlib.suppress(psutil.NoSuchProcess):
            root = psutil.Process(process.pid)
            for member in [root, *root.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
    if process.stdin:
        process.stdin.close()
    # An orphan may hold the pipes open, and asyncio waits for those too.
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(process.wait(), 2)


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: str
    stderr: str

    @property
    def last_words(self) -> str:
        return "\n".join((self.stdout + self.stderr).strip().splitlines()[-12:])


async def run(
    command: Sequence[str | Path],
    cwd: Path,
    environment: Mapping[str, str],
    stdin: str = "",
    seconds: float | None = None,
    seconds_a_file: float | None = None,
) -> Finished:
    """Run a program to its end. If we are cancelled, it is killed with all that it started."""
    process = await start(command, cwd, environment)
    try:
        async with task_group() as group:
            if seconds_a_file:
                watch = group.create_task(_limit_each_file(process.pid, seconds_a_file))
            stdout, stderr = await asyncio.wait_for(process.communicate(stdin.encode()), seconds)
            if seconds_a_file:
                watch.cancel()
    except TimeoutError:
        raise LeanStopped(f"{command[0]} gave no answer in {seconds:g} s") from None
    finally:
        if process.returncode is None:
            await kill_tree(process)
    return Finished(
        await process.wait(), stdout.decode(errors="replace"), stderr.decode(errors="replace")
    )
