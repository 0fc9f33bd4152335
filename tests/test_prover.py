"""One goal for each technique of the search. Plain Lean must take each proof with no warning."""

import re

import pytest

from harness import lake_project, lean_messages, prove, sidelemma, write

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
    "generalised induction": """
        def sumOnto : List Nat → Nat → Nat
          | [], total => total
          | x :: xs, total => sumOnto xs (total + x)
        theorem t (xs : List Nat) (n : Nat) : sumOnto xs n = n + xs.sum := by
          sorry
        """,
    "functional induction": """
        def halve (n : Nat) : Nat := if n < 2 then 0 else halve (n - 2) + 1
        theorem t (n : Nat) : halve n = n / 2 := by
          sorry
        """,
    "rule induction": """
        inductive Steps : Nat → Nat → Prop
          | stay (n : Nat) : Steps n n
          | hop {a b : Nat} : Steps a b → Steps a (b + 3)
        theorem t (b : Nat) (h : Steps 1 b) : b % 3 = 1 := by
          sorry
        """,
    "nested type": """
        inductive Folder where
          | mk (files : Nat) (inside : List Folder)
        mutual
        def Folder.total : Folder → Nat
          | .mk files inside => files + totalAll inside
        def totalAll : List Folder → Nat
          | [] => 0
          | f :: rest => f.total + totalAll rest
        end
        mutual
        def Folder.twice : Folder → Nat
          | .mk files inside => 2 * files + twiceAll inside
        def twiceAll : List Folder → Nat
          | [] => 0
          | f :: rest => f.twice + twiceAll rest
        end
        theorem t (f : Folder) : f.twice = 2 * f.total := by
          sorry
        """,
    "witness by evaluation": "theorem t : ∃ n : Nat, n * n + n = 132 := by\n  sorry\n",
    "extensionality": """
        def shift (k : Nat) (f : Nat → Nat) : Nat → Nat := fun n => f (n + k)
        theorem t (f : Nat → Nat) : shift 1 (shift 2 f) = shift 3 f := by
          sorry
        """,
    "explored equation": """
        inductive Tally where
          | none
          | more (rest : Tally)
        def Tally.join : Tally → Tally → Tally
          | .none, b => b
          | .more a, b => .more (a.join b)
        theorem t (a b : Tally) : a.join b = b.join a := by
          sorry
        """,
    "membership law": """
        def weave : List Nat → List Nat → List Nat
          | [], ys => ys
          | x :: xs, ys => weave xs (x :: ys ++ [x])
        theorem t (xs ys : List Nat) (h : 7 ∈ weave (weave xs ys) xs) : 7 ∈ xs ∨ 7 ∈ ys := by
          sorry
        """,
    "the file's own lemmas": """
        opaque cost : Nat → Nat
        axiom cost_double (n : Nat) : cost (2 * n) = cost n + 1
        axiom cost_one : cost 1 = 0
        theorem t (n : Nat) : cost (2 * (2 * n)) = cost n + 2 := by
          sorry
        """,
    "a library lemma": "theorem t (a b : Nat) : Nat.gcd a b * Nat.lcm a b = a * b := by\n  sorry\n",
    "laws of a class": """
        class Semi (M : Type) extends Mul M where
          assoc : ∀ a b c : M, a * b * c = a * (b * c)
        theorem t {M : Type} [Semi M] (h : ∀ a : M, a * a = a) (a b : M) :
            a * (b * a) * b = a * b := by
          sorry
        """,
    "residues": "theorem t (n : Nat) : (n * n + 1) % 3 ≠ 0 := by\n  sorry\n",
    "squares": "theorem t (x y : Int) : 2 * x * y ≤ x ^ 2 + y ^ 2 := by\n  sorry\n",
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
