"""A module that was moved, split or deleted. Lake has the last word."""

import json
import subprocess

from harness import lake_project, sidelemma

ONE, TWO = "def one := 1\n", "def two := 2\ntheorem two_eq : two = 2 := rfl\n"
USE = "\ntheorem t : one + two = 3 := by simp [one, two_eq]\n"


def test_each_import_follows_what_the_module_held(tmp_path):
    users = {
        "Split": ("import Demo.Whole\n", "import Demo.Whole.First\nimport Demo.Whole.Second\n"),
        "Moved": ("import Demo.Both\n", "import Demo.Deep.Both\n"),
        "Renamed": (
            "import Demo.Whole.First\nimport Demo.Other\n",
            "import Demo.Whole.First\nimport Demo.Whole.Second\n",
        ),
    }
    files = {
        "Whole/First": ONE,
        "Whole/Second": TWO + "theorem broken : two + 0 = two := Nat.add_zer _\n",
        "Deep/Both": "import Demo.Whole.First\nimport Demo.Whole.Second\n",
        "All": "import Demo.Whole.First\nimport Demo.Nothing\n",
        "Behind": "import Demo.Split\nexample : one + two = 3 := tt\n",
    }
    slip = "example : 1 + 0 = 1 := Nat.add_zer 1\n"
    project = lake_project(tmp_path, files | {n: old + USE + slip for n, (old, _) in users.items()})
    run = sidelemma("repair", "--write", "--format=json", cwd=project)
    for name, (_, new) in users.items():
        expected = new + USE + slip.replace("zer", "zero")
        assert (project / f"Demo/{name}.lean").read_text("utf-8") == expected
    assert (project / "Demo/All.lean").read_text("utf-8") == "import Demo.Whole.First\n"
    results = json.loads(run.stdout)["results"]
    assert [one["line"] for one in results if one["file"].endswith("Split.lean")] == [1, 4]
    built = subprocess.run(["lake", "build", "Demo.Behind", "Demo.Moved"], cwd=project)
    assert (run.code, built.returncode) == (0, 0)


def test_nothing_takes_the_place_of_a_module_unasked(tmp_path):
    files = {
        "Deleted": "import Demo.Nothing\ntheorem t : limit = limit := rfl\n",
        "Foreign": "import Unfetched.Basic\n",
    }
    project = lake_project(tmp_path, files)
    run = sidelemma("repair", "--write", cwd=project)
    assert run.code != 0 and "the module `Demo.Nothing` should be left out" in run.stdout
    assert {name: (project / f"Demo/{name}.lean").read_text("utf-8") for name in files} == files
