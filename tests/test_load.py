"""Whether the machine has a core to spare for a search."""

import subprocess
import sys

import psutil
import pytest

from sidelemma_lean.running.load import spare_core


@pytest.fixture
def sleeper():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        yield child
        child.kill()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS ties no process to a core")
async def test_a_process_that_is_tied_to_one_core_has_none_to_spare(sleeper):
    process = psutil.Process(sleeper.pid)
    process.cpu_affinity(process.cpu_affinity()[:1])
    assert await anext(spare_core(sleeper.pid)) is False


async def test_the_answers_end_with_the_process(sleeper):
    sleeper.kill()
    sleeper.wait()
    assert [answer async for answer in spare_core(sleeper.pid)] == []
