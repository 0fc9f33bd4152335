"""Shorter proofs. Plain Lean has the last word."""

import subprocess

import pytest

from harness import lake_project, lean_messages, sidelemma, write
from sidelemma import api

pytestmark = pytest.mark.warm

LOCKED = "opaque P : Nat → Prop\nopaque f : Nat → Nat\naxiom step (n : Nat) : P n → P (n + 1)\n"
PROOFS = {
    "a dead step": (
        "(h : P 0) : P 1 := by\n  have dead : 1 = 1 := rfl\n  have one := step 0 h\n  assumption",
        "(h : P 0) : P 1 := step _ h",
    ),
    "a run of steps, with its comment": (
        "(a b : Nat) (h : P a) : P a ∧ a + b + 0 = b + a := by\n  refine ⟨h, ?_⟩\n"
        "  -- Arithmetic.\n  simp only [Nat.add_zero]\n"
        "  have swap : a + b = b + a := by omega\n  exact swap",
        "(a b : Nat) (h : P a) : P a ∧ a + b + 0 = b + a := by\n  refine ⟨h, ?_⟩\n"
        "  -- Arithmetic.\n  omega",
    ),
    "the library's lemma": (
        "(a b : Nat) : a.gcd b * a.lcm b = a * b := by\n"
        "  have h := Nat.gcd_mul_lcm b a\n  rw [Nat.gcd_comm, Nat.lcm_comm, h, Nat.mul_comm]",
        "(a b : Nat) : a.gcd b * a.lcm b = a * b := Nat.gcd_mul_lcm a b",
    ),
    "what Lean can infer": (
        "(h : P (f 0 + 2)) : P (f 0 + 2 + 1 + 1) :=\n"
        "  step (f 0 + 2 + 1) (step (f 0 + 2) (h : P (f 0 + 2)))",
        "(h : P (f 0 + 2)) : P (f 0 + 2 + 1 + 1) :=\n  step _ (step _ h)",
    ),
    "a tactic for a term": (
        "(a b : Nat) (h : a < b) (k : ∀ x y, x + 2 < y + 3 → P y) : P b :=\n"
        "  k a b (Nat.add_lt_add_of_lt_of_le h (Nat.le_of_lt (by omega)))",
        "(a b : Nat) (h : a < b) (k : ∀ x y, x + 2 < y + 3 → P y) : P b :=\n  k a b (by omega)",
    ),
    "two steps in one": (
        ": (∃ n, P n ∧ f n = 0) → ∃ n, f (f n) = f 0 := by\n"
        "  intro h\n  obtain ⟨n, _, e⟩ := h\n  refine ⟨n, ?_⟩\n  exact congrArg f e",
        ": (∃ n, P n ∧ f n = 0) → ∃ n, f (f n) = f 0 := by\n"
        "  rintro ⟨n, _, e⟩\n  exact ⟨n, congrArg f e⟩",
    ),
    "a lemma of a list": (
        "(h : ∀ n, f n = n) (p : P 1) : P (f (f 1)) := by\n"
        "  simp only [h, Nat.add_comm, Nat.mul_comm]\n  exact p",
        "(h : ∀ n, f n = n) (p : P 1) : P (f (f 1)) := by\n  simpa [h]",
    ),
}


async def shortened(pool, folder, text):
    settings = api.Settings(time=30, avoid_tactics=("solve_by_elim",))
    found = await api.shorten(pool, api.Snapshot(folder / "A.lean", text), settings)
    changes = [one.change.result.text for one in found if one.change]
    return found, [text, *changes][-1]


def complaints(folder, text):
    return [m["data"] for m in lean_messages(write(folder / "Check.lean", text))]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", PROOFS)
async def test_a_proof_gets_shorter(pool, tmp_path, name, newline):
    old, new = (f"{LOCKED}theorem t {text}\n".replace("\n", newline) for text in PROOFS[name])
    (one,), after = await shortened(pool, tmp_path, old)
    assert after == new and complaints(tmp_path, after) == []
    assert one.tokens[1] < one.tokens[0] and min(one.heartbeats) > 0


async def test_a_bare_simp_before_a_rigid_step_lists_its_lemmas(pool, tmp_path):
    text = f"{LOCKED}theorem t (n : Nat) (h : P n) : P (n + 1 + 0 * n) := by\n"
    text += "  simp\n  apply step _ h\n"
    _, after = await shortened(pool, tmp_path, text)
    assert after == text.replace("simp", "simp only [Nat.zero_mul, Nat.add_zero]")


async def test_no_axiom_is_added_and_hypotheses_are_told_of(pool, tmp_path):
    text = """\
theorem t (a b c : Nat) (h : a ≤ b) (k : b < c) (idle : c ≠ 7) : a < c + 1 := by
  have first : a < c := Nat.lt_of_le_of_lt h k
  exact Nat.lt_trans first (Nat.lt_succ_self c)
theorem void (n : Nat) (h : n < 0) : n = 5 := by omega
theorem broken : 1 = 2 := by simp
theorem open_one : 1 = 1 := by skip; sorry
#print axioms t
"""
    (t, void, broken), after = await shortened(pool, tmp_path, text)
    assert (t.unused, t.is_vacuous, void.is_vacuous, broken.is_broken) == (
        ("idle",),
        False,
        True,
        True,
    )
    assert "'t' does not depend on any axioms" in complaints(tmp_path, after)


async def test_a_proof_that_later_text_looks_at_stays(pool, tmp_path):
    text = """\
theorem t : 1 = 1 := by
  have idle := Classical.em True
  exact (fun _ => rfl) idle
/-- info: 't' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms t
"""
    assert complaints(tmp_path, text) == []
    assert (await shortened(pool, tmp_path, text))[1] == text


def test_a_project_is_written_and_builds(tmp_path):
    proof = "(a b : Nat) : a + b = b + a := by\n  have h : a + b = b + a := by omega\n  exact h\n"
    files = {"A": f"theorem a {proof}", "B": f"import Demo.A\ntheorem b {proof}"}
    project = lake_project(tmp_path, files)
    run = sidelemma("shorten", "--build", "--write", "--format=json", cwd=project)
    assert (run.code, run.statuses) == (0, ["shortened"] * 2)
    assert all("have" not in file.read_text("utf-8") for file in project.glob("Demo/*.lean"))
    assert subprocess.run(["lake", "build", "--wfail"], cwd=project).returncode == 0
    run = sidelemma("shorten", "--decl=c", cwd=project)
    assert (run.code, "no finished theorem is named `c`" in run.stderr) == (2, True)


async def shortened_text(pool, folder, text):
    (one,) = await api.shorten(pool, api.Snapshot(folder / "A.lean", text), declarations=["t"])
    return one.change.result.text if one.change else text


async def test_a_file_that_writes_only_keeps_it(pool, tmp_path):
    proof = (
        "theorem t (xs : List Nat) : (xs.reverse ++ []).length = xs.length := by\n"
        "  simp only [List.append_nil, List.length_reverse]\n"
    )
    habit = "example (n : Nat) : n + 0 = n := by simp only [Nat.add_zero]\n" * 5
    assert "simp only" not in await shortened_text(pool, tmp_path, proof)
    assert await shortened_text(pool, tmp_path, habit + proof) == habit + proof


async def test_no_bullet_comes_to_follow_another(pool, tmp_path):
    text = (
        "opaque P : Nat → Prop\n"
        "theorem t (h : ∀ n, P n) : P 1 ∧ P 2 := by\n"
        "  constructor\n  · skip\n    · exact h 1\n  · exact h 2\n"
    )
    snapshot = api.Snapshot(tmp_path / "A.lean", text)
    settings = api.Settings(avoid_tactics=("simp", "simp_all", "grind", "solve_by_elim"))
    (one,) = await api.shorten(pool, snapshot, settings)
    assert "· ·" not in one.change.result.text


@pytest.mark.parametrize(
    ("option", "is_dropped"),
    [
        ("set_option maxHeartbeats 800000 in\n", True),
        ("set_option maxHeartbeats 0 in\n", True),
        ("set_option maxHeartbeats 5000 in\n", False),
        ("set_option maxHeartbeats 800000 in\n-- It is slow on the next release.\n", False),
    ],
)
async def test_a_raised_limit_that_is_not_needed_goes(pool, tmp_path, option, is_dropped):
    theorem = "theorem t (n : Nat) : n + 0 = n := Nat.add_zero n\n"
    snapshot = api.Snapshot(tmp_path / "A.lean", f"{option}{theorem}\n{option}def d := 1\n")
    (one,) = await api.shorten(pool, snapshot, api.Settings(time=2))
    after = one.change.result.text if one.change else snapshot.text
    assert after.startswith("theorem t" if is_dropped else option)
    assert after.endswith(f"{option}def d := 1\n")
    assert ("`maxHeartbeats`" in one.summary) == is_dropped
