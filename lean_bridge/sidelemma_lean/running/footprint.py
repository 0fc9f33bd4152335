"""A process's memory on macOS, as Activity Monitor shows it. Mapped files do not count.

psutil 7 finds private memory through `task_for_pid`, which needs root and can hang.
`proc_pid_rusage` answers for any process of the same user.
"""

import ctypes
from functools import cache

_RUSAGE_INFO_V0 = 0


class _Usage(ctypes.Structure):
    """`rusage_info_v0` of <sys/resource.h>."""

    _fields_ = (
        ("uuid", ctypes.c_uint8 * 16),
        ("earlier_counters", ctypes.c_uint64 * 7),
        ("phys_footprint", ctypes.c_uint64),
        ("start_and_exit_times", ctypes.c_uint64 * 2),
    )


@cache
def _libproc() -> ctypes.CDLL:
    return ctypes.CDLL("/usr/lib/libproc.dylib")


def footprint(pid: int) -> int:
    """Bytes; 0 if the process has gone."""
    usage = _Usage()
    if _libproc().proc_pid_rusage(pid, _RUSAGE_INFO_V0, ctypes.byref(usage)) != 0:
        return 0
    return int(usage.phys_footprint)
