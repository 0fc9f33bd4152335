"""Machines that are not like ours."""

import os
import resource
import subprocess

from harness import SIDELEMMA, lake, lake_project, sidelemma, write
from scripted import lean

EASY = "example : 1 < 2 := sorry\n"
ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def test_accents_spaces_and_links_in_a_locale_that_is_not_utf8(tmp_path):
    use = "import Demo.Défs\ntheorem «é» : n ≤ 2 := sorry\n"
    project = lake_project(tmp_path / "mes preuves é ∀", {"Défs": "def n := 1\n", "Été": use})
    (tmp_path / "là").symlink_to(project)
    environment = os.environ | ASCII
    run = sidelemma("prove", "là", "--write", "--format=json", cwd=tmp_path, env=environment)
    assert [(r["file"], r["status"]) for r in run.results] == [("là/Demo/Été.lean", "proved")]
    assert sidelemma("check", "là", cwd=tmp_path, env=environment).code == 0
    lake(project, "build", "--wfail")


def test_proving_changes_nothing_in_a_built_project(tmp_path):
    """So it may be read-only, which a test that runs as root could not show by modes."""
    lake(lake_project(tmp_path, {"A": "def n := 1\n", "B": f"import Demo.A\n{EASY}"}), "build")

    def files():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    before = files()
    assert sidelemma("prove", "Demo/B.lean", cwd=tmp_path).code == 0
    assert files() == before


def test_a_full_disk_loses_no_source(tmp_path):
    text = EASY + "-- filler\n" * 1000
    file = write(tmp_path / "A.lean", text)
    done = subprocess.run(
        [*SIDELEMMA, "prove", "A.lean", "--write"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert done.returncode == 2 and "The file is as it was" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [text] == [file.read_text()]


def test_a_folder_for_logs_that_cannot_be_made(tmp_path, model, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(write(tmp_path / "a file", "")))
    monkeypatch.setenv("SIDELEMMA_RULES", "direct")
    write(tmp_path / "A.lean", EASY)
    model.script = [lean("decide")]
    run = sidelemma("prove", "A.lean", "--no-cache", "--format=json", cwd=tmp_path)
    assert run.statuses == ["proved"]
    assert (run.json["usage"]["calls"], run.json["usage"]["log"]) == (1, None)
