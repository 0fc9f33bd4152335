"""Measuring memory on macOS, against an imitation of its system call."""

import ctypes
import os
import struct
import subprocess
from types import SimpleNamespace

import psutil

from sidelemma_lean.running import footprint, memory


def test_macos_needs_no_privilege_and_counts_children(monkeypatch):
    def proc_pid_rusage(pid, flavor, buffer):
        if pid not in sizes or flavor != 0:
            return -1
        record = struct.pack("16s10Q", b"", 1, 2, 3, 4, 5, 6, 7, sizes[pid], 9, 10)
        assert ctypes.sizeof(buffer._obj) == len(record)
        ctypes.memmove(buffer, record, len(record))
        return 0

    def denied(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(memory, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(psutil.Process, "memory_full_info", denied)
    library = SimpleNamespace(proc_pid_rusage=proc_pid_rusage)
    monkeypatch.setattr(footprint, "_libproc", lambda: library)
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE),  # This one has gone when it is asked for.
    ):
        sizes = {os.getpid(): 5 * 2**30, child.pid: 300}
        assert memory.private_bytes(os.getpid()) == 5 * 2**30 + 300
