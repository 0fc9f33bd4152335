"""Commands on a server's Lean processes."""

import asyncio
import os
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import psutil
import pytest

from harness import SIDELEMMA, is_running, lake, lake_project, sidelemma, wait_until, write
from mcp_harness import connected
from model_harness import EASY
from sidelemma import api
from sidelemma.api import Snapshot, Span
from sidelemma_lean.errors import StaleImports
from sidelemma_lean.sharing.address import address_for, addresses_above
from sidelemma_lean.sharing.borrowing import BorrowingPool
from sidelemma_lean.sharing.lending import LendingPool, is_served

MEGABYTES = api.Settings.memory_limit
PROCESS_ID = "#eval IO.Process.getPID\n"


@asynccontextmanager
async def lending(root):
    async with (
        LendingPool(2, 0, lambda: (600, 300, MEGABYTES), lambda _: None) as pool,
        pool.lent_in(root) as listening,
    ):
        await pool.project(root / "Any.lean")
        await listening.wait()
        yield pool


def borrowing(notices=None, **given):
    notify = [].append if notices is None else notices.append
    return BorrowingPool(notify=notify, **{"megabytes": MEGABYTES} | given)


async def process_behind(lease, path):
    (message,) = await lease.backend.messages(Snapshot(path, PROCESS_ID), Span(0, 1))
    return int(message.text)


async def process_of(pool, path):
    async with pool, pool.lease(Snapshot(path, PROCESS_ID)) as lease:
        return await process_behind(lease, path)


def test_four_commands_share_a_server_that_leaves_nothing_behind(tmp_path):
    folders = [write(tmp_path / str(n) / "A.lean", EASY).parent for n in range(4)]

    def prove(folder):
        return sidelemma("prove", "A.lean", "--write", "--no-cache", "--format=json", cwd=folder)

    server = subprocess.Popen([*SIDELEMMA, "serve"], cwd=tmp_path, stderr=subprocess.PIPE)
    try:
        assert any(b"now share" in line for line in server.stderr)
        assert stat.S_IMODE(address_for(tmp_path).parent.stat().st_mode) == 0o700
        assert "already" in sidelemma("serve", cwd=tmp_path).stderr
        with ThreadPoolExecutor(4) as threads:
            runs = list(threads.map(prove, folders))
        assert [(r.results[0]["file"], r.statuses) for r in runs] == [("A.lean", ["proved"])] * 4
        assert not any("sorry" in (folder / "A.lean").read_text() for folder in folders)
        workers = psutil.Process(server.pid).children()
        assert workers
    finally:
        server.terminate()
        server.communicate()
    wait_until(lambda: not any(map(is_running, workers)))
    assert addresses_above(tmp_path) == []


async def test_a_command_uses_the_process_of_the_mcp_server(tmp_path):
    file = write(tmp_path / "A.lean", "")
    async with connected(tmp_path) as (_, use):
        said = await use("run_code", file="A.lean", code=PROCESS_ID)
        assert await is_served(tmp_path)
        assert said.endswith(f" {await process_of(borrowing(), file)}")


async def test_a_command_uses_a_process_of_watch(tmp_path):
    file = write(tmp_path / "A.lean", EASY)
    watch = subprocess.Popen([*SIDELEMMA, "watch"], cwd=tmp_path, stdout=subprocess.PIPE)
    try:
        assert b"sorry" in watch.stdout.readline()
        assert psutil.Process(await process_of(borrowing(), file)).ppid() == watch.pid
    finally:
        watch.terminate()
        watch.communicate()


async def test_a_changed_import_or_option_is_noticed(tmp_path, monkeypatch):
    use = "import Demo.Base\ntheorem t : five = 5 := sorry\nexample : n + 0 = n := sorry\n"
    lake_project(tmp_path, {"Base": "def five := 5\n", "Use": use})
    lake(tmp_path, "build")
    monkeypatch.chdir(tmp_path / "Demo")

    async def statuses():
        async with borrowing() as pool:
            search = api.prove(pool, Snapshot.read(Path("Use.lean")), api.Settings(time=60))
            found = [result.status async for result in search]
            assert pool._servers and not pool._idle
        return found

    async with lending(tmp_path):
        assert await statuses() == ["proved", "proved"]
        write(Path("Base.lean"), "def five := 6\n")
        with pytest.raises(StaleImports, match=r"the imports of Use\.lean are not built"):
            await statuses()
        lake_project(tmp_path, {}, "[leanOptions]\nautoImplicit = false")
        lake(tmp_path, "build", "Demo.Base")
        first, second = await statuses()
        assert first == "refuted" and second != "proved"


async def test_a_command_that_would_differ_runs_alone_and_says_why(tmp_path):
    file, notices = tmp_path / "A.lean", []
    async with lending(tmp_path):
        shared = await process_of(borrowing(notices), file)
        assert (await process_of(borrowing(notices), file), notices) == (shared, [])
        assert await process_of(borrowing(notices, megabytes=3000), file) != shared
        async with borrowing(notices, size=3) as pool:
            await pool.project(file)
        write(file, EASY)
        variables = os.environ | {"LEAN_NUM_THREADS": "1"}
        run = await asyncio.to_thread(sidelemma, "prove", file, cwd=tmp_path, env=variables)
    assert "`memory_limit` is not the same" in notices[0] and "only 2 Lean" in notices[1]
    assert run.code == 0 and "LEAN_NUM_THREADS is not the same" in run.stderr


async def test_a_request_can_be_cancelled_and_outlives_the_server(tmp_path):
    file = tmp_path / "A.lean"
    endless = Snapshot(file, "#eval IO.sleep 3600000\n")
    async with AsyncExitStack() as server, borrowing() as pool:
        lender = await server.enter_async_context(lending(tmp_path))
        async with pool.lease(endless) as lease:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(lease.backend.messages(endless, Span(0, 1)), 0.5)
            shared = await process_behind(lease, file)
            assert [worker.pid for worker in lender._busy] == [shared]
            await server.aclose()
            assert await process_behind(lease, file) != shared


async def test_the_next_server_takes_over(tmp_path):
    async with AsyncExitStack() as first, AsyncExitStack() as second:
        await first.enter_async_context(lending(tmp_path))
        waiting = LendingPool(1, 0, lambda: (600, 300, MEGABYTES), lambda _: None)
        listening = await second.enter_async_context(waiting.lent_in(tmp_path))
        assert not listening.is_set()
        await first.aclose()
        await asyncio.wait_for(listening.wait(), 60)
        assert await is_served(tmp_path)


def test_a_socket_that_others_could_have_made_is_not_used(tmp_path_factory, monkeypatch):
    root = tmp_path_factory.mktemp("c")
    monkeypatch.setenv("SIDELEMMA_CACHE_DIR", str(root))
    monkeypatch.setattr("sidelemma_lean.sharing.address._LONGEST_PATH", 1000)
    (address := address_for(root)).touch()
    assert addresses_above(root / "Sub") == [address]
    address.parent.chmod(0o777)
    assert addresses_above(root) == []
    with pytest.raises(api.SidelemmaError, match="not yours alone"):
        address_for(root)
