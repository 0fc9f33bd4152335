"""Jobs share the pool's processes."""

import asyncio
import subprocess

from harness import SIDELEMMA, write
from scripted import Say
from sidelemma import api
from sidelemma.api import events
from sidelemma.cli import terminal
from sidelemma.jobs.prove import ahead

HOLES = """\
def double : Nat → Nat | 0 => 0 | n + 1 => double n + 2
theorem a (n : Nat) : double n = 2 * n := sorry
theorem b (n : Nat) : n < 3 := sorry
def c : Nat := sorry
theorem d (n : Nat) : double n = n + n := sorry
"""


async def test_two_jobs_give_results_in_order_that_build_on_each_other(tmp_path, monkeypatch):
    monkeypatch.setattr(ahead, "_PATIENCE_SECONDS", 0)
    text, settings = api.Snapshot(tmp_path / "A.lean", HOLES), api.Settings(jobs=2, time=60)
    async with api.Pool(2) as pool:
        results = [result async for result in api.prove(pool, text, settings)]
    assert [result.status for result in results] == ["proved", "refuted", "skipped", "proved"]
    first, last = results[0].applied, results[3].applied
    assert last.fill.hole.snapshot == first.result and last.result.text.count("sorry") == 2


async def test_later_items_start_only_beside_a_slow_one(monkeypatch):
    monkeypatch.setattr(ahead, "_PATIENCE_SECONDS", 0.2)
    seen, last_is_done = [], asyncio.Event()

    async def work(item):
        seen.append(item)
        if item == "slow":
            await last_is_done.wait()
        elif item == "last":
            last_is_done.set()
        return True

    async with ahead.Ahead(["quick", "slow", "next", "last"], work, jobs=2) as items:
        await items.finish("quick")
        assert seen == ["quick"]
        await items.finish("slow")
        assert seen == ["quick", "slow", "next", "last"]


async def test_no_process_is_held_while_a_model_thinks(pool, model, tmp_path):
    async def statuses(settings, models=None):
        snapshot = api.Snapshot(tmp_path / "A.lean", "example : 1 = 1 := sorry")
        return [r.status async for r in api.prove(pool, snapshot, settings, models=models)]

    model.says(Say("Thinking", ending="never"))
    async with api.Models(asking := api.Settings(rules=("direct",), cache=False)) as models:
        waiting = asyncio.create_task(statuses(asking, models))
        assert await asyncio.to_thread(model.is_streaming.wait, 60)
        assert await statuses(api.Settings(cache=False)) == ["proved"]
        assert not waiting.done()
        waiting.cancel()
        await asyncio.wait([waiting])


def test_a_piped_run_prints_each_result_as_it_comes(tmp_path):
    slow = "opaque f : Nat → Nat\nexample (n : Nat) : f n = 0 := sorry\n"
    write(tmp_path / "A.lean", f"example : 1 = 1 := sorry\n{slow}")
    command = [*SIDELEMMA, "prove", "A.lean", "--time=600", "--no-cache"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdout.readline() == "A.lean:1:20: proved example\n"
        assert run.poll() is None
        run.terminate()


def test_off_a_terminal_a_long_run_says_where_it_is(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(terminal, "_QUIET_SECONDS", -1)
    with terminal.Display() as display:
        display.listen(events.HoleStarted(tmp_path / "A.lean", "t", 7, 2, 5))
    assert capsys.readouterr().err == f"[2/5] {tmp_path / 'A.lean'}:7 t\n"
