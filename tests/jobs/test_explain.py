"""Attributing errors. Plain Lean has the last word on every repair and refutation."""

import textwrap
from dataclasses import replace

import pytest

from harness import lean_messages, sidelemma, write
from model_harness import HARD, HARD_PROOF, assert_compiles
from scripted import lean
from sidelemma import api
from sidelemma_lean.backend import Policy, Rejection
from sidelemma_lean.certify import certify_repair
from sidelemma_lean.source.comments import comments_in

pytestmark = pytest.mark.warm


async def explain(pool, folder, text, models=None, **given):
    snapshot = api.Snapshot(folder / "A.lean", textwrap.dedent(text).lstrip("\n"))
    settings = api.Settings(**{"time": 20} | given)
    return [one async for one in api.explain(pool, snapshot, settings, models=models)]


REPAIRS = {
    "a near name": (
        "theorem t (xs : List Nat) : xs.reverse.length = xs.length := List.lenght_reverse",
        ":= List.length_reverse",
    ),
    "a namespace": ("theorem t (a b : Nat) : a * b = b * a := mul_comm a b", "Nat.mul_comm a b"),
    "a Lean 3 lambda": (
        "theorem t (p q : Prop) (h : p → q) : ¬ q → ¬ p :=\n  λ n x, n (h x)",
        "  fun n x => n (h x)\n\n",
    ),
    "a Lean 3 block": (
        "theorem t (p q : Prop) : p → q → p :=\nbegin\n  intros a b,\n  exact a,\nend",
        ":= by\n  intros a b\n  exact a\n",
    ),
    "a stand-in": ("theorem t (a b : Nat) (h : a < b) : a ≤ b := by linarith", "by omega\n"),
    "indentation": ("theorem t (a : Nat) : a + 0 = a := by\n    skip\n  rfl", "skip\n    rfl"),
    "a bracket": ("theorem t (a b : Nat) : a + b = b + a := by\n  omega)", "by\n  omega\n"),
    "a missing by": ("theorem t (a b : Nat) : a + b = b + a :=\n  omega", ":= by\n  omega"),
    "a direction": (
        "theorem t (f : Nat → Nat) (a : Nat) (h : f 0 = a) (g : f (f 0) = 1) : f a = 1 := by\n"
        "  rw [h]\n  exact g",
        "rw [← h]",
    ),
    "a surplus tactic": ("theorem t (a : Nat) : a + 0 = a := by\n  simp\n  rfl", "  simp\n\n"),
    "a missing case": (
        "theorem t (n : Nat) : 0 + n = n := by\n  induction n with\n  | zero => rfl",
        "  | zero => rfl\n  | succ",
    ),
    "a measure": (
        "def up (i n : Nat) : Nat := if i < n then up (i + 1) n else i\ntermination_by i + n",
        "termination_by n - i",
    ),
    "a step deep in nested blocks": (
        "theorem t (a b : Nat) : a + b = b + a := by\n  " + "(" * 24 + "linarith" + ")" * 24,
        "(omega)",
    ),
    "one step": (
        "theorem t (a b : Nat) : a + b + 0 = b + a := by\n"
        "  have h : a + b = b + a := by trivial\n  exact h",
        "\n  exact h\n",
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", REPAIRS)
async def test_the_smallest_repair(pool, tmp_path, kind, newline):
    broken, expected = REPAIRS[kind]
    above, below = "-- 𝔸\n", "\n\n/-- Next. -/\ntheorem next : True := trivial\n"
    text = (above + broken + below).replace("\n", newline)
    snapshot = api.Snapshot(tmp_path / "A.lean", text)
    (one,) = [one async for one in api.explain(pool, snapshot, api.Settings(time=30))]
    assert (one.kind, one.basis, type(one.repair)) == ("syntax", "certified", api.Repair)
    mended = one.repair.result.text
    assert mended.count(newline) == mended.count("\n")
    mended = mended.replace(newline, "\n")
    assert expected in mended and mended.startswith(above) and mended.endswith(below)
    if newline == "\n":
        assert_compiles(tmp_path, mended)


async def test_a_false_statement_with_its_sides_and_a_rescue(pool, tmp_path):
    text = "theorem t (a b : Nat) : a - b + b = a := by omega\n"
    (one,) = await explain(pool, tmp_path, text)
    assert (one.kind, one.basis, one.step, one.repair) == ("math", "certified", None, None)
    assert (one.counterexample, one.sides) == ({"a": "0", "b": "1"}, ("1", "0"))
    assert one.rescue == "b ≤ a"
    assert_compiles(tmp_path, one.refutation)


async def test_a_fault_at_the_border_of_a_definition(pool, tmp_path):
    text = """
        def fee (n : Nat) : Nat := if n ≤ 70000 then n / 7 else (n - 70000) / 2
        theorem t (a b : Nat) (h : a ≤ b) : fee a ≤ fee b := by simp [fee]
        """
    (one,) = await explain(pool, tmp_path, text)
    assert one.counterexample == {"a": "7", "b": "70001"}
    assert one.rescue != "a ≤ b"


@pytest.mark.parametrize(
    ("proof", "step"),
    [
        ("(a : Nat) : a ≤ a + 1 := by\n  have h : 0 < a := by omega\n  omega", "0 < a"),
        (
            "(a : Nat) : a ≤ 2 * a + 1 :=\n  calc a ≤ a * a - 1 := by omega\n  _ ≤ _ := sorry",
            "a * a - 1",
        ),
        (
            "(a : Nat) : 0 < a + 1 := by\n  obtain ⟨h, _⟩ : 0 < a ∧ True := by simp\n  omega",
            "0 < a ∧ True",
        ),
        ("(a : Nat) : ∃ b, a < b := ⟨a, by omega⟩", "⟨a, by omega⟩"),
        ("(a : Nat) : 0 < a ∨ a ≤ a := by\n  left\n  omega", "left"),
    ],
)
async def test_a_false_step_of_a_true_theorem_is_math(pool, tmp_path, proof, step):
    (one,) = await explain(pool, tmp_path, f"theorem t {proof}\n")
    assert (one.kind, one.basis, one.repair) == ("math", "certified", None)
    assert step in one.step


async def test_a_broken_neighbour_is_no_evidence(pool, tmp_path):
    text = """
        opaque f : Nat → Nat
        @[simp] theorem unproved (n : Nat) : f n = 0 := sorry
        theorem t : f 1 = 0 := by decide
        theorem u : f 2 = 1 := by decide
        """
    found = await explain(pool, tmp_path, text, time=1)
    assert [(one.kind, one.basis, one.repair) for one in found] == [("syntax", "default", None)] * 2
    assert "Nothing was shown either way" in found[0].summary


async def test_errors_that_follow_are_grouped_under_their_cause(pool, tmp_path):
    text = """
        def twice (n : Nat) : Nta := n + n
        theorem a : twice 1 = 2 := by decide
        theorem b : twice 2 = 4 := by decide
        theorem c : 1 = 2 := by decide
        """
    first, second = await explain(pool, tmp_path, text, time=1)
    assert {error.position.line for error in first.errors} == {1, 2, 3}
    assert (first.declaration, second.declaration, second.kind) == ("twice", "c", "math")


async def test_text_that_is_no_command_is_not_blamed_on_its_neighbours(pool, tmp_path):
    text = """
        open Nat

        lemma a (n : Nat) : n = n := rfl

        theorem b (n : Nat) : n ≤ n + 1 := by linarith
        """
    stray, other = await explain(pool, tmp_path, text)
    assert (stray.position.line, stray.basis, type(stray.repair)) == (3, "default", api.Suggestion)
    assert (other.declaration, other.basis) == ("b", "certified")


@pytest.mark.parametrize(
    "new",
    [
        "theorem t (a : Nat) : a = a := rfl",
        "theorem t (a : Nat) (h : False) : a + 1 = a := h.elim",
        "theorem t (a : Nat) : a + 1 = a := sorry",
        "axiom x : False\ntheorem t (a : Nat) : a + 1 = a := x.elim",
        "theorem u : True := trivial",
    ],
)
async def test_a_repair_cannot_change_what_is_claimed(pool, tmp_path, new):
    snapshot = api.Snapshot(tmp_path / "A.lean", "theorem t (a : Nat) : a + 1 = a := rfl\n")
    async with pool.lease(snapshot) as lease:
        (fault,) = await lease.backend.faults(snapshot, api.Span(0, 9), Policy())
        edited = api.Snapshot(snapshot.path, new + "\n")
        found = await certify_repair(lease.backend, fault, edited, Policy())
    assert not isinstance(found, api.Repair)


async def test_a_repair_cannot_leave_stray_text_behind(pool, tmp_path):
    snapshot = api.Snapshot(tmp_path / "A.lean", "theorem t : True → True := λ h, h\n")
    async with pool.lease(snapshot) as lease:
        (fault,) = await lease.backend.faults(snapshot, api.Span(0, 9), Policy())
        assert fault.span.stop == len(snapshot.text)
        short = replace(fault, span=api.Span(0, snapshot.text.index(",")))
        edited = api.Snapshot(snapshot.path, "theorem t : True → True := id, h\n")
        assert isinstance(await certify_repair(lease.backend, short, edited, Policy()), Rejection)


BEYOND_SEARCH = HARD.replace("sorry", "simp")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (["It needs more.\nVerdict: MATH"], ("math", "judged", False)),
        (["Too weak.\nVerdict: SYNTAX", lean("exact nothing")], ("syntax", "judged", False)),
        (["Too weak.\nVerdict: SYNTAX", lean(HARD_PROOF)], ("syntax", "certified", True)),
        (["Who knows?", lean("exact nothing")], ("syntax", "default", False)),
    ],
)
async def test_a_model_has_a_say_only_on_the_rest(pool, tmp_path, model, script, expected):
    model.says(*script)
    text = "theorem f : 1 = 2 := by decide\n" + BEYOND_SEARCH
    async with api.Models(api.Settings()) as models:
        false, hard = await explain(pool, tmp_path, text, models, time=0.3, attempts=1)
    assert (false.basis, len(model.requests)) == ("certified", len(script))
    assert (hard.kind, hard.basis, hard.repair is not None) == expected
    assert ("opinion" in hard.summary) == (hard.basis == "judged")


def test_the_command_writes_repairs_and_nothing_else(tmp_path):
    text = """
        theorem a (n : Nat) : n ≤ n + 1 := by linarith

        theorem b (n : Nat) : n - 1 + 1 = n := by omega

        theorem c (n : Nat) : n * 1 = n := mul_one n
        """
    file = write(tmp_path / "A.lean", text)
    before = file.read_bytes()
    run = sidelemma("explain", "A.lean", "--format=json", cwd=tmp_path)
    assert (run.code, file.read_bytes()) == (1, before)
    assert [(r["line"], r["kind"], "repair" in r, "counterexample" in r) for r in run.results] == [
        (1, "syntax", True, False),
        (3, "math", False, True),
        (5, "syntax", True, False),
    ]
    assert sidelemma("explain", "A.lean", "--line", "5", "--write", cwd=tmp_path).code == 0
    assert [m["pos"]["line"] for m in lean_messages(file)][-1] == 3
    assert sidelemma("explain", "A.lean", "--write", cwd=tmp_path).code == 1
    assert [m["pos"]["line"] for m in lean_messages(file)] == [3]


async def test_errors_are_mended_in_place_one_after_another(pool, tmp_path):
    text = """\
theorem t (xs ys : List Nat) : (xs ++ ys).reverse.length = ys.length + xs.length := by
  -- reversing keeps the length
  rw [List.lenght_reverse] -- first
  skip /- now split -/
  rw [List.length_apend]
  exact Nat.add_com _ _
"""
    (one,) = await explain(pool, tmp_path, text)
    mended = text.replace("lenght", "length").replace("apend", "append").replace("_com", "_comm")
    assert (one.repair.result.text, one.new_proof) == (mended, None)


@pytest.mark.parametrize(
    "proof",
    [
        "by\n  -- one\n  apply Nat.le_refl -- two\n  /- three -/ done",
        "by\n  skip\n  exact rfl -- one\n  -- two\n  rfl -- three",
        "-- one\n  ⟨a, /- two -/ b⟩ -- three",
        "\nbegin\n  -- one: λ x, nat.succ\n  exact nat.add_comm a b, -- two,\nend -- three",
    ],
)
async def test_a_repair_keeps_every_comment(pool, tmp_path, proof):
    text = f"theorem t (a b : Nat) : a + b = b + a := {proof}\n"
    (one,) = await explain(pool, tmp_path, text)
    comments = [[c.text for c in comments_in(side)] for side in (text, one.repair.result.text)]
    assert comments[0] == comments[1]
    assert_compiles(tmp_path, one.repair.result.text)


async def test_a_replaced_proof_is_called_that(pool, tmp_path):
    text = "theorem t (a b : Nat) : a + b = b + a := by\n  apply Nat.le_refl\n  done\n"
    (one,) = await explain(pool, tmp_path, text)
    assert one.new_proof == "by\n  omega"
    assert one.summary.endswith("replaces the whole proof with:\nby\n  omega")


async def test_a_proof_that_was_left_out_for_speed_causes_no_error(pool, tmp_path):
    text = """
        theorem t : 0 < 1 := Nat.one_pos
        def first : Fin 1 := ⟨0, t⟩
        #eval first
        /-- info: 't' does not depend on any axioms -/
        #guard_msgs in #print axioms t
        """
    assert await explain(pool, tmp_path, text) == []


async def test_a_wrong_invariant_is_mathematics_though_the_theorem_is_true(pool, tmp_path):
    text = """
        import Std.Tactic.Do
        open Std.Do
        def total (xs : List Nat) : Nat := Id.run do
          let mut sum := 0
          for x in xs do
            sum := sum + x
          return sum
        theorem t (xs : List Nat) : total xs = xs.sum := by
          generalize h : total xs = r
          apply Id.of_wp_run_eq h
          mvcgen
          invariants
          · ⇓⟨cursor, sum⟩ => ⌜sum = cursor.prefix.length⌝
          with grind
        """
    (result,) = await explain(pool, tmp_path, text)
    assert (result.kind, result.basis) == ("math", "certified")


def test_a_guess_that_the_repair_does_not_make_is_not_told(tmp_path):
    text = (
        "theorem t (n : Nat) : 2 * n + 1 ≠ 2 * (n + 3) := by\n  intro h\n  exact Nat.odd_ne_even h"
    )
    write(
        tmp_path / "A.lean", text + "\nopaque P : Prop\ntheorem u : P ∧ P := by exact ⟨laws, x⟩\n"
    )
    said = sidelemma("explain", "A.lean", "--time=2", cwd=tmp_path).stdout
    assert "should be" not in said and "syntax (certified) t" in said and ": unknown u" in said
