import asyncio
import json
import os
import shutil
import signal
import subprocess

import psutil
import pytest

from harness import SIDELEMMA, is_running, wait_until, write
from sidelemma_lean.backend import Closed, Exploration, Failed, Goal, GoalsLeft, Limits, Policy
from sidelemma_lean.cache import cache_folder
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot

TEXT = """import Lean
elab "spin" : tactic => do repeat Lean.Core.checkSystem s!"round {← IO.monoMsNow}"
elab "die" : tactic => do IO.Process.forceExit 9
elab "chatter" : tactic => do
  for _ in [0:3000] do dbgTrace "this fills the pipe unless somebody reads it" fun _ => pure ()
elab "secret" : tactic => do throwError "key: {← IO.getEnv "ANTHROPIC_API_KEY"}"
theorem t (a b : Nat) : a + b = b + a := by
  sorry
"""


@pytest.fixture
async def attempt(pool, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    snapshot = Snapshot(tmp_path / "A.lean", TEXT)
    async with pool.lease(snapshot) as lease:
        (hole,) = await lease.backend.holes(snapshot)

        async def attempt(tactic, limits=None):
            limits = limits or Limits(30)
            return await lease.backend.attempt(Goal(hole), tactic, Policy(), limits, explain=True)

        attempt.worker = await lease.hold()
        yield attempt


async def test_outcomes(attempt):
    assert await attempt("omega") == Closed()
    assert await attempt("skip") == GoalsLeft(("a b : Nat\n⊢ a + b = b + a",))
    for tactic in ["exact nonsense", "exact t a b", "exact ?_ ]", "refine (?_ : 1 = 1)"]:
        assert isinstance(await attempt(tactic), Failed)


@pytest.mark.parametrize(
    "limits",
    [Limits(0.2, heartbeats=10**9), Limits(600, heartbeats=200)],
    ids=["wall", "heartbeats"],
)
async def test_a_limit_stops_a_candidate_and_keeps_the_process(attempt, limits):
    pid = attempt.worker.pid
    assert await attempt("spin", limits) == Failed("out of time")
    assert attempt.worker.pid == pid


@pytest.mark.parametrize("tactic", ["sleep 1000000", "die"])
async def test_a_hang_or_crash_costs_one_candidate(attempt, tactic):
    process = psutil.Process(attempt.worker.pid)
    assert isinstance(await attempt(tactic, Limits(0.5)), Failed)
    assert not is_running(process)
    assert await attempt("omega") == Closed()


async def test_noise_on_standard_error_blocks_nothing(attempt):
    assert await attempt("chatter; omega") == Closed()


async def test_lean_never_sees_a_key(attempt):
    assert await attempt("secret") == Failed("key: none")


async def test_a_cancelled_request_leaves_the_worker_usable(attempt):
    endless = attempt("spin", Limits(600, 10**9))
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(endless, 0.5)
    assert await attempt("omega") == Closed()


async def test_a_new_version_of_a_file_is_read_afresh(pool, tmp_path):
    outcomes = []
    for value in (1, 2, 1):
        text = f"def n := {value}\n\ndef a := 0\ndef b := 0\ndef c := 0\nexample : n = 1 := sorry\n"
        snapshot = Snapshot(tmp_path / "A.lean", text)
        async with pool.lease(snapshot) as lease:
            (hole,) = await lease.backend.holes(snapshot)
            outcome = await lease.backend.attempt(Goal(hole), "rfl", Policy(), Limits(30))
            outcomes.append(outcome == Closed())
    assert outcomes == [True, False, True]


async def test_files_share_a_process_until_their_imports_differ(tmp_path):
    pids = []
    async with Pool(size=1) as pool:
        for name, header in [("A", ""), ("B", ""), ("C", "import Std.Data.HashMap\n")]:
            snapshot = Snapshot(tmp_path / f"{name}.lean", header + "example : True := sorry")
            async with pool.lease(snapshot) as lease:
                await lease.backend.holes(snapshot)
                pids.append((await lease.hold()).pid)
        assert pids[0] == pids[1] != pids[2]
        assert not psutil.pid_exists(pids[0])


async def test_two_processes_can_rebuild_a_damaged_worker_at_once(pool, tmp_path):
    await pool.project(write(tmp_path / "A.lean", "example : 1 < 2 := sorry"))
    copy = tmp_path / "a cache" / "worker"
    shutil.copytree(cache_folder() / "worker", copy, ignore=shutil.ignore_patterns("premises"))
    for file in [*copy.glob("*/sidelemma-worker-*"), *copy.glob("*/build/*/Names.o")]:
        file.write_bytes(file.read_bytes()[:9])
    command = [*SIDELEMMA, "prove", "A.lean", "--format=json", "--no-cache"]
    environment = os.environ | {"SIDELEMMA_CACHE_DIR": str(tmp_path / "a cache")}
    runs = [
        subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    assert [json.loads(run.communicate()[0])["results"][0]["status"] for run in runs] == [
        "proved"
    ] * 2


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_lean_process_outlives_an_interrupted_run(tmp_path, how):
    text = """
        example : 1 < 2 := sorry
        #eval do IO.FS.writeFile "busy" ""; IO.sleep 1000000
        example : 2 < 3 := sorry
        """
    before = write(tmp_path / "A.lean", text).read_bytes()
    run = subprocess.Popen(
        [*SIDELEMMA, "prove", "A.lean", "--write"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        # A shell starts background jobs with Ctrl-C ignored, and they pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    wait_until((tmp_path / "busy").exists, 600)
    children = psutil.Process(run.pid).children(recursive=True)
    assert children
    run.send_signal(getattr(signal, how))
    assert b"Traceback" not in run.communicate()[1]
    wait_until(lambda: not any(map(is_running, children)))
    assert (tmp_path / "A.lean").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["A.lean", "busy"]


async def test_a_tactic_that_cannot_be_interrupted_is_ended_with_the_leeway(pool, tmp_path):
    snapshot = Snapshot(tmp_path / "A.lean", "opaque P : Prop\ntheorem t : P := sorry\n")
    async with pool.lease(snapshot) as lease:
        goal = Goal((await lease.backend.holes(snapshot))[0])
        hanging = Exploration("token", Policy(), ("sleep 600000",), 600, False, (), is_quick=True)
        found = await lease.backend.explore(goal, hanging, 600, 600, leeway=3)
    assert (found.stop, found.culprit) == ("crashed", "sleep 600000")
