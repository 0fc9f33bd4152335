"""What `scripts/fit_prices.py` reads from the record of a search."""

import json
import runpy

import pytest

from harness import ROOT


@pytest.fixture
def examples_of(tmp_path):
    examples_in = runpy.run_path(str(ROOT / "scripts" / "fit_prices.py"))["examples_in"]

    def read(actions, solved):
        keys = ("goal", "kind", "rule", "needs", "ms")
        records = [dict(zip(keys, action, strict=True), features=[]) for action in actions]
        stretch = {"actions": records, "solved": solved, "needless": []}
        (file := tmp_path / "search.jsonl").write_text(json.dumps(stretch))
        return {example.rule: example for example in examples_in(file)}

    return read


def test_a_line_that_leads_back_to_a_solved_goal_has_not_proved_it(examples_of):
    examples = examples_of(
        [
            (0, "line", "restate", [1], 0),
            (1, "line", "undo", [0], 0),
            (0, "line", "induction", [2, 3], 0),
            (2, "move", "simp", [], 1),
            (3, "move", "omega", [], 1),
        ],
        solved=[0, 1, 2, 3],
    )
    assert not examples["restate"].led_to_proof
    assert all(examples[rule].led_to_proof for rule in ("induction", "simp", "omega"))
    assert examples["undo"].weight < examples["omega"].weight


def test_a_line_has_failed_only_as_far_as_it_was_worked_on(examples_of):
    examples = examples_of(
        [
            (0, "line", "untouched", [1], 0),
            (0, "line", "worked_on", [2], 0),
            (2, "line", "below", [3], 0),
            (3, "move", "grind", None, 2000),
        ],
        solved=[],
    )
    assert examples["untouched"].exposure == 0
    assert examples["worked_on"].exposure > 0.7
    assert examples["grind"].exposure == 1
