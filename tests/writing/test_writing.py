"""A write changes the text of one file, and leaves whatever compiled able to compile."""

import os
import stat
import subprocess
import sys
import textwrap

import pytest

from harness import lake, lake_project, prove, sidelemma, write
from sidelemma.output.replacing import write_whole

PINNED = "/-- info: 'NAME' depends on axioms: [sorryAx] -/\n#guard_msgs in #print axioms NAME\n"


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="needs root to give it away")
def test_the_owner_and_the_mode_stay(tmp_path):
    file = write(tmp_path / "A.lean", "old")
    os.chown(file, 1234, 4321)
    file.chmod(0o640)
    assert write_whole(file, b"new")
    now = file.stat()
    assert (now.st_uid, now.st_gid, stat.S_IMODE(now.st_mode)) == (1234, 4321, 0o640)


@pytest.mark.parametrize("content", [b"short", b"longer than it was before"])
def test_a_hard_link_stays_one_file(tmp_path, content):
    file = write(tmp_path / "A.lean", "the old text")
    (other := tmp_path / "B.lean").hardlink_to(file)
    assert not write_whole(file, content, expected=b"something else")
    assert write_whole(file, content, expected=b"the old text")
    assert (other.read_bytes(), sorted(tmp_path.iterdir())) == (content, [file, other])


@pytest.mark.parametrize("pinned", ["a", "uses_a"])
def test_a_proof_that_would_break_a_later_command_is_left_out(tmp_path, pinned):
    text = "theorem a : 1 = 1 := sorry\ntheorem uses_a : 1 = 1 := a\ntheorem b : 2 = 2 := sorry\n"
    run, after = prove(tmp_path, text + PINNED.replace("NAME", pinned), "--time=2")
    assert (run.code, run.statuses) == (1, ["open", "proved"])
    assert "would break line 5" in run.results[0]["reason"]
    assert after.startswith("theorem a : 1 = 1 := sorry\n")


def test_a_proof_that_would_break_a_file_that_was_not_named_is_left_out(tmp_path):
    files = {
        "A": "theorem a : 1 = 1 := sorry\n",
        "B": "import Demo.A\n" + PINNED.replace("NAME", "a"),
    }
    project = lake_project(tmp_path, files)
    run = sidelemma("prove", "Demo/A.lean", "--write", cwd=project)
    assert run.code == 1 and "Demo/B.lean does not build" in run.stdout
    assert "--allow-conditional" not in run.stdout
    lake(project, "build")


@pytest.mark.parametrize("home", ["A", "Tools"])
def test_a_message_that_a_macro_pins_is_minded_where_the_macro_is_used(tmp_path, home):
    files = {"A": "theorem a : 1 = 1 := sorry\n", "Tools": ""}
    pin = PINNED.replace("'NAME'", "'a'").replace("NAME", "$x").replace("\n", " ")
    files[home] += f'macro "#pinned " x:ident : command => `({pin})\n'
    files["B"] = "import Demo.A\nimport Demo.Tools\n#pinned a\n"
    project = lake_project(tmp_path, files)
    run = sidelemma("prove", "Demo/A.lean", "--write", cwd=project)
    assert run.code == 1 and "Demo/B.lean does not build" in run.stdout


def test_a_new_lemma_takes_no_name_that_another_file_has(tmp_path):
    files = {
        "A": "theorem both (a : Nat) : a ≤ a ∧ True := ⟨sorry, trivial⟩\n",
        "B": "import Demo.A\ntheorem both_step : True := trivial\n",
    }
    project = lake_project(tmp_path, files)
    sidelemma("blueprint", "Demo/A.lean", "--line=1", "--extract", "--write", cwd=project)
    assert "theorem both_step" in (project / "Demo/A.lean").read_text("utf-8")
    lake(project, "build")


def killed_while_overwriting(file, content, after_bytes):
    """Leaves what a kill leaves, once that much of `content` has gone into the file in place."""
    code = f"""
        import os, pathlib
        from sidelemma.output import replacing

        def torn(target, content):
            with target.open("r+b", buffering=0) as file:
                file.write(content[:{after_bytes}])
            os.kill(os.getpid(), 9)

        replacing._overwrite = torn
        replacing.write_whole(pathlib.Path({str(file)!r}), {content!r})
        """
    assert subprocess.run([sys.executable, "-c", textwrap.dedent(code)]).returncode == -9


OLD = b"theorem a : 1 = 1 := sorry\ntheorem b : 2 = 2 := rfl\n"
NEW = OLD.replace(b"sorry", b"by decide")


@pytest.mark.parametrize(("written", "left"), [(0, OLD), (30, OLD), (54, OLD), (len(NEW), NEW)])
def test_the_next_run_restores_a_file_whose_overwrite_was_killed(tmp_path, written, left):
    file = write(tmp_path / "A.lean", OLD.decode())
    (other := tmp_path / "A.link").hardlink_to(file)
    killed_while_overwriting(file, NEW, written)
    sidelemma("prove", "A.lean", cwd=tmp_path)
    assert (other.read_bytes(), sorted(tmp_path.iterdir())) == (left, [file, other])


def test_an_edit_after_the_kill_is_kept_and_so_is_the_spare_copy(tmp_path):
    file = write(tmp_path / "A.lean", OLD.decode())
    (tmp_path / "A.link").hardlink_to(file)
    killed_while_overwriting(file, NEW, 30)
    file.write_bytes(b"-- typed since\n")
    sidelemma("prove", "A.lean", cwd=tmp_path)
    (kept,) = tmp_path.glob(".A.lean.*")
    assert (file.read_bytes(), kept.read_bytes()) == (b"-- typed since\n", OLD)
