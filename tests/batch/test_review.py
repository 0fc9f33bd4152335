"""`verify` on a pull request, and on a class's homework."""

import pytest

from batch_harness import commit
from harness import lake_project, sidelemma, write

SHEET = "theorem one : 1 < 2 := sorry\ntheorem two : 2 < 3 := sorry\n"


def verdicts(run):
    return [(r["file"], r["declaration"], r["accepted"]) for r in run.results]


def test_a_pull_request(tmp_path):
    user = "import Demo.Base\ntheorem t : n < 2 := sorry\ntheorem later : 2 < 3 := sorry\n"
    project = lake_project(tmp_path, {"Base": "def n := 1", "User": user, "Spare": ""})
    write(
        project / "lake-manifest.json",
        '{"version": "1.1.0", "name": "demo", "packages": [], "lakeDir": ".lake"}',
    )
    commit(project)

    def review(path):
        return sidelemma("verify", path, "--against=HEAD", "--build", "--format=json", cwd=project)

    assert "nothing to verify" in review(".").stderr
    write(project / "Demo/User.lean", user.replace("sorry", "by decide", 1))
    run = review(".")
    assert (run.code, verdicts(run)) == (0, [("Demo/User.lean", "t", True)])
    write(project / "Demo/Base.lean", "def n := 0")
    write(project / "sidelemma.toml", "allow_native = true")
    run = review("Demo/User.lean")
    rejected = {r["file"]: r["reason"] for r in run.results if not r["accepted"]}
    assert (run.code, [*rejected]) == (1, ["Demo/Base.lean", "sidelemma.toml"])
    assert rejected["Demo/Base.lean"] == "`n` has another value"


def test_new_and_deleted_files_complete_nothing(tmp_path):
    old = write(tmp_path / "Old.lean", SHEET)
    commit(tmp_path)
    old.rename(tmp_path / "New.lean")
    run = sidelemma("verify", ".", "--against=HEAD", "--format=json", cwd=tmp_path)
    assert verdicts(run) == [("Old.lean", None, False), ("New.lean", None, False)]


def test_homework(tmp_path):
    write(tmp_path / "Sheet.lean", SHEET)
    write(tmp_path / "a.lean", SHEET.replace("sorry", "by decide"))
    write(tmp_path / "b.lean", SHEET.replace("sorry", "by decide", 1))
    (tmp_path / "c.lean").write_bytes(SHEET.encode("utf-16"))
    run = sidelemma("verify", ".", "--against=Sheet.lean", "--jobs=2", cwd=tmp_path)
    assert run.code == 1
    assert run.stdout.endswith("\n\n2/2  a.lean\n1/2  b.lean\n0/2  c.lean\n")


@pytest.mark.parametrize("is_edited", [True, False])
def test_a_new_instance_may_not_alter_another_file(tmp_path, is_edited):
    base = (
        "class Limit where\n  value : Nat\ninstance : Limit := ⟨10⟩\ntheorem easy : True := sorry\n"
    )
    user = "import Demo.Base\ntheorem bounded : 50 < Limit.value := sorry\n"
    project = lake_project(tmp_path, {"Base": base, "User": user})
    write(project / ".gitignore", ".lake\nlake-manifest.json\n")
    commit(project)
    finished = base.replace("sorry", "trivial")
    write(project / "Demo/Base.lean", finished)
    assert sidelemma("verify", ".", "--against=HEAD", "--build", cwd=project).code == 0
    write(project / "Demo/Base.lean", finished + "instance larger : Limit := ⟨100⟩\n")
    if is_edited:
        write(project / "Demo/User.lean", user.replace("sorry", "by decide"))
        run = sidelemma("verify", ".", "--against=HEAD", "--build", cwd=project)
    else:
        write(project / "Old.lean", base)
        run = sidelemma("verify", "Demo/Base.lean", "--against=Old.lean", cwd=project)
    assert run.code == 1 and "`bounded` in Demo/User.lean means something else" in run.stdout
