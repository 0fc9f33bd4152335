import asyncio
import json
import os
import shutil

import pytest

from harness import ROOT, lake, lake_project, sidelemma, write
from sidelemma import api
from sidelemma_lean.lake.paths import project_root


def prove(folder, *arguments):
    return sidelemma("prove", *arguments, "--format=json", "--no-cache", cwd=folder)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_example_project_is_finished_and_builds(tmp_path, jobs):
    copy = shutil.copytree(
        ROOT / "examples", tmp_path / "my examples", ignore=shutil.ignore_patterns(".lake")
    )
    lake(copy, "build")
    run = prove(copy, ".", "--write", "--time=60", f"--jobs={jobs}")
    assert (run.code, set(run.statuses)) == (0, {"proved"})
    assert [result["lemmas"] for result in run.results if result["lemmas"]] == []
    lake(copy, "build", "--wfail")


def test_imports_are_built_only_on_request(tmp_path):
    project = lake_project(
        tmp_path, {"Base": "def n := 1", "User": "import Demo.Base\nexample : n = 1 := sorry"}
    )
    for _ in ("never built", "stale"):
        run = prove(project, "Demo/User.lean")
        assert (run.code, run.statuses) == (2, ["error"])
        assert "lake build" in run.stderr
        assert prove(project, "Demo/User.lean", "--build").statuses == ["proved"]
        write(project / "Demo/Base.lean", "def n := 0 + 1")


def test_the_lakefiles_options_apply(tmp_path):
    files = {"A": "theorem t : x + 0 = (x : Nat) := sorry"}
    assert prove(lake_project(tmp_path / "lax", files), ".").statuses == ["proved"]
    strict = lake_project(tmp_path / "strict", files, "[leanOptions]\nautoImplicit = false")
    assert prove(strict, ".").statuses == ["error"]


@pytest.mark.parametrize("is_module", [False, True])
def test_an_imported_sorry_makes_a_proof_conditional(tmp_path, is_module):
    base = "opaque p : Prop\ntheorem given : p := sorry\ntheorem again : p := given\n"
    user = "import Demo.Base\ntheorem t : p := sorry\n"
    if is_module:
        base, user = "module\npublic section\n" + base, "module\n" + user
    run = prove(lake_project(tmp_path, {"Base": base, "User": user}), "Demo/User.lean", "--build")
    assert run.statuses == ["conditional"]
    assert set(run.results[0]["depends_on"]) <= {"given", "again"}


def test_verify_uses_the_originals_project(tmp_path):
    user = "import Demo.Base\ntheorem t : n = 1 := "
    project = lake_project(tmp_path / "project", {"Base": "def n := 1", "User": user + "sorry"})
    write(tmp_path / "Answer.lean", user + "rfl")
    arguments = ["Answer.lean", "--against", project / "Demo/User.lean", "--build"]
    assert sidelemma("verify", *arguments, cwd=tmp_path).code == 0


def test_missing_dependencies_are_not_downloaded(tmp_path):
    project = lake_project(tmp_path, {"A": "example : True := sorry"})
    manifest = {"packagesDir": ".lake/packages", "packages": [{"name": "big", "type": "git"}]}
    write(project / "lake-manifest.json", json.dumps(manifest))
    run = prove(project, ".")
    assert run.code == 2
    assert "not downloaded (big)" in run.stderr


def test_a_dependency_belongs_to_the_outer_project(tmp_path):
    lake_project(tmp_path, {})
    inner = lake_project(tmp_path / ".lake/packages/dep", {"A": ""})
    assert project_root(inner / "Demo/A.lean") == tmp_path.resolve()


async def test_lake_is_asked_again_only_after_an_import_changes(pool, tmp_path):
    lake_project(tmp_path, {"A": "def a := 1\n", "B": "import Demo.A\n"})
    lake(tmp_path, "build")
    snapshot = api.Snapshot.read(tmp_path / "Demo" / "B.lean")
    await asyncio.sleep(2.1)  # A file that has only just changed is not relied on.
    assert await pool.setup(snapshot) is await pool.setup(snapshot)
    source = tmp_path / "Demo" / "A.lean"
    stamp = source.stat()
    source.write_text("def a := 2\n")
    os.utime(source, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    with pytest.raises(api.SidelemmaError, match="out of date"):
        await pool.setup(snapshot)


def test_imports_that_were_guessed_are_those_of_the_latest_build(tmp_path):
    lake_project(tmp_path, {"A": "def a := 1\n"})
    write(tmp_path / "Goal.lean", "import Demo.A\nexample : a = 1 := sorry\n")
    for value, status in ((1, "proved"), (2, "refuted")):
        write(tmp_path / "Demo" / "A.lean", f"def a := {value}\n")
        lake(tmp_path, "build")
        assert prove(tmp_path, "Goal.lean").statuses == [status]
