"""Places for a hole that the acceptance cases leave out."""

import pytest

from harness import lean_messages, prove

FILLED = {
    "decreasing_by": """
        def half (n : Nat) : Nat := if h : n < 2 then 0 else half (n - 2) + 1
        termination_by n
        decreasing_by sorry
        """,
    "lexicographic measure": """
        def ack : Nat → Nat → Nat
          | 0, n => n + 1
          | m + 1, 0 => ack m 1
          | m + 1, n + 1 => ack m (ack (m + 1) n)
        termination_by m n => (m, n)
        decreasing_by all_goals sorry
        """,
    "do block": """
        def firstOr (a : Array Nat) : IO Nat := do
          if h : 0 < a.size then
            have : 1 ≤ a.size := sorry
            return a[0]'sorry
          return 0
        """,
    "instance field": """
        instance : Std.Associative (fun a b : Nat => a + b) where
          assoc := by admit
        """,
    "goal fixed by later text": """
        theorem viaTrans (a b : Nat) (h : a + 1 ≤ b) : a ≤ b := by
          apply Nat.le_trans
          sorry
          exact h
        """,
    "proof that Lean discards": """
        theorem unused (n : Nat) : n = n := by
          suffices _h : 0 ≤ n by rfl
          sorry
        """,
    "partial def": "partial def f (n : Nat) : Fin 3 := if n = 0 then ⟨1, sorry⟩ else f (n - 1)",
    "goals that need different proofs": """
        theorem both (p : Prop) (xs : List Nat) (n : Nat) (h : p → 3 < n) (hp : p) :
            (∀ b : Bool, (!!b) = b) ∧ xs.reverse.reverse = xs ∧ p := by
          refine ⟨?_, ?_, ?_⟩ <;> sorry
        """,
    "several lines after a semicolon": """
        def copy : List Nat → List Nat
          | [] => []
          | x :: rest => x :: copy rest
        theorem copied : (∀ xs, copy xs = xs) ∧ True := by constructor; sorry; trivial
        """,
    "no final newline": "example : 1 < 2 := sorry",
}


@pytest.mark.parametrize("name", FILLED)
def test_filled(name, tmp_path):
    run, _ = prove(tmp_path, FILLED[name], "--time=30")
    assert set(run.statuses) == {"proved"}, run.results
    messages = lean_messages(tmp_path / "A.lean")
    assert [
        m["data"] for m in messages if m["severity"] == "error" or m["kind"] == "hasSorry"
    ] == []


def test_abandoned_branch_is_unreached(tmp_path):
    run, _ = prove(tmp_path, "theorem t (n : Nat) : n = n := by\n  first | (sorry; fail) | rfl\n")
    assert [(r["status"], r["reason"]) for r in run.results] == [("skipped", "unreached")]


def test_quoted_sorry_is_no_hole(tmp_path):
    run, _ = prove(tmp_path, 'macro "later" : tactic => `(tactic| sorry)\n')
    assert (run.code, run.results) == (0, [])


def test_errors_spoil_only_their_own_holes(tmp_path):
    text = """
        theorem neighbour (a b : Nat) : a + 0 = a ∧ b = 3 := by
          constructor
          · sorry
          · exact nonsense
        theorem unparsed (a : Nat) : a = a := by
          rw ]
          sorry
        theorem unstated (a : Nat) : missing a = a := sorry
        theorem fine (a : Nat) : a ≤ a + 2 := sorry
        """
    run, _ = prove(tmp_path, text)
    assert run.statuses == ["proved", "error", "error", "proved"]
    assert "line 6" in run.results[1]["reason"]


def test_names_are_as_the_user_writes_them(tmp_path):
    text = """
        namespace Shop
        private theorem hidden : 1 < 2 := sorry
        theorem _root_.top : 1 < 2 := helper where helper : 1 < 2 := sorry
        example : 1 < 2 := sorry
        def later : Nat := sorry
        """
    run, _ = prove(tmp_path, text)
    assert [r["declaration"] for r in run.results] == [
        "Shop.hidden",
        "top.helper",
        "example",
        "Shop.later",
    ]


def test_linters_pass_over_finished_theorems(tmp_path):
    text = """
        import Lean
        run_cmd Lean.Elab.Command.addLinter { run := fun stx => do
          if let some name := stx.find? (·.isOfKind ``Lean.Parser.Command.declId) then
            IO.FS.writeFile s!"{name[0].getId}.linted" "" }
        theorem finished : 2 < 3 := by omega
        theorem unfinished : 1 < 2 := by sorry
        """
    run, _ = prove(tmp_path, text)
    assert run.statuses == ["proved"]
    assert [path.stem for path in tmp_path.glob("*.linted")] == ["unfinished"]
