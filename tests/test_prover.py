"""The search as a user meets it. Its rules have their own tests, in Lean: see `test_rules`."""

import os
import re
import uuid

import pytest

from harness import ROOT, lake, lake_project, lean_messages, prove, sidelemma, write
from sidelemma_lean.cache import cache_folder

FLATTEN = """
inductive Tree where
  | tip
  | fork (left : Tree) (label : Nat) (right : Tree)

def Tree.labels : Tree → List Nat
  | .tip => []
  | .fork l v r => l.labels ++ v :: r.labels

def Tree.collect : Tree → List Nat → List Nat
  | .tip, found => found
  | .fork l v r, found => l.collect (v :: r.collect found)

/-- The fast traversal is right. -/
@[simp] theorem collect_nil (t : Tree) : t.collect [] = t.labels := by
  sorry
"""

GOALS = {
    "accumulator": FLATTEN,
    "lemmas in a namespace of a module": "module\npublic section\nnamespace Forest\n" + FLATTEN,
    "lemmas with universes": """
        def onto {α : Type _} : List α → List α → List α
          | [], done => done
          | x :: xs, done => onto xs (x :: done)
        theorem t {α : Type _} (xs : List α) : onto xs [] = xs.reverse := by
          sorry
        """,
}


@pytest.mark.parametrize("name", GOALS)
def test_proved_and_fit_for_review(name, tmp_path):
    run, after = prove(tmp_path, GOALS[name], "--time=90")
    assert run.statuses == ["proved"], run.results
    assert [message["data"] for message in lean_messages(tmp_path / "A.lean")] == []
    assert max(map(len, after.split("\n"))) <= 100
    assert "✝" not in after
    assert not re.search(r"^( *)simp(_all)?( \[.*\])?\n\1[a-z]", after, re.MULTILINE), after
    for lemma in run.results[0]["lemmas"]:
        assert after.count(re.split(r"[ .]", lemma)[2]) > 1


def test_lemmas_stand_before_the_docstring_and_take_no_name_in_use(tmp_path):
    first, _ = prove(tmp_path, FLATTEN, "--time=90")
    name = first.results[0]["lemmas"][-1].split()[2]
    run, after = prove(tmp_path, f"{FLATTEN}\ntheorem {name} : True := trivial\n", "--time=90")
    assert run.results[0]["lemmas"][-1] + "\n\n/-- The fast traversal" in after
    assert lean_messages(tmp_path / "A.lean") == []


def test_an_outright_proof_is_preferred_to_a_sorried_lemma(tmp_path):
    text = """
        def twice : Nat → Nat
          | 0 => 0
          | n + 1 => twice n + 2
        @[simp] theorem shortcut (n : Nat) : twice n = 2 * n := sorry
        theorem t (n : Nat) : twice n % 2 = 0 := sorry
        """
    assert prove(tmp_path, text, "--decl=t", "--time=90")[0].statuses == ["proved"]


def test_a_failure_shows_how_far_it_got(tmp_path):
    text = "opaque p : Nat → Prop\ntheorem t (n : Nat) : n ≤ n + 1 ∧ p n := sorry\n"
    (result,) = prove(tmp_path, text, "--time=12")[0].results
    assert result["status"] == "open"
    assert [goal.rpartition("⊢ ")[2] for goal in result["partial"]["goals"]] == ["p n"]
    assert result["partial"]["proof"].count("sorry") == 1


def tactics_project(folder, goal):
    """The axiom is private, so only the project's tactics can use it."""
    tactics = """
        opaque magic : Nat
        private axiom secret : magic * 2 = 10
        macro "ring" : tactic => `(tactic| exact secret)
        macro "house_rule" : tactic => `(tactic| (have := secret; omega))
        """
    return lake_project(
        folder, {"Tactics": tactics, "Use": f"import Demo.Tactics\nexample : {goal} := sorry\n"}
    )


def proof_in(project):
    run = sidelemma(
        "prove", "Demo/Use.lean", "--build", "--no-cache", "--time=5", "--format=json", cwd=project
    )
    return run.results[0].get("proof")


def test_a_known_tactic_is_used_where_it_exists_unless_avoided(tmp_path):
    project = tactics_project(tmp_path, "magic * 2 = 10")
    assert proof_in(project) == "by ring"
    write(project / "sidelemma.toml", 'avoid_tactics = ["ring"]')
    assert proof_in(project) is None


def test_the_settings_add_a_projects_tactic(tmp_path):
    project = tactics_project(tmp_path, "magic < 6")
    assert proof_in(project) is None
    write(project / "sidelemma.toml", 'tactics = ["no_such_tactic", "house_rule"]')
    assert proof_in(project) == "by house_rule"


def test_a_trace_shows_each_attempt_though_the_result_is_stored(tmp_path):
    write(tmp_path / "A.lean", FLATTEN)
    sidelemma("prove", "A.lean", "--time=90", cwd=tmp_path)
    run = sidelemma("prove", "A.lean", "--time=90", "--trace", "--format=json", cwd=tmp_path)
    assert run.statuses == ["proved"]
    assert "#0 ⊢ t.collect [] = t.labels" in run.stderr
    assert re.search(r"(?m)^ +[\d.]+ ms +omega +failed +omega$", run.stderr)
    assert re.search(r"(?m)^ +[\d.]+ ms +induction +→ #\d+ #\d+ +induction t$", run.stderr)


def test_eval_counts_the_proofs_of_each_rule_and_can_switch_one_off(tmp_path):
    write(tmp_path / "A.lean", "example (a b : Nat) (h : a < b) : a + 1 ≤ b + 3 := sorry\n" * 2)

    def proofs(*flags):
        rules = sidelemma("eval", "A.lean", "--format=json", *flags, cwd=tmp_path).json["rules"]
        return {one["rule"]: one["proofs"] for one in rules if one["tries"]}

    assert proofs() == {"rfl": 0, "assumption": 0, "omega": 2}
    without = proofs("--avoid-rule=omega")
    assert "omega" not in without and 2 in without.values()


def test_an_unknown_rule_is_refused_with_the_list_that_the_manual_has(tmp_path):
    (result,) = prove(tmp_path, "example : True := sorry", "--avoid-rule=omgea")[0].results
    refusal, _, names = result["reason"].partition(" The rules are: ")
    assert refusal == "`avoid_rules` names `omgea`, which is no rule."
    manual = (ROOT / "docs" / "reference" / "search.md").read_text("utf-8")
    assert [name for name in names.split(", ") if f"`{name.split()[0]}`" not in manual] == []


def test_a_rule_of_an_earlier_release_draws_one_warning(tmp_path):
    run, _ = prove(tmp_path, "example : True := sorry\n" * 2, "--avoid-rule=chain")
    assert run.statuses == ["proved"] * 2
    assert run.stderr.count("no longer has the rule `chain`; take it out of `avoid_rules`") == 1


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("opaque p : Prop\nexample : p", "nothing more to try; it could not be tested"),
        ("example (a b : Nat) (h : 0 < b) : a ^ 4 ≠ 7 * b ^ 4", "; it passed its tests"),
        (
            "import Std.Tactic.BVDecide\n"
            "example (x y : BitVec 8) : (x &&& y) + (x ||| y) + (x ^^^ y) = (x ||| y) <<< 1",
            "; it can be proved with `--allow-native`",
        ),
    ],
)
def test_an_open_goal_says_why(tmp_path, text, ending):
    seconds = 30 if "opaque" in text else 1
    (result,) = prove(tmp_path, f"{text} := sorry", f"--time={seconds}")[0].results
    assert result["status"] == "open" and result["reason"].endswith(ending)


def test_a_dead_end_is_not_the_furthest_attempt(tmp_path):
    text = """
        opaque p : Nat → Prop
        example (h : ¬ p 0) : ∃ n, n = n + 0 ∧ p n := sorry
        """
    (result,) = prove(tmp_path, text, "--time=1")[0].results
    assert result["status"] == "open"
    assert "⊢ False" not in str(result.get("partial"))


def test_a_proof_with_no_warning_is_preferred(tmp_path):
    text = """
        opaque p : Nat → Prop
        axiom p_all (n : Nat) : p n
        theorem t (n : Nat) : p n := by
          sorry
        """
    write(tmp_path / "sidelemma.toml", 'tactics = ["simp only [p_all, Nat.add_comm]"]')
    run, _ = prove(tmp_path, text, "--time=90")
    assert (run.statuses, lean_messages(tmp_path / "A.lean")) == (["proved"], [])


def test_a_simp_lemma_whose_proof_was_skipped_is_no_condition(tmp_path):
    """Its proof makes a lemma too, so the one for `simp` gets another number in a full run."""
    text = """
        set_option Elab.async false
        opaque Good : Nat → Prop
        axiom good_succ (n : Nat) : Good (n + 1) ↔ Good n
        @[simp] theorem good_two (n : Nat) : Good (n + 2) ↔ Good n := by simp only [good_succ]
        theorem twice (n : Nat) : Good (n + 2 + 2) ↔ Good n := by sorry
    """
    run, _ = prove(tmp_path, text)
    assert run.statuses == ["proved"]


def test_an_index_that_was_cut_short_is_made_again(tmp_path):
    text = "example (a b c : Nat) (h : Nat.Coprime a b) (k : a ∣ b * c) : a ∣ c := sorry\n"
    write(tmp_path / "lakefile.toml", 'name = "demo"\n[[lean_lib]]\nname = "Own"\n')
    name = f"own_{uuid.uuid4().hex}"  # No earlier run has indexed it.
    write(tmp_path / "Own.lean", f"theorem {name} : 1 > 0 := by decide\n")
    lake(tmp_path, "build", "Own")
    assert prove(tmp_path, f"import Own\n{text}", "--time=60")[0].statuses == ["proved"]
    indexes = cache_folder().glob("worker/*/premises/*/project/*.index")
    (index,) = (index for index in indexes if name.encode() in index.read_bytes())
    size = index.stat().st_size
    os.truncate(index, size // 2)
    assert prove(tmp_path, f"import Own\n{text}", "--time=60")[0].statuses == ["proved"]
    assert index.stat().st_size == size


def test_the_lemma_that_is_the_goal_is_named(tmp_path):
    text = "example (a b : Nat) : a.gcd b * a.lcm b = a * b := by sorry\n"
    assert prove(tmp_path, text)[1] == text.replace("sorry", "exact Nat.gcd_mul_lcm a b")
