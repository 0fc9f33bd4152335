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
# The lemma about `mix` passes its tests, and its proof would settle the Collatz conjecture.
NEEDS_A_LEMMA = """\
def steps : Nat → Nat → Nat
  | 0, n => n
  | fuel + 1, n => if n ≤ 1 then 1 else steps fuel (if n % 2 = 0 then n / 2 else 3 * n + 1)
def mix (x : Nat) : List Nat → List Nat
  | [] => if steps (100 * x + 1) x = 1 then [x] else []
  | y :: ys => y :: mix x ys
def twice : List Nat → List Nat
  | [] => []
  | x :: xs => mix x (mix x (twice xs))

theorem length_twice (xs : List Nat) : (twice xs).length = 2 * xs.length := by
  sorry
"""


def assert_only_sorries(file, count):
    assert [message["kind"] for message in lean_messages(file)] == ["hasSorry"] * count


def blueprint(folder, text, *flags):
    file = write(folder / "A.lean", text)
    flags = ("--no-model", "--no-cache", "--time=2", *flags)
    return sidelemma("blueprint", "A.lean", *flags, cwd=folder), file


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_with_no_lemma_there_is_a_skeleton(tmp_path, newline):
    flags = ("--decl=all_shifted", "--write", "--format=json")
    run, file = blueprint(tmp_path, STUCK.replace("\n", newline), *flags)
    after, (result,) = file.read_bytes().decode(), run.results
    assert after.count("\n") == after.count(newline) and after.count("theorem") == 1
    assert after.count("sorry") == 1 and "induction" in after
    assert_only_sorries(file, 1)
    assert (run.code, result["status"], run.json["status"]) == (1, "open", "open")
    assert result["reason"] == "no lemma was found; the proof's skeleton leaves 1 goal"
    assert "good" in result["partial"]["goals"][0]


def test_without_write_there_is_a_diff(tmp_path):
    run, file = blueprint(tmp_path, STUCK, "--line=8")
    assert file.read_text() == STUCK
    assert "no lemma was found" in run.stdout and "\n-  sorry\n+  " in run.stdout


def test_a_conjecture_that_is_used_becomes_a_lemma(tmp_path):
    run, file = blueprint(
        tmp_path, NEEDS_A_LEMMA, "--decl=length_twice", "--write", "--format=json"
    )
    (result,) = run.results
    (lemma,) = result["lemmas"]
    assert lemma.startswith("theorem length_mix (") and "(mix " in lemma and "twice" not in lemma
    assert (result["status"], result["depends_on"]) == ("conditional", ["length_mix"])
    assert "length_mix" in result["proof"] and "have" not in result["proof"]
    assert_only_sorries(file, 1)


@pytest.mark.parametrize(
    ("neighbours", "own", "is_public"),
    [
        ([], "theorem t", True),
        (["private ", "private ", ""], "theorem t", False),
        (["private ", "", "/-- private -/ "], "theorem t", True),
        ([""], "@[simp] private theorem t", False),
        ([""], "example", False),
    ],
)
async def test_lemmas_are_as_visible_as_their_neighbours(
    pool, tmp_path, neighbours, own, is_public
):
    text = "".join(f"{start}theorem n{n} : True := trivial\n" for n, start in enumerate(neighbours))
    text += f"{own} (a : Nat) : a ≤ a ∧ True := ⟨sorry, trivial⟩"
    assert (await extracted(pool, tmp_path, text)).startswith("theorem") == is_public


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
