"""What the search takes from the way in which a file's proofs treat its definitions."""

import json
import os

from harness import lake, lake_project, sidelemma

DEFINITION = "def area (w h : Nat) : Nat := w * h\n"
UNFOLDING = """
theorem area_zero (h : Nat) : area 0 h = 0 := by simp [area]
theorem area_one (h : Nat) : area 1 h = h := by simp [area]
theorem area_swap (w h : Nat) : area w h = area h w := by simp [area, Nat.mul_comm]
"""
USING = """
theorem flat (w : Nat) : area w 0 = 0 := by rw [area_swap, area_zero]
theorem thin (w : Nat) : area w 1 = w := by rw [area_swap, area_one]
theorem unit : area 1 1 = 1 := thin 1
"""
GOAL = "theorem goal (a b c : Nat) : area (a + b) c = area a c + area b c := by sorry\n"


def prove(project, *flags):
    env = os.environ | {"SIDELEMMA_RECORD_DIR": str(project / "records")}
    flags = ["--build", "--no-cache", *flags]
    return sidelemma("prove", "Demo/Use.lean", *flags, cwd=project, env=env)


def unfolds_at_once(project):
    """The record of the search says whether its goal had definitions to unfold."""
    assert prove(project, "--time=60").code == 0
    files = (project / "records").iterdir()
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    actions = [action for line in lines for action in json.loads(line)["actions"]]
    return "definitions" in dict(next(one for one in actions if one["goal"] == 0)["features"])


def test_a_definition_is_unfolded_while_the_proofs_above_unfold_it(tmp_path):
    assert unfolds_at_once(lake_project(tmp_path, {"Use": DEFINITION + UNFOLDING + GOAL}))


def test_it_stays_folded_once_they_use_its_lemmas_and_the_goal_is_still_proved(tmp_path):
    modules = {
        "Code": DEFINITION,
        "Laws": "import Demo.Code\n" + UNFOLDING,
        "Use": "import Demo.Laws\n" + USING + GOAL,
    }
    project = lake_project(tmp_path, modules)
    lake(project, "build", "Demo.Laws")
    assert not unfolds_at_once(project)


def test_a_definition_that_explodes_when_its_lets_are_put_in_stays_folded(tmp_path):
    lets = "".join(f"  let a{n + 1} := mix a{n} a{n}\n" for n in range(40))
    text = (
        f"opaque mix : Nat → Nat → Nat\ndef rounds (a0 : Nat) : Nat :=\n{lets}  a40\n"
        "theorem goal (n : Nat) : rounds n < 9 := by sorry\n"
    )
    run = prove(lake_project(tmp_path, {"Use": text}), "--trace", "--time=8")
    assert "[rounds]" not in run.stdout + run.stderr
    assert "could not be tested" in run.stdout
