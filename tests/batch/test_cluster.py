"""A real Dask scheduler and two worker processes, on loopback."""

import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from batch_harness import LIST, NEEDS_SEARCH, prove, statuses
from harness import is_running, lake_project, wait_until, write
from sidelemma import api
from sidelemma.core.graph import ProofText
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.prove.buffer import InMemory
from sidelemma.jobs.prove.filling import Effort, Filling
from sidelemma_lean.backend import Counterexample


def node(stack, *arguments):
    command = [sys.executable, Path(__file__).with_name("dask_node.py"), *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    process = stack.enter_context(subprocess.Popen(command, **pipes))
    stack.callback(process.kill)
    return process


@pytest.mark.slow
def test_the_cluster_proves_what_one_machine_does_though_a_worker_dies(tmp_path):
    files = {f"M{n}": f"import Demo.Base\ntheorem t{n} {NEEDS_SEARCH}" for n in range(4)}
    project = lake_project(tmp_path, files | {"Base": LIST})
    local = prove(project, ".", "--no-cache", "--jobs=2")
    assert statuses(local) == {f"t{n}": "proved" for n in range(4)}
    with ExitStack() as stack:
        address = node(stack).stdout.readline().strip()
        doomed, survivor = workers = [node(stack, address) for _ in range(2)]
        assert all(worker.stdout.readline().startswith("tcp://127.0.0.1") for worker in workers)
        orphans = []

        def kill_at_work():
            doomed.stdout.readline()
            worker = psutil.Process(doomed.pid)
            orphans.extend(wait_until(lambda: [c for c in worker.children() if _is_lean_worker(c)]))
            doomed.kill()

        threading.Thread(target=kill_at_work, daemon=True).start()
        remote = prove(project, ".", "--no-cache", "--write", f"--scheduler={address}")
        assert (statuses(remote), "searched here" in remote.stderr) == (statuses(local), False)
        assert doomed.poll() == -9 and not any(map(is_running, orphans))
        survivor.kill()
        assert survivor.stdout.read().count("executing") == 4
    assert not any("sorry" in file.read_text() for file in (project / "Demo").iterdir())


def _is_lean_worker(process):
    try:
        return process.name().startswith("sidelemma-work")
    except psutil.Error:
        return False


async def test_what_comes_back_is_not_believed(pool, tmp_path):
    text = "theorem no : 2 < 1 := sorry\ntheorem yes : 1 < 2 := sorry\n"
    snapshot = api.Snapshot(tmp_path / "A.lean", text)
    filling = Filling(InMemory(snapshot))
    no, yes = filling.choose(snapshot.possible_holes)
    no.from_elsewhere = ProofText("exact sorryAx _ false")
    yes.from_elsewhere = Counterexample("statement", (), "decide")
    slots = filling.advance(Context(pool, api.Settings(cache=False)), Effort.SEARCH)
    assert [slot.result.status async for slot in slots] == ["refuted", "proved"]


def test_no_scheduler(tmp_path):
    write(tmp_path / "A.lean", "example : True := sorry")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        run = prove(tmp_path, ".", f"--scheduler=nonsense://127.0.0.1:{ours.getsockname()[1]}")
    assert (run.code, "no Dask scheduler answers" in run.stderr) == (2, True)
