"""Each job under `import Mathlib`, in the project that SIDELEMMA_MATHLIB names."""

import json
import re
import subprocess

import pytest

from harness import CASES, prove, sidelemma, write
from scripted import lean
from sidelemma import api
from sidelemma.core.events import Searched

pytestmark = pytest.mark.slow


def messages(file):
    command = ["lake", "lean", file, "--", "--json"]
    done = subprocess.run(command, cwd=file.parent.parent, capture_output=True)
    return [json.loads(line)["data"] for line in done.stdout.splitlines() if line[:1] == b"{"]


RULES = (CASES / "mathlib/Rules.lean").read_text("utf-8")
HELPERS = {"reshape", "simplify", "grind", "decide +kernel", "products", "counting_induction"}


@pytest.mark.parametrize("rule", re.findall(r"(?m)^theorem (\w+)", RULES))
async def test_each_rule_proves_its_theorem(pool, in_mathlib, rule):
    """Where other rules get there first, they are switched off."""
    snapshot, rivals = api.Snapshot(in_mathlib / "A.lean", RULES), set()
    for _ in range(6):
        events, settings = [], api.Settings(time=40, cache=False, avoid_rules=tuple(rivals))
        search = api.prove(pool, snapshot, settings, declaration=rule, listener=events.append)
        assert [result.status async for result in search] == ["proved"]
        used = {name for event in events if isinstance(event, Searched) for name in event.rules}
        if rule in used:
            break
        rivals |= used - HELPERS
    assert rule in used


def test_a_module_passes_the_linters_and_is_translated(in_mathlib):
    text = """
        module

        public import Mathlib

        /-! Proofs that Mathlib would take. -/

        set_option linter.mathlibStandardSet true

        public section

        @[to_additive]
        theorem mul_swap {M : Type*} [CommMonoid M] (a b c : M) : a * (b * c) = c * (b * a) := by
          sorry

        @[to_dual]
        theorem mem_Iic_of_lt {α : Type*} [Preorder α] {a b c : α} (h : a < b) (k : b < c) :
            a ∈ Set.Iic c := by
          sorry

        theorem squares (a b c : ℝ) (h : 0 < a ∧ 0 < b ∧ 0 < c) : 4 * a * b * c ≤ c * (a + b) ^ 2 := by
          sorry

        theorem two_cases (n : ℕ) : n ^ 2 % 3 = 0 ∨ n ^ 2 % 3 = 1 := by
          sorry
    """  # noqa: E501
    run, _ = prove(in_mathlib, text.rstrip(" "), "--time=60")
    assert run.statuses == ["proved"] * 4
    assert messages(in_mathlib / "A.lean") == []


def test_counterexamples_compile(in_mathlib):
    text = """
        import Mathlib
        example (x y : ℝ) (h : x < y) : x ^ 2 < y ^ 2 := sorry
        example (s t : Finset ℕ) : (s \\ t).card = s.card - t.card := sorry
        example (s t : Set ℤ) : (s ∩ t)ᶜ = sᶜ ∩ tᶜ := sorry
        example (n : ℕ) : ∑ i ∈ Finset.range n, 2 ^ i = 2 ^ n := sorry
        example (p : ℕ) (h : p.Prime) : (2 ^ p - 1).Prime := sorry
        example {G : Type} [Group G] (a b : G) : (a * b)⁻¹ = a⁻¹ * b⁻¹ := sorry
        example {R : Type} [CommRing R] (a : R) (h : a * a = 0) : a = 0 := sorry
    """
    run, _ = prove(in_mathlib, text, "--time=60")
    assert run.statuses == ["refuted"] * 7
    pasted = "\n".join(["import Mathlib", *(result["refutation"] for result in run.results)])
    assert messages(write(in_mathlib / "B.lean", pasted)) == []


def test_explain_tells_mathematics_from_code(in_mathlib):
    text = """
        import Mathlib
        theorem wrong (a b : ℝ) : (a - b) ^ 2 = a ^ 2 - b ^ 2 := by ring
        theorem misspelt (s t : Finset ℕ) (h : s ⊆ t) : s.card ≤ t.card := Finset.card_le_crad h
    """
    write(in_mathlib / "A.lean", text)
    run = sidelemma("explain", "A.lean", "--format=json", "--time=60", cwd=in_mathlib)
    assert [result["kind"] for result in run.results] == ["math", "syntax"]
    assert "Finset.card_le_card h" in run.stdout


def test_check_and_blueprint(in_mathlib):
    text = """
        import Mathlib
        opaque good : ℝ → Prop
        theorem fine (x : ℝ) (h : 0 < x) : 0 < x + 1 := by linarith
        theorem plan (x : ℝ) : 0 ≤ x ^ 2 + 2 * x + 1 ∧ good x := by sorry
        theorem rests (x : ℝ) : good x := (plan x).2
    """
    file = write(in_mathlib / "A.lean", text)
    run = sidelemma("check", "A.lean", "--format=json", cwd=in_mathlib)
    standings = {result["declaration"]: result["status"] for result in run.results}
    assert (standings["fine"], standings["plan"]) == ("proved", "sorry")
    assert (run.code, standings["rests"]) == (1, "conditional")
    flags = ("--decl=plan", "--no-model", "--time=20", "--write")
    assert sidelemma("blueprint", "A.lean", *flags, cwd=in_mathlib).code in (0, 1)
    after = file.read_text("utf-8")
    assert ":= by sorry" not in after and after.count("theorem") == 3
    assert messages(file) == ["declaration uses `sorry`"]


def test_steps(in_mathlib):
    row = {"problem": "What is 3 × 4 + 1?", "solutions": ["3 × 4 = 13", "3 × 4 = 12\n12 + 1 = 13"]}
    write(in_mathlib / "S.jsonl", json.dumps(row))
    assert sidelemma("steps", "S.jsonl", "--format=json", cwd=in_mathlib).results[0]["best"] == 1


def test_the_terms_of_a_convergent_series_tend_to_zero(in_mathlib):
    text = """
        import Mathlib
        def Lim (s : ℕ → ℝ) (a : ℝ) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, |s n - a| < ε
        def partialSum (a : ℕ → ℝ) (n : ℕ) : ℝ := ∑ k ∈ Finset.range n, a k
        theorem t (a : ℕ → ℝ) (s : ℝ) (h : Lim (partialSum a) s) : Lim a 0 := by sorry
    """
    run, _ = prove(in_mathlib, text, "--time=40")
    assert run.statuses == ["proved"] and messages(in_mathlib / "A.lean") == []


async def test_solve(pool, in_mathlib, model):
    statement = "theorem problem (x : ℝ) (h : 3 * x = 1) : x = answer := by sorry"
    stated = lean(f"noncomputable def answer : ℝ := 1 / 3\n\n{statement}")
    model.says("Divide by three.\nAnswer: 1/3", stated, "It is faithful.\nVerdict: accept")
    settings = api.Settings(time=60)
    async with api.Models(settings) as models:
        problem = "Three times a real number is 1. What is the number?"
        solved = await api.solve(pool, problem, in_mathlib / "P.lean", settings, models=models)
    assert solved.certificate, solved.reason


def test_a_shorter_proof_passes_the_libraries_linters(in_mathlib):
    text = """\
import Mathlib
theorem t (p q : Prop) (h : p ∧ q) : q ∧ p ∧ True := by
  cases h with
  | intro left right =>
    refine ⟨right, ?_⟩
    exact ⟨left, by simp⟩
"""
    file = write(in_mathlib / "A.lean", text)
    flags = ["--write", "--format=json", "--allow-axiom=propext", "--allow-axiom=Quot.sound"]
    assert sidelemma("shorten", "A.lean", *flags, cwd=in_mathlib).statuses == ["shortened"]
    assert messages(file) == []


def test_a_false_claim_of_analysis_is_refuted_and_its_trap_is_named(in_mathlib):
    claims = [
        "(x y : ℝ) : Real.log (x * y) = Real.log x + Real.log y",
        "(s : ℕ → ℝ) (h : ∀ n, |s n| ≤ 1) : ∃ a, ∀ ε > 0, ∃ N, ∀ n ≥ N, |s n - a| < ε",
    ]
    text = "import Mathlib\n" + "".join(f"example {claim} := by sorry\n" for claim in claims)
    run = sidelemma("prove", write(in_mathlib / "A.lean", text), cwd=in_mathlib)
    assert "2 refuted" in run.stdout and "is the logarithm of 0, which is 0" in run.stdout


def test_explain_tells_a_false_step_of_analysis_from_a_weak_tactic(in_mathlib):
    text = """
        import Mathlib
        theorem wrong (a b : ℝ) (ha : 0 ≤ a) (hb : 0 ≤ b) : √(a + b) ≤ √a + √b := by
          have same : √(a + b) = √a + √b := by ring
          exact same.le
        theorem right (x : ℝ) : Real.sin x * Real.cos x ≤ 1 / 2 := by linarith
    """
    run = sidelemma("explain", "--format=json", write(in_mathlib / "A.lean", text), cwd=in_mathlib)
    found = [(one["kind"], one["basis"]) for one in json.loads(run.stdout)["results"]]
    assert found == [("math", "certified"), ("syntax", "certified")]
