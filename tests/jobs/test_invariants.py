"""A `sorry` in place of the invariant that `mvcgen` asks for."""

import pytest

from harness import lean_messages, prove

PROGRAM = """\
import Std.Tactic.Do
open Std.Do
set_option mvcgen.warning false

def total (xs : List Nat) : Nat := Id.run do
  let mut sum := 0
  for x in xs do
    sum := sum + x
  return sum

theorem total_eq (xs : List Nat) : total xs = {claim} := by
  generalize h : total xs = r
  apply Id.of_wp_run_eq h
{ending}
"""


@pytest.mark.parametrize(
    ("ending", "holes"),
    [
        ("  mvcgen invariants\n  · sorry\n  with grind", 1),
        ("  mvcgen\n    invariants\n    | inv1 => sorry\n  all_goals sorry", 2),
        ("  mvcgen\n  case inv1 => sorry\n  all_goals (mleave; grind)", 1),
    ],
)
def test_the_invariant_is_filled_and_then_the_goals_that_it_leaves(tmp_path, ending, holes):
    text = PROGRAM.format(claim="xs.sum", ending=ending)
    run, _ = prove(tmp_path, text, "--time=40", "--jobs=2")
    assert run.statuses == ["proved"] * holes
    assert lean_messages(tmp_path / "A.lean") == []


def test_no_invariant_is_given_for_a_false_claim(tmp_path):
    text = PROGRAM.format(claim="xs.length", ending="  mvcgen invariants\n  · sorry\n  with grind")
    run, after = prove(tmp_path, text, "--time=2")
    assert run.statuses == ["open"] and after == text
    assert "no invariant was found" in run.results[0]["reason"]
