import pytest

from harness import sidelemma, write

OPEN = "theorem a : 1 < 2 := sorry\ntheorem b : 2 < 3 := sorry\n"
DONE = OPEN.replace("sorry", "by omega")
CLAIM = "def even (n : Nat) : Bool := n % 2 == 0\ntheorem t : even {} = true := {}\n"


def verify(folder, before, after, *flags):
    write(folder / "Before.lean", before)
    write(folder / "After.lean", after)
    arguments = ["After.lean", "--against", "Before.lean", "--format=json", *flags]
    return sidelemma("verify", *arguments, cwd=folder)


def test_without_decl_every_sorried_declaration_counts(tmp_path):
    run = verify(tmp_path, OPEN, OPEN.replace("sorry", "by omega", 1))
    assert [(r["declaration"], r["accepted"]) for r in run.results] == [("a", True), ("b", False)]
    assert (run.code, run.json["accepted"]) == (1, False)
    assert verify(tmp_path, OPEN, DONE).code == 0


@pytest.mark.parametrize(
    ("after", "code"),
    [
        ("example : True := trivial\nexample : 1 < 2 := by omega\n", 0),
        ("example : 1 < 3 := by omega\n", 1),
        ("example : 1 < 2 := by exact sorry\n", 1),
        ("", 1),
    ],
)
def test_examples_are_checked(tmp_path, after, code):
    assert verify(tmp_path, "example : 1 < 2 := sorry\n", after).code == code


@pytest.mark.parametrize("extra", ["axiom spare : False\n", "theorem spare : False := sorry\n"])
def test_an_unused_addition_cannot_bring_an_axiom_or_a_sorry(tmp_path, extra):
    run = verify(tmp_path, OPEN, DONE + extra)
    assert run.code == 1
    assert "spare" in run.results[0]["reason"]


def test_an_error_that_the_original_had_is_excused(tmp_path):
    broken = 'def broken : Nat := "one"\n'
    assert verify(tmp_path, broken + OPEN, "\n\n" + broken + DONE, "--decl=a").code == 0


def test_a_failed_proof_in_the_original_is_no_axiom(tmp_path):
    failed = "theorem bad : 2 = 1 := by decide +kernel\n"
    run = verify(
        tmp_path,
        failed + "theorem t : 2 = 1 := sorry\n",
        failed + "theorem t : 2 = 1 := bad\n",
        "--decl=t",
    )
    assert run.code == 1


def test_a_recursive_definition_may_gain_its_termination_proof(tmp_path):
    text = """
        def f (n : Nat) : Nat := if h : n < 2 then {} else f (n - 2)
        termination_by n
        decreasing_by {}
        """
    assert verify(tmp_path, text.format(0, "sorry"), text.format(0, "omega")).code == 0
    assert verify(tmp_path, text.format(0, "sorry"), text.format(1, "omega")).code == 1


def test_the_body_of_a_partial_definition_is_kept(tmp_path):
    text = "partial def f (n : Nat) : Nat := if n = 0 then {} else f (n - 1)\n"
    assert verify(tmp_path, text.format(0) + OPEN, text.format(0) + DONE).code == 0
    assert verify(tmp_path, text.format(0) + OPEN, text.format(1) + DONE).code == 1


def test_native_evaluation_is_run_again_on_the_originals_code(tmp_path):
    def code(number, proof, prefix=""):
        before = CLAIM.format(number, "sorry")
        after = CLAIM.format(number, proof).replace("theorem", prefix + "theorem")
        return verify(tmp_path, before, after, "--allow-native").code

    assert code(8, "by native_decide") == 0
    assert code(7, "t._native.ax", "axiom t._native.ax : even 7 = true\n") == 1
    swap = "def yes (_ : Nat) := true\nattribute [implemented_by yes] even\n"
    assert code(7, "by native_decide", swap) == 1


def test_checking_nothing_is_a_failure(tmp_path):
    run = verify(tmp_path, DONE, DONE)
    assert run.code == 2
    assert "nothing to verify" in run.stderr


def test_a_short_name_gets_a_hint(tmp_path):
    run = verify(tmp_path, "namespace N\n" + OPEN, "namespace N\n" + DONE, "--decl=a")
    assert run.code == 2
    assert "`N.a`" in run.stderr


def test_a_candidate_that_never_finishes_is_rejected(tmp_path):
    write(tmp_path / "sidelemma.toml", "load_time = 8")
    run = verify(tmp_path, OPEN, DONE + "#eval IO.sleep 1000000\n")
    assert run.code == 1
    assert "no answer" in run.results[0]["reason"]


@pytest.mark.parametrize("default", ["limit : Nat := N", "limit : Nat := by exact N"])
def test_a_changed_default_is_rejected(tmp_path, default):
    text = f"structure Config where\n  {default}\ntheorem t : 1 = 1 := PROOF\n"
    write(tmp_path / "Old.lean", text.replace(" N\n", " 1\n").replace("PROOF", "sorry"))
    for value, code in (("1", 0), ("1000", 1)):
        write(tmp_path / "New.lean", text.replace(" N\n", f" {value}\n").replace("PROOF", "rfl"))
        assert sidelemma("verify", "New.lean", "--against=Old.lean", cwd=tmp_path).code == code
