"""Kinds of failure that users report. Plain Lean reads whatever text comes back."""

import textwrap

import pytest

from harness import CASES, lean_messages, write
from sidelemma import api

pytestmark = pytest.mark.warm


async def run(job, pool, folder, text, **given):
    snapshot = api.Snapshot(folder / "A.lean", textwrap.dedent(text).lstrip("\n"))
    settings = api.Settings(**{"cache": False, "time": 20} | given)
    return snapshot, [result async for result in job(pool, snapshot, settings)]


def errors_in(folder, text):
    found = lean_messages(write(folder / "Check.lean", text))
    return [message["data"] for message in found if message["severity"] == "error"]


def other(name):
    return (CASES / "reports" / "other" / f"{name}.lean").read_text("utf-8")


@pytest.mark.parametrize(
    "text",
    [
        other("stop_tactic"),
        "theorem t : 1 = 2 := sorryAx _ false",
        'macro "later" : tactic => `(tactic| sorry)\ntheorem t : 1 = 2 := by later',
    ],
)
async def test_a_goal_that_is_given_up_in_another_way_is_reported(pool, tmp_path, text):
    _, (result,) = await run(api.prove, pool, tmp_path, text)
    assert result.status == "open" and "plain `sorry`" in result.outcome.reason


async def test_defaults_are_filled_for_every_use_and_never_called_false(pool, tmp_path):
    text = """
        def half (n : Nat) (_h : n / 2 ≤ n := by sorry) := n / 2
        structure Positive where
          n : Nat
          h : 0 < n := by sorry
        example := (half 3, { n := 3 : Positive })
        """
    _, results = await run(api.prove, pool, tmp_path, text, time=2)
    assert [result.status for result in results] == ["proved", "open"]
    assert errors_in(tmp_path, results[0].applied.result.text) == []


async def test_a_false_lemma_is_no_premise(pool, tmp_path):
    text = """
        def size : List Nat → Nat
          | [] => 0
          | x :: xs => if x = 0 then size xs else size xs + 1
        opaque marked : List Nat → Prop
        @[simp] theorem wrong (xs : List Nat) : size xs = xs.length := sorry
        theorem unknowable (xs : List Nat) : marked xs := sorry
        theorem on_wrong (xs : List Nat) (h : marked xs) : size xs = xs.length := sorry
        theorem on_unknowable : marked [] := sorry
        """
    _, results = await run(api.prove, pool, tmp_path, text, time=2, allow_conditional=True)
    assert [result.status for result in results] == ["refuted", "open", "open", "conditional"]


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("extract_recursive_theorem", "(ih : double n = 2 * n)"),
        ("extract_auto_bound_universe", "theorem length_twice_step {α : Type u}"),
        ("extract_open_classical", "open Classical in\n/-- A step"),
        ("extract_classical_tactic", "open Classical in\n/-- A step"),
        ("extract_cast", "h ▸ i"),
    ],
)
async def test_a_goal_is_extracted_from_any_context(pool, tmp_path, name, kept):
    _, (result,) = await run(api.extract, pool, tmp_path, other(name))
    assert kept in result.outcome.lemmas[0]
    assert errors_in(tmp_path, result.applied.result.text) == []


SCOPED = """
namespace Inner
private def twice (n : Nat) := n + n
local notation "⟪" n "⟫" => twice n
@[simp] theorem same (n : Nat) : ⟪n⟫ = n := sorry
end Inner
theorem both (p q : Prop) (h : p ∨ q) : p := sorry
theorem all (p : Nat → Prop) (h : p 0) : p 1 := sorry
theorem small (x : {n : Nat // 0 < n}) : x.val = 1 := sorry
"""


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (other("refutation_empty_list"), [{"n": "1"}]),
        (other("refutation_open_in"), [{"xs": "[0, 0]"}]),
        (other("counterexample_values"), [{"q": "1 / 2"}, {"x": "-128"}, {"f": "fun x => !x"}]),
        (
            SCOPED,
            [
                {"n": "1"},
                {"p": "False", "q": "True"},
                {"p": "fun x => x = 0"},
                {"x": "⟨2, by decide⟩"},
            ],
        ),
    ],
)
async def test_a_refutation_compiles_at_the_end_of_its_file(pool, tmp_path, text, values):
    snapshot, results = await run(api.refute, pool, tmp_path, text)
    assert [result.outcome.counterexample for result in results] == values
    pasted = "\n".join([snapshot.text, *(result.outcome.refutation for result in results)])
    assert errors_in(tmp_path, pasted) == []
