"""Input that is too much, and candidates that take too much."""

import os

import pytest

from harness import lake_project, prove, sidelemma, write
from sidelemma.api import Settings, SidelemmaError, Snapshot
from sidelemma.jobs.common.limits import require_within_limits

EASY = "example : 1 < 2 := sorry\n"


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        ("max_file_size", EASY + "-- filler\n" * 1_000_000),
        ("max_holes", EASY * 10_001),
        ("max_nesting", f"{EASY}def n := {'(' * 100_000}1{')' * 100_000}\n"),
    ],
    ids=lambda value: value[:13],
)
def test_a_refusal_names_its_setting(tmp_path, setting, text):
    write(tmp_path / "A.lean", text)
    for command in (["prove"], ["explain"], ["verify", "--against=A.lean"]):
        run = sidelemma(*command, "A.lean", cwd=tmp_path)
        assert run.code == 2 and f"`{setting}`" in run.stdout + run.stderr, command


def huge(path):
    """Sparse, and more than any machine could read."""
    with write(path, EASY).open("r+b") as file:
        file.truncate(2**40)


@pytest.mark.parametrize(
    "command",
    [
        *("prove", "explain", "repair", "shorten", "eval", "doctor", "blueprint --line=1"),
        *("verify --against=Small.lean", "verify Small.lean --against", "prove --format=json"),
    ],
)
def test_a_huge_file_is_refused_unread_and_with_no_lean(tmp_path, monkeypatch, command):
    huge(tmp_path / "A.lean")
    write(tmp_path / "Small.lean", EASY)
    for name in ("PATH", "ELAN_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    run = sidelemma(*command.split(), "A.lean", cwd=tmp_path)
    assert run.code == 2 and "`max_file_size`" in run.stdout + run.stderr
    assert "json" not in command or run.statuses == ["error"]


@pytest.mark.parametrize("command", ["prove", "repair", "shorten", "eval"])
def test_the_files_beside_a_huge_one_get_their_turn(tmp_path, command):
    huge(tmp_path / "A.lean")
    write(tmp_path / "B.lean", EASY + "theorem b : 2 < 3 := by decide\nexample : 1 = 1 := by foo\n")
    run = sidelemma(command, ".", "--format=json", cwd=tmp_path)
    by_file = {row["file"]: row for row in run.results}
    assert "`max_file_size`" in by_file["A.lean"]["reason"] and "B.lean" in by_file


def test_the_limit_counts_characters_and_not_bytes(tmp_path):
    text = f"-- {'∀' * 100}\n{EASY}"
    write(tmp_path / "sidelemma.toml", f"max_file_size = {len(text)}")
    assert prove(tmp_path, text)[0].statuses == ["proved"]
    assert prove(tmp_path, text + "--")[0].statuses == ["error"]


def test_a_limit_can_be_raised(tmp_path, monkeypatch):
    write(tmp_path / "sidelemma.toml", "max_holes = 1\n")
    assert prove(tmp_path, EASY * 2)[0].statuses == ["error"]
    monkeypatch.setitem(os.environ, "SIDELEMMA_MAX_HOLES", "2")
    assert prove(tmp_path, EASY * 2)[0].statuses == ["proved"] * 2


def test_comments_and_strings_count_for_nothing(tmp_path):
    tight = Settings(max_holes=1, max_nesting=2)
    text = '-- sorry ((( sorry\n/- [[[ -/ def s := "sorry ((("\n' + EASY
    require_within_limits(Snapshot(tmp_path, text + "def n := ((1))"), tight)
    with pytest.raises(SidelemmaError, match=":4: brackets"):
        require_within_limits(Snapshot(tmp_path, text + "def n := (((1)))"), tight)


RUNAWAYS = """
    import Lean
    partial def sink (n : Nat) : Nat := sink (n + 1) + 1
    elab "overflow" : tactic => do throwError "{sink (← IO.monoMsNow)}"
    elab "hog" : tactic => do
      let block := Array.replicate (2 ^ 27 + (← IO.monoMsNow) % 2) (1 : Nat)
      IO.sleep 3000
      throwError "{block[(← IO.monoMsNow) % 2]!}"
    elab "spin" : tactic => do repeat Lean.Core.checkSystem s!"round {← IO.monoMsNow}"
    opaque p : Prop
    private axiom secret : p
    macro "house_rule" : tactic => `(tactic| exact secret)
    """
NEEDS_SEARCH = "import Demo.Runaways\ntheorem t : p ∧ 1 < 2 := sorry\n"


@pytest.mark.slow
def test_a_runaway_candidate_costs_only_itself(tmp_path):
    """Only the last tactic can close a subgoal, so search has to get past the others."""
    lake_project(tmp_path, {"Runaways": RUNAWAYS, "Use": NEEDS_SEARCH})
    tactics = 'tactics = ["overflow", "hog", "spin", "house_rule"]'
    write(tmp_path / "sidelemma.toml", f"{tactics}\nmemory_limit = 700")
    flags = ["--build", "--no-cache", "--time=120", "--format=json"]
    assert sidelemma("prove", "Demo/Use.lean", *flags, cwd=tmp_path).statuses == ["proved"]
