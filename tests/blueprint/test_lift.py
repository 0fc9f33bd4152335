"""Blueprints with no model."""

import textwrap

import pytest

from harness import lean_messages, sidelemma, write
from sidelemma import api

STUCK = """\
opaque good : Nat → Prop
def All : List Nat → Prop
  | [] => True
  | x :: xs => good (x + 1) ∧ All xs

/-- The goal. -/
theorem all_shifted (xs : List Nat) (h : ∀ x ∈ xs, good x) : All xs := by
  sorry
"""


def assert_only_sorries(file, count):
    assert [message["kind"] for message in lean_messages(file)] == ["hasSorry"] * count


def blueprint(folder, text, *flags):
    file = write(folder / "A.lean", text)
    flags = ("--no-model", "--no-cache", "--time=2", *flags)
    return sidelemma("blueprint", "A.lean", *flags, cwd=folder), file


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_stuck_case_becomes_a_lemma(tmp_path, newline):
    run, file = blueprint(tmp_path, STUCK.replace("\n", newline), "--decl=all_shifted", "--write")
    after = file.read_bytes().decode()
    assert "/-- Case `cons` of `all_shifted`. -/" + newline + "theorem all_shifted_cons" in after
    assert after.count("\n") == after.count(newline) and "| nil =>" in after
    assert_only_sorries(file, 1)
    root, lemma, counts, _ = run.stdout.strip().split("\n")
    assert root.startswith("all_shifted: conditional  A.lean:")
    assert (run.code, lemma, counts) == (
        1,
        "└─ all_shifted_cons: open  A.lean:7",
        "1 open, 1 conditional",
    )


def test_without_write_there_is_a_diff(tmp_path):
    run, file = blueprint(tmp_path, STUCK, "--line=8")
    assert file.read_text() == STUCK
    assert "\n+theorem all_shifted_cons" in run.stdout and "└─ all_shifted_cons" in run.stdout


@pytest.mark.parametrize(
    ("claim", "code", "said"),
    [
        ("good n", 1, "open t: no blueprint found"),
        ("n - 1 + 1 = n", 1, "t: refuted (the statement is false for n = 0)"),
        ("n + 0 = n", 0, "t: proved"),
    ],
)
def test_where_no_blueprint_is_called_for(tmp_path, claim, code, said):
    text = f"opaque good : Nat → Prop\ntheorem t (n : Nat) : {claim} := sorry\n"
    run, file = blueprint(tmp_path, text, "--decl=t", "--write")
    assert (run.code, said in run.stdout, file.read_text().count("theorem")) == (code, True, 1)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--decl=nothing"], "no declaration named `nothing`"),
        (["--line=1"], "line 1 has no sorry"),
        (["--decl=all_shifted", "--export=out.pdf"], "must end in .tex"),
        (["--decl=all_shifted", "--export=no/out.tex"], "a folder that exists"),
    ],
)
def test_mistakes_are_named(tmp_path, flags, said):
    run, file = blueprint(tmp_path, STUCK, "--write", *flags)
    assert (run.code, said in run.stderr, file.read_text()) == (2, True, STUCK)


async def extracted(pool, folder, text):
    snapshot = api.Snapshot(folder / "A.lean", textwrap.dedent(text))
    (result,) = [result async for result in api.extract(pool, snapshot)]
    if not result.applied:
        return result.outcome.reason
    assert_only_sorries(write(folder / "B.lean", result.applied.result.text), 1)
    (lemma,) = result.outcome.lemmas
    return " ".join(lemma.partition("-/")[2].removesuffix(":= by\n  sorry").split())


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        (
            "theorem t (a b c : Nat) (h : a < b) (k : c = 3) (_l : b < 7) : "
            "a ≠ b ∧ c = 3 := ⟨sorry, k⟩",
            "theorem t_step (a b : Nat) (h : a < b) (_l : b < 7) : a ≠ b",
        ),
        (
            "theorem t (a : Nat) (h : a < 5000) : a % 5000 = a ∧ True := ⟨sorry, trivial⟩",
            "theorem t_step (a : Nat) (h : a < 5000) : a % 5000 = a",
        ),
        (
            "theorem t (a b : Nat) (h : b < 0) : a = 1 ∧ True := ⟨sorry, trivial⟩",
            "theorem t_step (a b : Nat) (h : b < 0) : a = 1",
        ),
        (
            """\
            opaque P : Nat → Prop
            opaque Q : Nat → Prop
            private theorem t (a b : Nat) (h : P a) (k : Q b) : P (a + 1) ∧ Q b := by
              let c := a + 1
              refine ⟨(?_ : P c), k⟩
              sorry
            """,
            "private theorem t_step (a b : Nat) (h : P a) (k : Q b) : P (a + 1)",
        ),
        (
            "theorem t (f g : Nat → Nat) (h : ∀ n, f (n + 1) < f n) : (∃ b, ∀ n, g n ≤ b) ∧ True :="
            " ⟨sorry, trivial⟩",
            "t_step (f g : Nat → Nat) (h : ∀ (n : Nat), f (n + 1) < f n) :",
        ),
        (
            "theorem t (a : Nat) (i : Fin 0) (_l : List Nat) : a = 1 ∧ True := ⟨sorry, trivial⟩",
            "t_step (a : Nat) (i : Fin 0) : a = 1",
        ),
        (
            "class Never : Prop where out : False\n"
            "theorem t [Never] (a : Nat) : a = 1 ∧ True := ⟨sorry, trivial⟩",
            "t_step [Never] (a : Nat) : a = 1",
        ),
        (
            """\
            theorem t (n : Nat) (hn : n < 4) (f : Fin 8 → Nat) : ∃ i, f i = n := by
              refine ⟨⟨2 * n, by omega⟩, ?_⟩
              sorry
            """,
            "t_step (n : Nat) (hn : n < 4) (f : Fin 8 → Nat) {h : 2 * n < 8} : f ⟨2 * n, h⟩ = n",
        ),
        (
            """\
            theorem t (n : Nat) (f : Fin (n + 2) → Nat) (h : f ⟨n, by omega⟩ = 0) :
                (∀ k (hk : k < n), f ⟨k, by omega⟩ = 0) ∧ True := by
              refine ⟨?_, trivial⟩
              sorry
            """,
            "theorem t_step",
        ),
        (
            """\
            namespace N
            variable {α : Type _} [BEq α] [LawfulBEq α]
            theorem t (xs : List α) (x : α) : xs.count x ≤ xs.length := by
              induction xs
              · simp
              · sorry
            """,
            "theorem t_step.{u_1} {α : Type u_1} [BEq α] [LawfulBEq α] (x y : α) (xs : List α) "
            "(ih : List.count x xs ≤ xs.length) : List.count x (y :: xs) ≤ (y :: xs).length",
        ),
        ("theorem t (a b : Nat) (h : a < b) : a ≠ b := sorry", "would restate the theorem"),
        (
            "theorem t : ∀ a b : Nat, a < b → a ≠ b := by\n  intro y x\n  sorry",
            "would restate the theorem",
        ),
        ("theorem t : 1 = 1 ∧ 2 = 2 := by constructor <;> sorry", "stands for 2 goals"),
    ],
)
async def test_extracting_a_goal(pool, tmp_path, text, lemma):
    assert lemma in await extracted(pool, tmp_path, text)


async def test_a_partial_proof_comes_with_the_lemmas_that_it_uses(pool, tmp_path):
    text = """\
def rev : List Nat → List Nat
  | [] => []
  | x :: xs => rev xs ++ [x]
opaque P : Prop
theorem t (xs : List Nat) : rev (rev xs) = xs ∧ P := by
  sorry
"""
    snapshot = api.Snapshot(tmp_path / "A.lean", text)
    (result,) = [r async for r in api.prove(pool, snapshot, api.Settings(time=6, cache=False))]
    partial = result.outcome.partial
    filled = text.replace("  sorry", textwrap.indent(partial.script, "  "))
    filled = filled.replace("theorem t", "\n".join([*partial.lemmas, "theorem t"]))
    messages = lean_messages(write(tmp_path / "B.lean", filled))
    assert partial.goals and "error" not in {message["severity"] for message in messages}


def test_open_lemmas_are_proved_at_once_and_keep_their_lines(tmp_path):
    text = """
        theorem one (n : Nat) : n < n + 1 := sorry
        theorem idle : 1 = 1 := sorry
        theorem two (n : Nat) : n < n + 2 := sorry
        theorem top : 0 < 1 ∧ 0 < 2 := ⟨one 0, two 0⟩
        """
    file = write(tmp_path / "A.lean", text)
    flags = ["--decl=top", "--prove", "--write", "--jobs=2", "--format=json"]
    run = sidelemma("blueprint", "A.lean", *flags, cwd=tmp_path)
    assert [(r["line"], r["status"]) for r in run.results] == [(1, "proved"), (3, "proved")]
    assert file.read_text("utf-8").count("sorry") == 1
