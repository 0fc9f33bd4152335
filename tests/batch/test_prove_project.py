"""`prove` over many files: order, budgets, resuming, and keeping the project building."""

import random
import subprocess
import time

import psutil
import pytest

from batch_harness import LIST, NEEDS_SEARCH, by_name, commit, prove, statuses
from harness import SIDELEMMA, is_running, lake, lake_project, sidelemma, wait_until, write
from scripted import Say, lean


def killed(process):
    """What it had started."""
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    return children


def test_later_files_gain_from_earlier_proofs(tmp_path):
    base = f"{LIST}theorem split {NEEDS_SEARCH}"
    top = "import Demo.M\ntheorem p_holds : p := sorry\n"
    base += "@[irreducible] def p := total ([1] ++ [2]) = total [1] + total [2]\n"
    user = "import Demo.Z\n@[simp] theorem given : p := by unfold p; exact split _ _\n"
    project = lake_project(
        tmp_path, {"Z": base, "M": user, "A": top, "Bad": "import No\n#check sorry"}
    )
    run = prove(project, ".", "--write", "--jobs=2", "--no-cache")
    assert (run.code, statuses(run)) == (2, {"p_holds": "proved", None: "error", "split": "proved"})
    lake(project, "build", "--wfail", "Demo.A")


def test_a_proof_that_breaks_the_build_is_left_out(tmp_path):
    pinned = "/-- info: 'a' depends on axioms: [sorryAx] -/\n#guard_msgs in #print axioms a\n"
    files = {"A": "theorem a : 1 < 2 := sorry\ntheorem b : 2 < 3 := sorry\n"}
    project = lake_project(tmp_path, files | {"Pin": "import Demo.A\n" + pinned})
    run = prove(project, ".", "--write")
    assert statuses(run) == {"a": "error", "b": "proved"}
    assert "Demo/Pin.lean does not build" in by_name(run)["a"]["reason"]
    assert (project / "Demo/A.lean").read_text().count("sorry") == 1
    lake(project, "build")


def test_cheap_rules_come_first_and_the_run_ends_on_time(tmp_path):
    hard = "def f : Nat → Nat | 0 => 1 | n + 1 => f n * f n + n\n"
    hard += "theorem hard (n : Nat) : ∃ m, n < m ∧ ∀ k, 1 < k → k < f m → f m % k ≠ 0 := sorry\n"
    write(tmp_path / "A.lean", hard + "theorem easy : 1 < 2 := sorry\n")
    write(tmp_path / "B.lean", "theorem last : 2 < 3 := sorry\n")
    command = [*SIDELEMMA, "prove", ".", "--write", "--no-cache", "--time=3000"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: "sorry" not in (tmp_path / "B.lean").read_text())
        children = killed(process)
    assert (tmp_path / "A.lean").read_text().count("sorry") == 1
    wait_until(lambda: not any(map(is_running, children)), 10)
    run = sidelemma(*command[3:], "--total-time=2", "--format=json", cwd=tmp_path)
    assert (run.code, run.statuses, "`total_time`" in run.stderr) == (1, ["open"], True)


def test_a_resumed_run_does_not_pay_again(tmp_path, model):
    write(tmp_path / "sidelemma.toml", 'rules = ["direct"]\ntime = 1')
    file = write(
        tmp_path / "A.lean", f"theorem t (a b : Nat) : a + b = b + a := by -- {tmp_path}\n  sorry"
    )
    model.says(lean("exact wrong"), Say(ending="never"))
    with subprocess.Popen([*SIDELEMMA, "prove", ".", "--write"], cwd=tmp_path) as process:
        assert model.is_streaming.wait(60)
        killed(process)
    model.says(lean("omega"))
    run = sidelemma("prove", ".", "--write", "--format=json", cwd=tmp_path)
    assert (run.statuses, run.json["usage"]["calls"], len(model.requests)) == (["proved"], 1, 3)
    assert "wrong" in model.shown() and "omega" in file.read_text()


def test_a_build_does_not_outlive_a_kill(tmp_path):
    slow = '#eval IO.FS.writeFile "started" ""\n#eval IO.sleep 60000\n'
    project = lake_project(tmp_path, {"A": slow, "B": "import Demo.A\nexample : True := sorry"})
    with subprocess.Popen([*SIDELEMMA, "prove", "."], cwd=project) as process:
        wait_until((project / "started").exists)
        children = killed(process)
    wait_until(lambda: not any(map(is_running, children)), 10)


def test_only_changed_files_and_only_as_many_as_fit_in_memory(tmp_path):
    for name in ("Old", "Edited"):
        write(tmp_path / f"{name}.lean", f"theorem {name} : 1 < 2 := sorry\n")
    commit(tmp_path)
    nothing = prove(tmp_path, ".", "--changed-since=HEAD")
    assert (nothing.code, nothing.results) == (0, [])
    for name in ("Edited", "New é"):
        write(tmp_path / f"{name}.lean", f"theorem {name.split()[0]} : 2 < 3 := sorry\n")
    write(tmp_path / "sidelemma.toml", "job_memory = 100_000_000")
    run = prove(tmp_path, ".", "--changed-since=HEAD", "--jobs=2")
    assert statuses(run) == {"Edited": "proved", "New": "proved"}
    assert "Memory allows only 1 at a time" in run.stderr
    unknown = prove(tmp_path, ".", "--changed-since=--output=x")
    assert (unknown.code, "knows no revision" in unknown.stderr) == (2, True)


@pytest.mark.slow
def test_twenty_kills_damage_nothing(tmp_path):
    def text(number):
        theorems = [
            f"theorem t{number}_{k} (n : Nat) : n < n + {k + 1} := sorry\n" for k in range(15)
        ]
        return f"import Demo.M{number - 1}\n" * bool(number) + "".join(theorems)

    given = {f"M{number}": text(number) for number in range(3)}
    project, chance = lake_project(tmp_path, given), random.Random(0)
    files = {name: project / "Demo" / f"{name}.lean" for name in given}
    command = [*SIDELEMMA, "prove", ".", "--write", "--jobs=2", "--no-cache"]
    start = time.monotonic()
    assert subprocess.run(command, cwd=project, capture_output=True).returncode == 0
    length = time.monotonic() - start
    finished = {name: file.read_text().split("theorem ") for name, file in files.items()}
    kills = 0
    while kills < 20:
        if not any("sorry" in file.read_text() for file in files.values()):
            lake_project(project, given)
        with subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL) as process:
            time.sleep(chance.uniform(0.05, 0.6) * length)
            if process.poll() is not None:
                assert process.returncode == 0
                continue
            killed(process)
        kills += 1
        wait_until(lambda: not _running_in(project), 10)
        for name, file in files.items():
            versions = zip(given[name].split("theorem "), finished[name], strict=True)
            parts = file.read_text().split("theorem ")
            assert all(part in pair for part, pair in zip(parts, versions, strict=True))
    assert subprocess.run(command, cwd=project, capture_output=True).returncode == 0
    assert sorted((project / "Demo").iterdir()) == sorted(files.values())
    lake(project, "build", "--wfail")


def _running_in(folder):
    processes = psutil.process_iter(["cwd"])
    return [p for p in processes if p.info["cwd"] == str(folder) and is_running(p)]
