"""What an assistant can do with the tools. They run in this process, on one pool."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import lake, lake_project, lean_messages, write
from sidelemma.api import Settings, Snapshot
from sidelemma.jobs.prove.rules.tools.places import guesses
from sidelemma.mcp.tools import tools_of
from sidelemma.mcp.workspace import Workspace
from sidelemma_lean.source.lexer import tokens

STOCK = """\
namespace Stock

/-- Adds five. -/
def id (n : Nat) : Nat := n + 5

theorem id_pos (n : Nat) : 0 < id n := by unfold id; omega

theorem id_ne (n : Nat) : id n ≠ 0 := by
  sorry

/-- Two things. -/
@[simp] theorem two (xs : List Nat) : (xs ++ []).length = xs.length ∧ True := by
  constructor
  · induction xs with
    | nil => rfl
    | cons x xs ih =>
      simp only [List.cons_append]

  · trivial

theorem bad (a b : Nat) : a + b = b + a := by
  rw [Nat.add_com a b
  foo

end Stock

namespace Shop
def price : Nat := 7
theorem bad : price = 7 := rfl
end Shop
"""


@pytest.fixture
def use(pool, tmp_path):
    workspace = Workspace(tmp_path.resolve(), pool, lambda _: Settings(cache=False, time=60))
    tools = {tool.name: tool for tool in tools_of(workspace)}
    write(tmp_path / "A.lean", STOCK)

    async def use(name, /, **arguments):
        if "file" in tools[name].schema["properties"]:
            arguments.setdefault("file", "A.lean")
        text, is_error = await tools[name].call(workspace, arguments)
        return ("! " if is_error else "") + text

    return use


async def test_names_are_read_as_in_the_file(use):
    assert "n + 5" in await use("print_definition", name="id")
    assert "n + 5" in await use("print_definition", name="id", line=6)
    assert "n + 5" not in await use("print_definition", name="id", line=29)
    assert await use("print_definition", name="price") == "def price : Nat := 7"
    assert (await use("print_definition", name="price", line=9)).startswith("! Unknown")
    assert "Names like it:\nStock.id_pos" in await use("print_definition", name="id_pos", line=29)
    found = await use("search_by_type", pattern="0 < id _")
    assert found.startswith("Stock.id_pos (n : Nat) : 0 < id n\n")
    assert await use("search_by_name", words="stock id_") == (
        "Stock.id_ne (n : Nat) : id n ≠ 0 -- has a sorry\nStock.id_pos (n : Nat) : 0 < id n"
    )
    goal, _, premises = (await use("goal", line=9, premises=True)).partition("\n\n")
    assert goal == "n : Nat\n⊢ id n ≠ 0"
    assert "\nStock.id_pos " in premises and "Stock.id_ne" not in premises


async def test_text_is_tried_at_any_position(use):
    for place, goal in [
        ({"line": 6}, "⊢ 0 < id n"),
        ({"line": 6, "column": 56}, "⊢ 0 < n + 5"),
        ({"line": 12}, "= xs.length ∧ True"),
        ({"line": 15}, "⊢ ([] ++ []).length = [].length"),
        ({"line": 16}, "⊢ (x :: xs ++ []).length = (x :: xs).length"),
        ({"line": 17, "column": 99}, "⊢ (x :: (xs ++ [])).length = (x :: xs).length"),
        ({"line": 18}, "⊢ (x :: (xs ++ [])).length = (x :: xs).length"),
        ({"line": 19}, "⊢ True"),
    ]:
        assert (await use("try_tactics", tactics=["skip"], **place)).endswith(goal), place
    said = await use("try_tactics", line=6, tactics=["simp [id]", "exact id_pos n"])
    assert said.startswith("1. closes the goal\n\n2. fails: Unknown identifier")
    for line in (4, 400):
        assert (await use("try_tactics", line=line, tactics=["skip"])).startswith("! There is no")


@given(st.integers(1, 33), st.integers(0, 90), st.sampled_from(["\n", "\r\n"]))
def test_a_guessed_sorry_moves_no_token_to_another_column(number, column, newline):
    snapshot = Snapshot(Path("A.lean"), STOCK.replace("\n", newline))
    line = snapshot.line(number)

    def columns(text):
        return [(t.text, t.column) for t in tokens(text) if t.text not in ("sorry", "<;>")]

    for edit in guesses(snapshot, line, min(line.start + column, line.stop)):
        assert columns(snapshot.apply([edit]).text) == columns(snapshot.text)


async def test_an_outline_has_statements_and_sorries(use):
    assert await use("read_file", path="A.lean", outline=True, count=5) == (
        "1\tnamespace Stock\n"
        "4\tdef id (n : Nat) : Nat\n"
        "6\ttheorem id_pos (n : Nat) : 0 < id n\n"
        "8\ttheorem id_ne (n : Nat) : id n ≠ 0 -- sorry on line 9\n"
        "12\t@[simp] theorem two (xs : List Nat) : (xs ++ []).length = xs.length ∧ True\n"
        "(the rest needs `start` 21)"
    )


async def test_a_snippet_runs_among_the_files_names(use, tmp_path):
    said = await use("run_code", code="#eval price\nexample : price = 8 := by\n  sorry")
    assert said.startswith("1:1: information: 7\n")
    assert said.endswith("The sorry on line 3:\n⊢ price = 8")
    assert await use("run_code", code="#eval id 1", line=9) == "1:1: information: 6"
    assert await use("run_code", code="#eval id 1", line=1) == "1:1: information: 1"
    own = "import Std.Data.HashSet\n#eval (Std.HashSet.ofList [1, 1]).size"
    assert await use("run_code", code=own) == "2:1: information: 1"
    assert (tmp_path / "A.lean").read_text("utf-8") == STOCK


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_whole_proof_is_replaced_only_by_a_certified_one(use, tmp_path, newline):
    file = write(tmp_path / "A.lean", STOCK.replace("\n", newline))
    for name, code, refusal in [
        ("bad", "omega", "! `bad` can mean `Shop.bad`, `Stock.bad`"),
        ("Stock.bad", "theorem bad (a b : Nat) : a = a := rfl", "! `code` states `Stock.bad`"),
        ("id", "5", "! `Stock.id` is no theorem"),
        ("nothing", "rfl", "! The file does not declare"),
        ("Shop.bad", "have := Stock.id_ne 0\nexact (fun _ => rfl) this", "Nothing was written"),
    ]:
        said = await use("check_proof", declaration=name, code=code, write=True)
        assert said.startswith(refusal), said
    assert "certified" in await use("check_proof", declaration="two", code="simp")
    assert file.read_bytes().decode() == STOCK.replace("\n", newline)
    whole = "theorem bad (a b : Nat) : a + b = b + a := by\n  have h := 1\n  omega"
    for place, code in [
        ({"line": 9}, "simp [id]"),
        ({"declaration": "two"}, "simp"),
        ({"declaration": "Stock.bad"}, whole),
    ]:
        said = await use("check_proof", code=code, write=True, **place)
        assert said.startswith("Written to A.lean."), said
    head = STOCK.partition(" := by\n  constructor")[0].replace("sorry", "simp [id]")
    expected = f"{head} := by simp\n\n{whole}\n\nend Stock{STOCK.partition('end Stock')[2]}"
    assert file.read_bytes().decode() == expected.replace("\n", newline)
    assert [m for m in lean_messages(file) if m["severity"] == "error"] == []


async def test_a_failed_sketch_keeps_the_goals_that_were_closed(use, tmp_path):
    write(tmp_path / "A.lean", "theorem t (a : Nat) : a ≤ a ∧ a < 3 := by\n  sorry\n")
    said = await use("check_proof", code="constructor <;> sorry", write=True)
    step, closed, left = said.partition("```lean\n")[2].partition("\n```")[0].split("\n")
    assert (step, closed[:2], left) == ("constructor", "· ", "· sorry") and "sorry" not in closed
    assert said.startswith("Nothing was written") and "⊢ a < 3" in said and "⊢ a ≤ a" not in said


async def test_pending_work_and_changes_since_a_revision(use, tmp_path):
    (tmp_path / "A.lean").unlink()
    base = "theorem base : 1 = 1 := sorry\ntheorem mid : 1 = 1 := base\ntheorem ok : 2 = 2 := rfl\n"
    lake_project(tmp_path, {"Base": base, "Top": "import Demo.Base\ntheorem top : 1 = 1 := mid\n"})
    lake(tmp_path, "build")
    answer = json.loads(await use("check"))
    assert answer["counts"] == {"conditional": 2, "sorry": 1, "proved": 1}
    assert [(row["file"], row["declaration"]) for row in answer["results"]] == [
        ("Demo/Base.lean", "base"),
        ("Demo/Base.lean", "mid"),
        ("Demo/Top.lean", "top"),
    ]
    assert {step["file"] for step in answer["results"][2]["chain"]} == {"Demo/Base.lean"}
    assert await use("search_by_name", file="Demo/Top.lean", words="zzz") == "Nothing was found."
    for name, mark in (("base", "has"), ("mid", "rests on")):
        said = await use("print_definition", file="Demo/Top.lean", name=name)
        assert said == f"{name} : 1 = 1 -- {mark} a sorry"
    assert (await use("check", path="..")).startswith("! .. is hidden or outside")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "Demo", "lake*"], ["commit", "-m", "State"]):
        subprocess.run([*git, *words], cwd=tmp_path, check=True, capture_output=True)
    write(tmp_path / "Demo" / "Base.lean", base.replace("sorry", "rfl"))
    (verdict,) = json.loads(await use("verify", file="Demo/Base.lean", against="HEAD"))["results"]
    assert (verdict["file"], verdict["accepted"]) == ("Demo/Base.lean", True)
