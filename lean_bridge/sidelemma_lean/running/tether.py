"""Running a program so that it does not outlive us, even if we are killed outright.

Lake does not notice that its parent has gone. So this file runs as a script between the two.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence

_POLL_SECONDS = 0.05


def tethered(command: Sequence[str]) -> list[str]:
    return [sys.executable, "-P", __file__, str(os.getpid()), *command]


def _supervise(parent: int, command: Sequence[str]) -> int:
    import psutil

    child = subprocess.Popen(command)
    with contextlib.suppress(psutil.NoSuchProcess):
        owner = psutil.Process(parent)
        while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return child.wait(_POLL_SECONDS)
    with contextlib.suppress(psutil.NoSuchProcess):
        top = psutil.Process(child.pid)
        top.suspend()  # Or it could start another while we list them.
        for member in [*top.children(recursive=True), top]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
    return 1


if __name__ == "__main__":
    sys.exit(_supervise(int(sys.argv[1]), sys.argv[2:]))
