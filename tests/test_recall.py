"""Steps from the proofs above a hole. Private axioms keep every other rule from these goals."""

import json
import os
import re

import pytest

from harness import lake, lake_project, sidelemma, write

TACTICS = """
    opaque weight : Nat → Nat
    opaque height : Nat → Nat
    opaque Light : Nat → Prop
    private axiom weight_even (n : Nat) : weight n % 2 = 0
    private axiom light (n : Nat) (h : weight n < 9) : Light n
    macro "parity " n:term : tactic => `(tactic| (have := weight_even $n; omega))
    macro "lighten" : tactic => `(tactic| apply light)
    macro "by_light " h:ident : tactic => `(tactic| exact light _ $h)
    """
THREE_USES = """
    import Demo.Tactics
    theorem not_one (n : Nat) : weight n ≠ 1 := by parity n
    theorem not_three (a : Nat) : weight a ≠ 3 := by
      parity a
    theorem sum_not_eleven (b : Nat) : weight b + 2 ≠ 11 := by
      -- A comment of the author's.
      parity b
    """


def project_with(folder, **files):
    project = lake_project(folder, {"Tactics": TACTICS, **files})
    lake(project, "build", "Demo.Tactics")
    return project


def proof_in(project, *flags):
    run = sidelemma(
        "prove", "Demo/Use.lean", "--build", "--no-cache", "--format=json", *flags, cwd=project
    )
    return run.results[-1].get("proof")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_projects_macro_is_found_with_no_setting(tmp_path, newline):
    text = THREE_USES + "theorem goal (k : Nat) (h : weight k ≤ 7) : weight k ≤ 6 := by sorry\n"
    project = project_with(tmp_path, Use=text)
    file = project / "Demo" / "Use.lean"
    file.write_bytes(file.read_bytes().replace(b"\n", newline.encode()))
    assert proof_in(project, "--time=60") == "parity k"


def test_a_macro_is_found_in_the_proofs_of_an_import(tmp_path):
    use = "import Demo.Above\ntheorem not_five (k : Nat) : weight k ≠ 5 := by sorry\n"
    project = project_with(tmp_path, Above=THREE_USES, Use=use)
    assert proof_in(project, "--time=60") == "parity k"


def test_a_proof_below_the_hole_teaches_nothing(tmp_path):
    text = """
        import Demo.Tactics
        theorem not_five (k : Nat) : weight k ≠ 5 := by sorry
        theorem not_one (k : Nat) : weight k ≠ 1 := by parity k
        """
    assert proof_in(project_with(tmp_path, Use=text), "--time=2") is None


def test_a_recalled_step_is_made_inside_a_proof_that_the_search_finds(tmp_path):
    text = """
        import Demo.Tactics
        theorem light_of (n : Nat) (small : weight n < 9) : Light n := by by_light small
        theorem goal (a b : Nat) (ha : weight a = 4) : b = b + 0 ∧ weight a ≠ 1 := by parity a
        theorem both (x y : Nat) : weight x ≠ 7 ∧ (y = x ∨ y ≠ x) ∧ weight y ≠ 7 := by sorry
        """
    proof = proof_in(project_with(tmp_path, Use=text), "--time=60")
    assert "parity x" in proof and "parity y" in proof


def test_names_are_mapped_and_the_search_mends_the_step_that_fails(tmp_path):
    text = """
        import Demo.Tactics
        def front (n : Nat) : Nat := weight n + 1
        def back (n : Nat) : Nat := weight (n + 1) + 3
        theorem front_light (n : Nat) (h : front n < 5) : Light n ∧ 0 < front n := by
          constructor
          · lighten
            unfold front at h
            omega
          · exact Nat.succ_pos _
        theorem back_light (m : Nat) (hm : back m < 5) : Light (m + 1) ∧ 2 < back m := by sorry
        """
    project = project_with(tmp_path, Use=text)
    proof = proof_in(project, "--time=60", "--avoid-rule=exact", "--avoid-rule=premises")
    assert "front" not in proof.replace("front_light", "") and "back" in proof


def test_a_proof_is_followed_on_a_goal_that_has_other_names(tmp_path):
    text = """
        import Demo.Tactics
        theorem all_light : ∀ n, n < 5 → weight n < 9 → Light n := by
          intro m first second
          have : m < 6 := by omega
          by_light second
        theorem goal : ∀ k, 3 < k → weight k < 9 → Light k := by sorry
        """
    project = project_with(tmp_path, Use=text)
    flags = ["--build", "--no-cache", "--trace", "--time=60"]
    run = sidelemma("prove", "Demo/Use.lean", *flags, cwd=project)
    said = run.stdout + run.stderr
    assert run.code == 0 and "by_light h" in said
    assert re.search(r"nothing new +intro m first second", said)


def searched(project, records):
    """Every action of every search, with all that was known of it."""
    flags = ["--blank", "--time=60", "--jobs=1", "--no-model"]
    env = os.environ | {"SIDELEMMA_RECORD_DIR": str(records)}
    assert sidelemma("eval", "Demo/Use.lean", *flags, cwd=project, env=env).code == 0
    lines = [line for file in records.iterdir() for line in file.read_text("utf-8").splitlines()]
    actions = [action for line in lines for action in json.loads(line)["actions"]]
    return sorted((one["rule"], one["kind"], one["goal"], one["features"]) for one in actions)


def test_a_blanked_theorem_gets_the_same_search_whatever_its_proof_on_disk(tmp_path):
    def text(proof):
        return f"import Demo.Above\ntheorem not_nine (k : Nat) : weight k ≠ 9 := by {proof}\n"

    project = project_with(tmp_path, Above=THREE_USES, Use=text("parity k"))
    lake(project, "build")
    first = searched(project, tmp_path / "first")
    write(project / "Demo" / "Use.lean", text("have := sum_not_eleven k; omega"))
    lake(project, "build")
    assert "recall_imported" in {rule for rule, *_ in first}
    assert searched(project, tmp_path / "second") == first


def test_repair_uses_the_steps_of_the_proofs_above(tmp_path):
    text = THREE_USES + "theorem goal (k : Nat) : weight k ≠ 5 := by\n      exact gone k\n"
    project = project_with(tmp_path, Use=text)
    sidelemma("repair", "Demo/Use.lean", "--write", "--time=60", cwd=project)
    assert "parity k" in (project / "Demo" / "Use.lean").read_text("utf-8")
    lake(project, "build")
