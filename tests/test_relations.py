"""Claims about inductive relations, whose states and contexts are functions."""

from harness import lean_messages, prove, write

LANGUAGE = """
def Store := Nat → Nat
def Store.put (σ : Store) (x v : Nat) : Store := fun y => if y = x then v else σ y
inductive Cmd | skip | inc (x : Nat) | seq (a b : Cmd) | until (x : Nat) (body : Cmd)
inductive Runs : Cmd → Store → Store → Prop
  | skip : Runs .skip σ σ
  | inc : Runs (.inc x) σ (σ.put x (σ x + 1))
  | seq : Runs a σ τ → Runs b τ ρ → Runs (.seq a b) σ ρ
  | stop : σ x ≠ 0 → Runs (.until x b) σ σ
  | again : σ x = 0 → Runs b σ τ → Runs (.until x b) τ ρ → Runs (.until x b) σ ρ
inductive Drops : Cmd → Cmd → Prop
  | first : Drops (.seq .skip b) b
  | left : Drops a a' → Drops (.seq a b) (.seq a' b)
  | right : Drops b b' → Drops (.seq a b) (.seq a b')
"""
FALSE = [
    "(h : Runs c σ τ) : τ 0 = σ 0",
    "(h : Drops a b) (k : Drops a c) : b = c",
    "(σ : Store) (x a b : Nat) : (σ.put x a).put x b = σ.put x a",
    "(a b : Cmd) : ∃ c, Drops (.seq a b) c",
    "(c : Cmd) (σ : Store) : ∃ τ, Runs c σ τ",
]
TRUE = [
    "(h : Runs (.seq (.seq a b) c) σ τ) : Runs (.seq a (.seq b c)) σ τ",
    "(h : Runs (.until x b) σ τ) : τ x ≠ 0",
    ": ∃ τ, Runs (.seq (.until 1 (.inc 1)) (.inc 2)) (fun _ => 0) τ",
    ": ¬ ∀ a b c, Drops a b → Drops a c → b = c",
]


def examples(statements):
    return LANGUAGE + "".join(f"example {one} := by sorry\n" for one in statements)


def complaints(file):
    return [m["data"] for m in lean_messages(file) if m["severity"] != "information"]


def test_a_false_claim_is_refuted_by_a_derivation(tmp_path):
    run, _ = prove(tmp_path, examples(FALSE), "--time=12")
    assert run.statuses == ["refuted"] * len(FALSE)
    assert run.results[3]["counterexample"] == {"a": "Cmd.inc 0", "b": "Cmd.skip"}
    checks = "\n".join(result["refutation"] for result in run.results)
    messages = lean_messages(write(tmp_path / "Check.lean", LANGUAGE + checks))
    assert [m for m in messages if m["severity"] == "error" or m["kind"] == "hasSorry"] == []


def test_a_true_one_is_proved_with_no_warning(tmp_path):
    run, _ = prove(tmp_path, examples(TRUE), "--time=60")
    assert run.statuses == ["proved"] * len(TRUE)
    assert complaints(tmp_path / "A.lean") == []


def test_the_few_names_that_are_drawn_are_not_taken_for_all_strings(tmp_path):
    text = """
        def other (a b c : Option String) (d : Option String) := d ≠ a ∧ d ≠ b ∧ d ≠ c ∧ d ≠ none
        example (a b c : Option String) : ∃ d, other a b c d := by sorry
        """
    (result,) = prove(tmp_path, text, "--time=2")[0].results
    assert result["status"] != "refuted" and result["warnings"] == []
