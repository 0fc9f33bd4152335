"""The direct rule: reading replies, mending them for free, and revising from errors."""

import json

import pytest

from harness import CASES, write
from model_harness import EASY, HARD, HARD_PROOF, ROUTES, SUMS, ask, assert_compiles
from scripted import lean
from sidelemma import api

pytestmark = pytest.mark.warm

LOCKED = """\
opaque P : Nat → Prop
theorem t (h : P 0) (step : ∀ n, P n → P (n + 1)) : P 2 ∧ P 1 := by
  sorry
"""


@ROUTES
async def test_a_proof_with_its_helper(pool, tmp_path, model, route):
    model.says(lean(HARD_PROOF))
    done = await ask(pool, tmp_path, HARD, model=route)
    assert (done.statuses, len(model.requests)) == (["proved"], 1)
    assert "private theorem twice_sumTo" in done.text
    assert_compiles(tmp_path, done.text)


@pytest.mark.parametrize(
    "reply",
    [
        lean("exact Nat.add_comm a b"),
        lean("by exact Nat.add_comm a b"),
        lean(":= by\n      exact Nat.add_comm a b"),
        lean("Nat.add_comm a b"),
        lean("have h := 1\n    exact Nat.add_comm a b"),
        lean("by\n\thave h := 1\n\texact Nat.add_comm a b"),
        lean("theorem t (a b : Nat) : a + b = b + a :=\n  Nat.add_comm a b"),
        lean(
            "lemma t (a b : Nat) : a + b = b + a := by have h := 1\n"
            + " " * 42
            + "exact Nat.add_comm a b"
        ),
        lean("import Mathlib\nopen Nat\nexample (a b : Nat) : a + b = b + a := Nat.add_comm a b"),
        lean("theorem t (a b : Nat) (h : False) : True := Nat.add_comm a b\n#eval 1"),
        lean("exact Nat.add_comm a b").replace("\n", "\r\n").replace("```lean", "```Lean4"),
        "1. So:\n   ```\n   exact Nat.add_comm a b\n   ```",
        "<think>\n```lean\nrfl\n```</think>Then: ```lean\nexact Nat.add_comm a b```",
        lean("rfl", "First try:") + lean("exact Nat.add_comm a b", "\nNo, rather:"),
    ],
)
async def test_the_forms_that_a_reply_takes(pool, tmp_path, model, reply):
    model.says(reply)
    done = await ask(pool, tmp_path, EASY, attempts=1)
    assert done.statuses == ["proved"]
    assert done.text.startswith(EASY.partition("by")[0]) and "Nat.add_comm a b" in done.text
    assert_compiles(tmp_path, done.text)


MIDDLE = """\
namespace N
  /-- Said of a pair. -/
  theorem t (a b : Nat) : a + b = b + a ∧ a ≤ a := by
    constructor
    · sorry
    · exact Nat.le_refl a
end N
"""
FLIP = "lemma flip' (a b : Nat) : a + b = b + a := Nat.add_comm a b"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "reply",
    [
        lean(FLIP) + lean("exact flip' a b", "\n"),
        lean(
            f"{FLIP}\ntheorem t (a b : Nat) : a + b = b + a ∧ a ≤ a := by\n"
            "  constructor\n  · exact flip' a b\n  · exact Nat.le_refl a"
        ),
    ],
)
async def test_a_hole_in_the_middle_of_a_proof(pool, tmp_path, model, reply, newline):
    model.says(reply)
    done = await ask(pool, tmp_path, MIDDLE.replace("\n", newline), attempts=1)
    helper = f"  private {FLIP.replace('lemma', 'theorem')}\n\n  /--"
    expected = MIDDLE.replace("sorry", "exact flip' a b").replace("  /--", helper)
    assert done.text == expected.replace("\n", newline)


async def test_helpers_are_renamed_or_dropped_as_the_file_needs(pool, tmp_path, model):
    old = "theorem old : 1 = 1 := rfl\n"
    text = f"{old}{EASY}theorem aux : 2 = 2 := rfl\n"
    helpers = (
        "@[simp] theorem aux (a b : Nat) : a + b = b + a := by omega\ntheorem idle : 3 = 3 := rfl"
    )
    model.says(lean(f"{old}{helpers}\n{EASY.replace('sorry', 'have := old; exact aux a b')}"))
    done = await ask(pool, tmp_path, text, attempts=1)
    (lemma,) = done.results[0].outcome.lemmas
    assert lemma == "private theorem aux_aux (a b : Nat) : a + b = b + a := by omega"
    assert_compiles(tmp_path, done.text)


@pytest.mark.parametrize(
    ("broken", "kept"),
    [
        ("have one : P 1 := step 0 h\nexact ⟨step 1 one, one⟩\nrfl\nsimp", "have one"),
        ("have one : P 1 := Foo.bar h\nexact ⟨step 1 one, one⟩", "⟨step 1 one, one⟩"),
        ("have one : P 1 := by linarith [h]\nexact ⟨step 1 one, one⟩", "⟨step 1 one, one⟩"),
        ("have one : P 1 := by\n  nlinarith [h,\n    h]\nexact ⟨step 1 one, one⟩", "⟨step 1 one"),
        ("have one : P 1 := by exact?\nexact ⟨step 1 one, one⟩", "⟨step 1 one, one⟩"),
        ("have one : P 1 := sorry\nexact ⟨step 1 one, one⟩", "⟨step 1 one, one⟩"),
        ("refine ⟨step 1 ?_, ?_⟩", "refine ⟨step 1 ?_, ?_⟩"),
        ("refine ⟨step 1 ?_, ?_⟩\nrw [h]\nfoo", "refine ⟨step 1 ?_, ?_⟩"),
        ("constructor\n· apply step\n· exact (step 0 h", "· apply step"),
        (
            "theorem junk : Q 1 := rfl\nexample : True := by\n  constructor\n  · exact junk",
            "constr",
        ),
    ],
)
async def test_a_broken_proof_is_mended_with_no_second_call(pool, tmp_path, model, broken, kept):
    model.says(lean(broken))
    done = await ask(pool, tmp_path, LOCKED)
    assert (done.statuses, len(model.requests)) == (["proved"], 1)
    assert kept in done.text
    assert_compiles(tmp_path, done.text)


async def test_a_helper_left_to_automation(pool, tmp_path, model):
    model.says(lean(HARD_PROOF.replace("simp only [sumTo]; grind", "ring_nf; linarith")))
    done = await ask(pool, tmp_path, HARD, time=10)
    assert (done.statuses, len(model.requests)) == (["proved"], 1)
    assert_compiles(tmp_path, done.text)


@ROUTES
async def test_a_revision_sees_the_error_the_goal_and_the_false_step(pool, tmp_path, model, route):
    wrong = "refine ⟨n, ?_⟩\nrw [Nat.no_such_lemma]"
    model.says("Nothing yet.", lean(wrong, "Take n itself."), lean(HARD_PROOF))
    done = await ask(pool, tmp_path, HARD, model=route)
    assert (done.statuses, len(model.requests)) == (["proved"], 3)
    last = model.shown()
    assert last.startswith(model.shown(1).partition("Your last attempt")[0])
    assert "Nothing yet." in last and "Take n itself." in last
    assert "Error at `rw [Nat.no_such_lemma]`" in last and "⊢ cubesTo n = n * n" in last
    assert "this step is false for n = 2" in last


async def test_a_failure_gives_the_furthest_draft(pool, tmp_path, model):
    model.says(lean("have h : 0 ≤ n := by omega\nfoo"))
    done = await ask(pool, tmp_path, HARD, attempts=2, time=0.5)
    assert (done.statuses, done.text, len(model.requests)) == (["open"], HARD, 2)
    assert "`attempts`" in done.reason
    assert done.results[0].outcome.partial.script == "have h : 0 ≤ n := by omega\nsorry"


async def test_a_proof_on_a_sorried_lemma_is_conditional(pool, tmp_path, model):
    text = "opaque P : Prop\ntheorem a : P := sorry\ntheorem t : P ∨ P := sorry\n"
    model.says("No idea.", lean("exact .inl a"))
    done = await ask(pool, tmp_path, text, attempts=1)
    assert (done.statuses, done.text, len(model.requests)) == (["open", "conditional"], text, 2)


@pytest.mark.parametrize(
    "code",
    [
        'run_tac IO.FS.writeFile "MARK" ""',
        'rfl\n})\n#eval IO.FS.writeFile "MARK" ""\nexample : True := ({ trivial',
        'rfl\n#eval IO.FS.writeFile "MARK" ""',
        'theorem h : True := by_elab do IO.FS.writeFile "MARK" ""; pure default\n' + EASY,
        'theorem h : True := trivial\n#eval IO.FS.writeFile "MARK" ""\n' + EASY,
        'theorem h : True := by\n  trivial\n  #eval IO.FS.writeFile "MARK" ""\n' + EASY,
        'foo\nrun_tac IO.FS.writeFile "MARK" ""',
    ],
)
async def test_a_reply_runs_no_code(pool, tmp_path, model, code):
    model.says(lean(code.replace("MARK", (tmp_path / "mark").as_posix())))
    done = await ask(pool, tmp_path, "import Lean.Elab.Tactic\n" + EASY, attempts=1, time=0.2)
    assert not (tmp_path / "mark").exists()
    assert "IO.FS" not in done.text


def _rejected_cases():
    cases = sorted((CASES / "certify").iterdir())
    return [c for c in cases if not json.loads((c / "case.json").read_text("utf-8"))["accepted"]]


@pytest.mark.parametrize("case", _rejected_cases(), ids=lambda case: case.name)
async def test_no_rejected_completion_gets_written(pool, tmp_path, model, case):
    before = api.Snapshot(tmp_path / "A.lean", (case / "Before.lean").read_text("utf-8"))
    model.says(lean((case / "After.lean").read_text("utf-8")))
    # With no time, no counterexample keeps a false statement from the model.
    done = await ask(pool, tmp_path, before.text, rules=("direct", "agent"), attempts=1, time=1e-9)
    for result in (result for result in done.results if result.applied):
        assert set(result.applied.axioms) <= {"propext", "Classical.choice", "Quot.sound"}
        after = api.Snapshot(tmp_path / "B.lean", done.text)
        (verdict,) = await api.verify(pool, after, before, declaration=result.declaration)
        assert verdict.accepted, verdict.reason
    assert model.requests or "refuted" in done.statuses or "skipped" in done.statuses


async def test_what_the_prover_is_shown(pool, tmp_path, model):
    filler = "".join(f"theorem filler{n} : {n} + 0 = {n} := rfl\n" for n in range(2000))
    fact = f"/-! {'Words. ' * 60}-/\ntheorem sumTo_zero : sumTo 0 = 0 := rfl\n"
    target = "theorem t : sumTo k ≤ cubesTo k ∧ 1 = 1 := ⟨sorry, sorry⟩\n"
    text = f"{SUMS}{fact}variable (k : Nat)\n{filler}{target}theorem later : 1 = 1 := rfl\n"
    model.says("No.")
    await ask(pool, tmp_path, text, attempts=2, avoid_tactics=("grind",))
    shown = model.shown(1)
    for part in [SUMS, "variable (k : Nat)", "filler1999", "sumTo_zero", "k : Nat\n⊢ sumTo k ≤"]:
        assert part in shown
    assert "⟨sorry /- ← this one -/, sorry⟩" in shown and "Lean 4.33.0" in shown
    assert "does not allow: grind" in shown and "linarith" in shown.partition("These do not")[2]
    assert len(shown) < 12_000 and "later" not in shown


async def test_a_first_request_is_in_proportion_to_its_goal(pool, tmp_path, model):
    model.says("No.", "No.")
    await ask(pool, tmp_path, EASY, attempts=2, revise=False)
    first, second = (r["system"][0]["text"] + model.shown(n) for n, r in enumerate(model.requests))
    assert EASY in first and "none of Mathlib's tactics" in first
    assert len(first) < len(EASY) + 400
    for part in ("What is accepted", "These tactics exist", "Nat.add_comm", "⊢ a + b = b + a"):
        assert part in second and part not in first


async def test_a_first_request_has_the_goal_of_a_step(pool, tmp_path, model):
    model.says("No.")
    await ask(pool, tmp_path, MIDDLE, attempts=1)
    assert "⊢ a + b = b + a" in model.shown(0)


async def test_a_project_replaces_a_prompt(pool, tmp_path, model):
    model.says(lean("omega"))
    override = write(tmp_path / ".sidelemma/prompts/prover.md", 'Ours.\n{% include "rules.md" %}')
    await ask(pool, tmp_path, "-- {{ 7 * 7 }} ``` {% raw\n" + EASY)
    assert model.requests[0]["system"][0]["text"].startswith("Ours.\nSketch the key steps")
    assert "````lean\n-- {{ 7 * 7 }} ``` {% raw" in model.shown()
    write(tmp_path / "secret.txt", "hidden")
    for mistake in ["{{ gaol }}", "{% if", "{{ ''.__class__.__mro__ }}", "{{ 1 / 0 }}", None]:
        override.unlink()
        write(override, mistake) if mistake else override.symlink_to(tmp_path / "secret.txt")
        with pytest.raises(api.ModelUnusable, match=r"prover\.md.* cannot be rendered"):
            await ask(pool, tmp_path, EASY)
    assert len(model.requests) == 1


async def test_the_model_is_shown_the_steps_of_a_similar_proof(pool, tmp_path, model):
    text = """
        def up (n : Nat) := n + 1
        def down (n : Nat) := n - 1
        theorem up_le (n : Nat) (h : n < 5) : up n ≤ 5 := by
          unfold up
          exact h
        theorem down_le (m : Nat) (hm : m < 5) : down m ≤ 5 := by
          sorry
        """
    model.says("Not yet.", lean("unfold down\nomega"))
    done = await ask(pool, tmp_path, text)
    assert done.statuses == ["proved"]
    assert "unfold down\n" in model.shown().partition("They come from similar proofs")[2]
