"""Errors that come of how things are declared."""

import pytest

from harness import lean_messages, write
from sidelemma import api
from sidelemma_lean.certify import Repair

pytestmark = pytest.mark.warm

USE = "example (xs : List Nat) : xs.reverse.length = xs.length := List.length_reverse\n"
SAME = "{β} {l : List β} : l.reverse.length = l.length := by\n  -- By induction.\n  simp\n\n"
SECTION = "section\nvariable (a b c : Nat) (ab : a ≤ b) (bc : b ≤ c)\n\n"
PRIVATE = "module\n\nprivate theorem small (n : Nat) : n % 9 < 9 := by omega\n\n"


@pytest.fixture
def mend(pool, tmp_path):
    async def mend(text, job=api.repair):
        snapshot = api.Snapshot(tmp_path / "A.lean", text)
        (found,) = [one async for one in job(pool, snapshot, api.Settings(time=1))]
        if found.repair:
            assert lean_messages(write(snapshot.path, found.repair.result.text)) == []
        return found

    return mend


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("above", "head"),
    [
        ("", "/-- Ours. -/\n@[simp] theorem List.length_reverse"),
        ("namespace List\n", "theorem length_reverse"),
    ],
)
async def test_a_theorem_that_the_library_has_gained_is_deleted(mend, above, head, newline):
    found = await mend(f"{above}{head} {SAME}{USE}".replace("\n", newline))
    assert isinstance(found.repair, Repair)
    assert found.repair.result.text == f"{above}-- By induction.\n{USE}".replace("\n", newline)


async def test_so_is_one_that_only_has_its_variables_in_another_order(mend):
    found = await mend("theorem Nat.le_trans {c a b : Nat} : b ≤ c → a ≤ b → a ≤ c := by omega\n")
    assert found.applied.result.text == ""


async def test_a_special_case_of_the_imported_theorem_is_kept(mend):
    found = await mend("theorem Nat.add_comm (a : Nat) : a + 1 = 1 + a := by omega\n")
    assert found.applied is None and "Nat.add_comm' " in found.repair.result.text


@pytest.mark.parametrize(
    ("definition", "is_same"),
    [
        ("def Nat.pred (n : Nat) : Nat := match n with | 0 => 0 | m + 1 => m", True),
        (
            "@[simp] def List.length {α} : List α → Nat\n"
            "  | [] => 0\n  | _ :: rest => List.length rest + 1",
            True,
        ),
        (
            "def List.reverse {α} : List α → List α\n"
            "  | [] => []\n  | a :: rest => rest.reverse ++ [a]",
            True,
        ),
        ("def Nat.pred (n : Nat) : Nat := n - 2", False),
        (
            "def List.length {α} : List α → Nat\n  | [] => 1\n  | _ :: rest => rest.length + 1",
            False,
        ),
        ("def Nat.pred (n : Nat) : Nat := less n\nwhere less (n : Nat) := n - 1", False),
        ("partial def Nat.pred (n : Nat) : Nat := Nat.pred n", False),
    ],
)
async def test_a_definition_that_the_library_has_gained_goes_if_it_is_the_same(
    mend, definition, is_same
):
    found = await mend(f"{definition}\n\n{USE}")
    assert (found.repair.result.text, found.applied is not None) == (USE, is_same)


async def test_a_mutual_block_is_not_deleted_for_one_taken_name(mend):
    other = "def other (n : Nat) : Nat := n\n"
    found = await mend(f"mutual\ndef Nat.pred (n : Nat) : Nat := n - 1\n{other}end\n")
    assert found.applied is None and other in found.repair.result.text


async def test_a_definition_of_another_type_gets_a_new_name_suggested(mend):
    found = await mend("def Nat.pred : Bool := true\n")
    assert (found.applied, found.repair.result.text) == (None, "def Nat.pred' : Bool := true\n")


async def test_a_statement_that_needs_a_definition_unfolded_keeps_its_text(mend):
    above = "def Small := Fin 3\nclass Has (a : Fin 3) : Prop\ninstance (a) : Has a := {}\n"
    above += "def Sure (a : Fin 3) [Has a] := True\n"
    theorem = "theorem t (a : Small) : Sure a := trivial\n"
    found = await mend(above + theorem)
    mark = "attribute [local implicit_reducible] Small in\n"
    assert found.applied.result.text == above + mark + theorem


@pytest.mark.parametrize(
    ("above", "name"), [("", "Nat.add_comm"), ("theorem mine : 1 < 2 := by omega\n", "mine")]
)
async def test_any_other_holder_of_a_name_gets_a_suggestion(mend, above, name):
    found = await mend(f"{above}theorem {name} : 1 < 2 := by omega\n")
    assert found.applied is None
    assert found.repair.result.text == f"{above}theorem {name}' : 1 < 2 := by omega\n"


@pytest.mark.parametrize("job", [api.repair, api.explain])
@pytest.mark.parametrize("proof", ["Nat.le_trans ab bc", "by\n  apply Nat.le_trans ab\n  exact bc"])
async def test_a_missing_include_is_suggested(mend, proof, job):
    theorem = f"/-- Ours. -/\ntheorem t : a ≤ c := {proof}\n"
    found = await mend(SECTION + theorem, job)
    assert (found.kind, found.applied) == ("syntax", None)
    assert found.repair.result.text == f"{SECTION}include ab bc in\n{theorem}"


async def test_a_name_that_is_no_variable_leaves_the_statement_false(mend):
    found = await mend(SECTION + "theorem t : a ≤ c := Nat.le_trans ab nothing_like_it\n")
    assert (found.kind, found.repair) == ("math", None)


@pytest.mark.parametrize(
    ("before", "after"),
    [("⟨20 % 9, small 20⟩", "⟨20 % 9, by exact small 20⟩"), (".mk (20 % 9) (small 20)", None)],
)
async def test_a_private_theorem_in_an_exposed_body(mend, before, after):
    text = PRIVATE + "@[expose] public def two : Fin 9 := "
    found = await mend(f"{text}{before}\n")
    expected = after or before.replace("small", "by exact small")
    assert found.applied.result.text == f"{text}{expected}\n"
