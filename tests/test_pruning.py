"""Old workers leave the cache, and those in use stay."""

import os
import shutil
import subprocess
import time

import filelock

from harness import write
from sidelemma_lean.lake.toolchain import toolchain_for
from sidelemma_lean.worker.build import ensure_worker, worker_path
from sidelemma_lean.worker.pruning import prune


def aged(path, days):
    then = time.time() - days * 86_400
    os.utime(path, (then, then))
    return path


def worker(folder, name, days):
    program = folder / f"sidelemma-worker-{name}"
    write(folder / "premises" / program.name / "library" / "a.index", "")
    aged(write(folder / "build" / "A.o", "").parent, days)
    for suffix in ("", ".sum", ".missing"):
        aged(write(program.with_suffix(suffix), ""), days)
    return program


def left(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return sorted(path.relative_to(folder).as_posix() for path in found)


def test_a_month_without_use(tmp_path):
    current, recent = worker(tmp_path / "new", "a", 0), worker(tmp_path / "other", "b", 29)
    read = worker(tmp_path / "read", "c", 90)
    os.utime(read, (time.time(), read.stat().st_mtime))  # A version that notes no use reads it.
    kept = left(tmp_path)
    (
        worker(current.parent, "d", 31),
        worker(recent.parent, "e", 31),
        worker(tmp_path / "old", "f", 31),
    )
    prune(current)
    assert left(tmp_path) == kept


def test_one_that_runs_or_is_being_compiled_stays(tmp_path):
    running, _ = worker(tmp_path / "running", "a", 90), worker(tmp_path / "compiling", "b", 90)
    shutil.copy(shutil.which("cat"), running)
    kept = left(tmp_path)
    with (
        subprocess.Popen(["cat"], executable=running, stdin=subprocess.PIPE),
        filelock.FileLock(tmp_path / "compiling" / "lock"),
    ):
        aged(running, 90)
        prune(tmp_path / "new" / "sidelemma-worker-c")
        assert left(tmp_path) == kept
    aged(running, 90)
    prune(tmp_path / "new" / "sidelemma-worker-c")
    assert left(tmp_path) == []


async def test_finding_a_worker_is_a_use_and_prunes_the_rest(tmp_path, monkeypatch):
    toolchain = await toolchain_for(tmp_path)
    built = (await ensure_worker(toolchain, print)).path
    monkeypatch.setenv("SIDELEMMA_CACHE_DIR", str(tmp_path))
    own = worker_path(toolchain)
    old = worker(own.parent, "0", 90)
    for file in built.parent.glob(f"{built.stem}*"):
        aged(shutil.copy(file, own.parent), 90)
    assert (await ensure_worker(toolchain, print)).path == own
    assert (own.stat().st_mtime > time.time() - 86_400, old.exists()) == (True, False)
