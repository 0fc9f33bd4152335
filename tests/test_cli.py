import contextlib
import os
import pty
import signal
import subprocess
import sys
import textwrap

import pytest

from harness import SIDELEMMA, prove, sidelemma, write
from sidelemma.api import SidelemmaError, Snapshot
from sidelemma.output.disk import replace_file

TWO = "theorem a : 1 < 2 := sorry\nnamespace N\ntheorem b : 2 < 3 := by\n  sorry\n"
RESTING = "opaque p : Prop\ntheorem a : p := sorry\ntheorem b : p ∨ p := .inl sorry\n"


@pytest.mark.parametrize("text", [TWO, TWO.rstrip(), TWO.replace("\n", "\r\n")])
def test_the_diff_is_what_write_does(tmp_path, text):
    file = write(tmp_path / "A.lean", text)
    run = sidelemma("prove", "A.lean", cwd=tmp_path)
    assert (run.code, file.read_bytes().decode()) == (0, text)
    subprocess.run(["git", "apply", "-"], input=run.stdout.encode(), cwd=tmp_path, check=True)
    patched = file.read_bytes().decode()
    assert "sorry" not in patched
    assert prove(tmp_path, text)[1] == patched


def test_json_has_the_documented_shape(tmp_path):
    run, after = prove(tmp_path, "theorem t (p : Prop) (h : p) : p := by\n  sorry\n")
    report = run.json
    (result,) = report["results"]
    assert after.endswith(f"by\n  {result.pop('proof')}\n")
    assert result.pop("seconds") >= 0
    place = {"file": "A.lean", "line": 2, "column": 3, "declaration": "t"}
    rest = {"status": "proved", "lemmas": [], "axioms": [], "native": False, "warnings": []}
    assert report == {"schema": 1, "results": [place | rest | {"replayed": True}]}


@pytest.mark.parametrize("choice", [["--line", "4"], ["--decl", "N.b"]])
def test_choosing_holes(tmp_path, choice):
    run, after = prove(tmp_path, TWO, *choice)
    assert [result["declaration"] for result in run.results] == ["N.b"]
    assert after.count("sorry") == 1


@pytest.mark.parametrize("choice", [["--line", "2"], ["--line", "99"], ["--decl", "b"]])
def test_choosing_nothing_is_an_error(tmp_path, choice):
    run, after = prove(tmp_path, TWO, *choice)
    assert (run.code, after) == (2, TWO)
    assert "Give the" in run.stderr


def test_a_conditional_proof_is_written_only_on_request(tmp_path):
    run, after = prove(tmp_path, RESTING, "--decl=b")
    assert (run.code, run.statuses, run.results[0]["depends_on"]) == (1, ["conditional"], ["a"])
    assert after == RESTING
    run, after = prove(tmp_path, RESTING, "--decl=b", "--allow-conditional")
    assert (run.code, after.count("sorry")) == (1, 1)


def test_positions_refer_to_the_file_as_given(tmp_path):
    run, _ = prove(tmp_path, "example : 1 < 2 ∧ 2 < 3 := ⟨sorry, sorry⟩\n")
    assert [(r["line"], r["column"]) for r in run.results] == [(1, 29), (1, 36)]


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (b"\xef\xbb\xbf" + TWO.encode(), "without BOM"),
        (TWO.replace("\n", "\r").encode(), "LF or CRLF"),
        (TWO.encode("utf-16"), "Save it as UTF-8"),
        (b"-- caf\xe9\n" + TWO.encode(), "Save it as UTF-8"),
        (b"import No.Such\n" + TWO.encode(), "Check their names"),
    ],
)
def test_a_bad_file_is_left_alone_and_does_not_stop_the_others(tmp_path, content, remedy):
    (tmp_path / "Bad.lean").write_bytes(content)
    good = write(tmp_path / "Good.lean", TWO)
    run = sidelemma("prove", ".", "--write", cwd=tmp_path)
    assert run.code == 2
    assert run.stderr.count(remedy) == 1
    assert (tmp_path / "Bad.lean").read_bytes() == content
    assert "sorry" not in good.read_text()


@pytest.mark.parametrize("path", ["Missing.lean", "notes.txt", "empty"])
def test_a_path_that_is_no_lean_file(tmp_path, path):
    write(tmp_path / "notes.txt", TWO)
    (tmp_path / "empty").mkdir()
    run = sidelemma("prove", path, cwd=tmp_path)
    assert (run.code, run.stdout) == (2, "")
    assert path in run.stderr


def test_a_read_only_file(tmp_path):
    file = write(tmp_path / "A.lean", TWO)
    file.chmod(0o444)
    run = sidelemma("prove", "A.lean", "--write", cwd=tmp_path)
    assert (run.code, file.read_text()) == (2, TWO)
    assert "read-only" in run.stderr
    assert sidelemma("prove", "A.lean", cwd=tmp_path).code == 0


@pytest.mark.parametrize("command", ["prove", "doctor"])
def test_no_lean(tmp_path, command):
    write(tmp_path / "A.lean", TWO)
    bare = os.environ | {"PATH": str(tmp_path), "ELAN_HOME": str(tmp_path)}
    run = sidelemma(command, "A.lean", cwd=tmp_path, env=bare)
    assert run.code == 2
    assert "lean-lang.org/install" in run.stdout + run.stderr


def test_doctor_on_a_sound_set_up(tmp_path):
    run = sidelemma("doctor", "--format=json", cwd=tmp_path)
    assert (run.code, [r["check"] for r in run.results[-2:]]) == (0, ["proving", "model"])


def test_a_file_that_changed_meanwhile_is_not_overwritten(tmp_path):
    file = write(tmp_path / "A.lean", "old")
    old = Snapshot.read(file)
    file.write_text("the user's edit")
    with pytest.raises(SidelemmaError, match="changed while"):
        replace_file(old, Snapshot(file, "new"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the user's edit"]


def test_a_write_keeps_the_mode_and_the_link(tmp_path):
    real = write(tmp_path / "a földer" / "Real.lean", TWO)
    real.chmod(0o640)
    (tmp_path / "A.lean").symlink_to(real)
    assert sidelemma("prove", "A.lean", "--write", cwd=tmp_path).code == 0
    assert (tmp_path / "A.lean").is_symlink()
    assert (real.stat().st_mode & 0o777, "sorry" in real.read_text()) == (0o640, False)


def test_a_terminal_gets_progress_and_colour(tmp_path):
    write(tmp_path / "A.lean", "-- [bold] \x1b]0;title\x07\n" + TWO)
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    command = [*SIDELEMMA, "prove", "A.lean"]
    run = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), os.fdopen(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    assert run.wait() == 0
    assert b"[2/2] A.lean:5 N.b" in shown
    assert b"\x1b[31m-theorem a" in shown
    assert b"[bold]" in shown
    assert b"\x1b]0;title" not in shown


def test_a_signal_that_arrives_in_a_finalizer_still_ends_the_command():
    program = """
        import signal, time
        from sidelemma.cli.main import unwind_at_signals

        class Signalled:
            def __del__(self):
                signal.raise_signal(signal.SIGTERM)

        unwind_at_signals()
        try:
            Signalled()
            time.sleep(60)
        except KeyboardInterrupt as interrupt:
            print(int(*interrupt.args))
    """
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(program)], capture_output=True)
    assert (done.stdout, done.stderr) == (b"%d\n" % signal.SIGTERM, b"")


def test_a_name_that_only_begins_like_a_generated_one_is_given_whole(tmp_path):
    names = ["Order.proof_of_le", "Order.match_left"]
    write(tmp_path / "A.lean", "".join(f"theorem {name} : 1 ≤ 2 := sorry\n" for name in names))
    run = sidelemma("prove", "A.lean", "--format=json", cwd=tmp_path)
    assert [result["declaration"] for result in run.results] == names


def test_a_theorem_that_only_rests_on_a_false_one_proves_nothing(tmp_path):
    text = """
        opaque size : Nat → Nat
        theorem wrong (n : Nat) : 2 * n = n := sorry
        theorem bridge (n : Nat) : size n = 0 := by have := wrong 1; omega
        theorem goal (n : Nat) : size (n + 1) < 1 := sorry
        """
    write(tmp_path / "A.lean", text)
    run = sidelemma("prove", "A.lean", "--time=2", "--format=json", cwd=tmp_path)
    assert run.statuses == ["refuted", "open"]
