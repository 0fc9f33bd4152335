"""Each kind of edit on an error that it is for, and on one that it is not for."""

from collections.abc import AsyncIterator

import pytest

from sidelemma import api
from sidelemma.edits.repairs import (
    Precedents,
    Site,
    arguments,
    automation,
    bridges,
    declaring,
    definitions,
    fields,
    names,
    steps,
    tags,
    unfolding,
)
from sidelemma.jobs.repair.mend import root_of
from sidelemma_lean.backend import Policy

pytestmark = pytest.mark.warm

ABOVE = (
    "opaque P : Nat → Nat → Prop\ndef twice (n : Nat) := n + n\naxiom a_law (a b : Nat) : P a b\n"
)
HEAD = "theorem t (a b : Nat) (first : a = b) : "

# The kind; a command; what one of its guesses makes of a part of that; a command that it leaves.
CASES = [
    (
        names.local,
        f"{HEAD}∀ other, other = b → other = b := fun _ same => sam",
        ("=> sam", "=> same"),
        f"{HEAD}a = b := by\n  have other : b = b := by have own := first; rfl\n  exact ownn",
    ),
    (
        names.declared,
        f"{HEAD}a + b = b + a := /- add_com -/ Nat.add_com a b",
        ("Nat.add_com ", "Nat.add_comm "),
        f"{HEAD}a = b := rfl",
    ),
    (
        names.deprecated,
        f'@[deprecated a_law "It has gone." (since := "x")] axiom old : P 1 2\n{HEAD}P 1 2 := old',
        (":= old", ":= a_law"),
        f'@[deprecated "It has gone." (since := "x")] axiom old : P 1 2\n{HEAD}P 1 2 := old',
    ),
    (
        arguments.of_calls,
        f"{HEAD}P a b :=\n  a_law b -- The second.\n    (id a)",
        ("a_law b -- The second.\n    (id a)", "a_law (id a) b"),
        f"{HEAD}P a b := lawful b a",
    ),
    (
        arguments.of_neighbours,
        f"{HEAD}a = b ∧ P a b := ⟨a_law a b, first⟩",
        ("a_law a b, first", "first, a_law a b"),
        f"{HEAD}a < b := by exact Nat.lt_of_lt_of_le (by omega) (by omega)",
    ),
    (
        arguments.of_patterns,
        f"{HEAD}a = b ∧ P a b → P a b := by\n  rintro ⟨p, _⟩\n  exact p",
        ("⟨p, _⟩", "⟨_, p⟩"),
        f"{HEAD}(a, b) = ⟨a, b⟩ → P a b := fun h => h",
    ),
    (
        arguments.of_projections,
        f"{HEAD}a = b ∧ P a b → P a b ∧ a = b := fun h => ⟨h.1, h.2⟩",
        ("h.1, h.2", "h.2, h.1"),
        "theorem t (h : P 1 2 ∧ P 2 1) : P 2 1 := h.1",
    ),
    (
        arguments.of_cases,
        "theorem t : P 1 2 → P 2 1 → P 1 2 := by\n  intros\n  rename_i h\n  exact h",
        ("rename_i h", "rename_i h _"),
        "theorem t : P 1 2 → P 2 1 → P 1 2 := by\n  intro _ h\n  exact h",
    ),
    (
        tags.of_case,
        f"{HEAD}P a b ∧ P b a := by\n  constructor\n  case one => exact a_law a b",
        ("case one", "case left"),
        f"{HEAD}P a b ∧ P b a := by\n  constructor\n  case left => exact first",
    ),
    (
        tags.of_alternatives,
        f"{HEAD}P a b := by\n  cases a with\n  | nil => exact a_law ..\n  | succ => exact a_law ..",
        ("nil", "zero"),
        f"{HEAD}P a b := by\n  cases a with\n  | zero => exact a_law ..",
    ),
    (
        tags.missing_cases,
        "def f (n : Nat) : Nat :=\n  match n with\n    | 0 => 1",
        ("=> 1", "=> 1\n    | (Nat.succ _) => sorry"),
        "def f (n : Nat) : Nat :=\n  match n with\n    | 0 => 1\n    | _ => true",
    ),
    (
        steps.surplus,
        f"{HEAD}P a b := by simp only; exact a_law a b",
        ("simp only; ", ""),
        f"{HEAD}P a b := by simp only",
    ),
    (
        steps.surplus,
        f"{HEAD}P a b := by\n  have same := first\n  simp only; exact a_law a b",
        ("simp only; ", ""),
        f"{HEAD}P a b := by\n  simp only",
    ),
    (
        steps.idle_link,
        f"{HEAD}P (0 + a) b ∧ P a b := by constructor <;> simp only [Nat.zero_add] <;> apply a_law",
        ("simp only [Nat.zero_add]", "(try simp only [Nat.zero_add])"),
        f"{HEAD}P a b ∧ P a b := by constructor <;> omega",
    ),
    (
        steps.hinted,
        f"{HEAD}P a b := a_law (c := a) b",
        ("(c :=", "(a :="),
        f"{HEAD}P a b := a_law b b",
    ),
    (
        fields.renamed,
        "def s : { n // P n n } where\n  val := 1\n  property' := a_law ..",
        ("property'", "property"),
        "def s : { n // P n n } where\n  val := 1",
    ),
    (
        fields.missing,
        "def s : { n // P n n } where\n  val := 1",
        (":= 1", ":= 1\n  property := sorry"),
        "def s : { n // P n n } where\n  val := 1\n  property := rfl",
    ),
    (
        fields.missing,
        "def s : { n // P n n } := { val := 1 }",
        (":= 1", ":= 1, property := sorry"),
        "def s : { n // P n n } := ⟨1⟩",
    ),
    (
        declaring.false_instance,
        "/-- One. -/\n@[simp] instance (priority := 1) one (n : Nat) : Inhabited Nat := ⟨n⟩",
        ("simp] instance (priority := 1)", "reducible, simp] def"),
        "instance one : Inhabited Nat := ⟨true⟩",
    ),
    (
        declaring.global_attribute,
        f"attribute [simp] twice in\n{HEAD}twice a = a + a := by simp",
        ("[simp]", "[local simp]"),
        f"attribute [local simp] twice in\n{HEAD}twice a = a := by simp",
    ),
    (
        declaring.noncomputable,
        "private def some : Nat := Classical.choice ⟨1⟩",
        ("def", "noncomputable def"),
        "def some : Nat := true",
    ),
    (
        bridges.skipped_lemmas,
        "def Nums := List Nat\n"
        "theorem t (xs : Nums) : List.length (List.reverse xs) = List.length xs := by\n  simp",
        ("simp", "erw [List.length_reverse]"),
        f"{HEAD}P (0 + a) b := by\n  simp only [Nat.zero_add]",
    ),
    (
        automation.closing_step,
        f"{HEAD}∀ c, twice c = 2 * c := by simp only [Nat.two_mul]",
        ("mul]", "mul]; intros; rfl"),
        f"{HEAD}∀ c, twice c = 2 * c := by omega",
    ),
    (
        steps.rewrite_direction,
        f"{HEAD}P b b := by rw [show 1 = 1 ∧ [a, b] = [a, b] ↔ True by simp, first]",
        ("[show", "[← show"),
        f"{HEAD}P b b := by simp only [first] -- rw [first]",
    ),
    (
        steps.symmetry,
        f"{HEAD}b = a := by exact id first",
        ("id first", "id first.symm"),
        f"{HEAD}b < a := by omega",
    ),
    (
        steps.generalizing,
        "theorem t (a b : Nat) : P a b := by\n  induction a using Nat.rec with\n  | _ => omega",
        ("Nat.rec", "Nat.rec generalizing b"),
        "theorem t (a b : Nat) : P a b := by\n  induction a generalizing b <;> omega",
    ),
    (
        automation.definitions,
        f"{HEAD}twice a = a + a := by simp only [Nat.add_zero]",
        ("Nat.add_zero", "Nat.add_zero, twice"),
        f"{HEAD}a < b := by simp only [Nat.add_zero]",
    ),
    (
        automation.closing_step,
        f"{HEAD}P a b := by simpa [first] using a_law 1 2",
        ("using", "using!"),
        f"{HEAD}P a b := by exact a_law 1 2",
    ),
    (
        automation.wider_simp,
        f"{HEAD}P (a * 1) b := by\n  dsimp only [Nat.mul_one]\n  apply a_law",
        ("dsimp", "simp"),
        f"{HEAD}P a b := by grind",
    ),
    (
        automation.wider_simp,
        f"{HEAD}P a b := by simp only [twice]",
        ("simp", "simp +instances"),
        f"{HEAD}P a b := by simp +instances only [twice]",
    ),
    (
        automation.simplified_first,
        f"{HEAD}P a b := by cases a <;> grind [twice]",
        ("grind", "simp_all <;> grind"),
        f"{HEAD}P a b := by simp only [twice]",
    ),
    (
        unfolding.hidden_definitions,
        "def Nums := List Nat\n/-- It holds. -/\n"
        "theorem t (xs : Nums) : List.length (List.reverse xs) = List.length xs := by\n  simp",
        ("/-- It", "attribute [local implicit_reducible] Nums in\n/-- It"),
        f"{HEAD}P (twice a) b := by simp",
    ),
    (
        bridges.looser_step,
        f"{HEAD}P (0 + a) b := by\n  exact a_law a b",
        ("exact", "simpa using"),
        f"{HEAD}P (0 + a) b := by\n  omega",
    ),
    (
        bridges.missing_step,
        f"{HEAD}P (twice a) b := by\n  rw [← Nat.two_mul a]\n  apply a_law",
        ("  rw", "  unfold twice\n  rw"),
        f"{HEAD}P (twice a) b := by\n  skip",
    ),
    (
        bridges.eager_simp,
        f"{HEAD}P (0 + a) (1 * b) := by\n  simp\n  rw [Nat.zero_add]\n  apply a_law",
        ("simp", "simp [-Nat.zero_add]"),
        f"{HEAD}P (0 + a) b := by\n  simp only [Nat.zero_add]\n  rw [Nat.zero_add]",
    ),
    (
        definitions.named_conditions,
        "def f (v : Array Nat) : Nat := if 0 < v.size then v[0] else 0",
        ("if 0", "if h : 0"),
        "def f (v : Array Nat) : Nat := if h : 0 < v.size then v[1] else 0",
    ),
    (
        definitions.termination,
        "def f (i : Nat) {n : Nat} : Nat := if i * i < 100 then f (i + 1) (n := n) else i",
        ("else i", "else i\ntermination_by 100 - i"),
        "def f (i : Nat) : Nat := true",
    ),
]


async def guessed(pool, folder, kind, command):
    """The texts that the guesses give, for the command's first error or deprecated name."""
    snapshot = api.Snapshot(folder / "A.lean", ABOVE + command)
    async with pool.lease(snapshot) as lease:
        whole = api.Span(0, len(snapshot.text))
        (fault,) = await lease.backend.faults(snapshot, whole, Policy(), or_deprecations=True)
        problem = root_of(fault)
        found = kind(await Site.of(lease.backend, fault, problem, Precedents()))
        found = [one async for one in found] if isinstance(found, AsyncIterator) else found
        return [snapshot.apply([one.edit]).text.removeprefix(ABOVE) for one in found]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0].__name__)
async def test_an_edit_is_offered(pool, tmp_path, case, newline):
    kind, command, (old, new), _ = case
    found = await guessed(pool, tmp_path, kind, command.replace("\n", newline) + newline)
    assert (command.replace(old, new) + "\n").replace("\n", newline) in found


async def test_grind_is_offered_no_law_that_it_has_built_in(pool, tmp_path):
    command = "theorem t (xs : List Nat) (h : 0 < xs.length) : xs[0] ≤ xs.sum := by grind"
    found = await guessed(pool, tmp_path, automation.lemmas, command)
    lemmas = {text.partition("grind [")[2].removesuffix("]") for text in found}
    assert any(name.startswith("List.") for name in lemmas)
    assert not lemmas & {"Nat.le_trans", "Nat.le_refl", "Nat.le_of_lt", "Nat.not_lt", "Eq.symm"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0].__name__)
async def test_an_edit_is_not_applicable(pool, tmp_path, case):
    kind, _, _, command = case
    assert await guessed(pool, tmp_path, kind, command) == []
