import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelemma.jobs.steps.split import located, split
from sidelemma.output.steps.prose import passages


def pieces(text, spans):
    return [text[span.start : span.stop] for span in spans]


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("It costs $3.50. Mr. Li has 2.5 kg.", ["It costs $3.50.", "Mr. Li has 2.5 kg."]),
        ("1. Add 2.\n2) Halve it.\n- Done\n\n---", ["Add 2.", "Halve it.", "Done"]),
        ("**Step 1:** Add.\r\nStep 2. Stop.\r\n", ["Add.", "Stop."]),
        ("$$\n1 + 2\n= 3\n$$\nNext.", ["$$\n1 + 2\n= 3\n$$", "Next."]),
        ("We get 2 + 3 +\n4 = 9.\n  = 10 - 1", ["We get 2 + 3 +\n4 = 9.\n  = 10 - 1"]),
        ("She ran 2 * 3 = 6 times\n6 + 1 = 7", ["She ran 2 * 3 = 6 times", "6 + 1 = 7"]),
        ("Try it:\n```python\nassert 1 == 2\n```\nFine.", ["Try it:", "Fine."]),
    ],
)
def test_steps(text, steps):
    assert pieces(text, split(text)) == steps


@given(st.text("ab1 .=+$\\[]`-\n", max_size=60))
def test_steps_are_in_order_and_the_same_with_windows_line_ends(text):
    spans, windows = split(text), text.replace("\n", "\r\n")
    ends = [end for span in spans for end in (span.start, span.stop)]
    assert ends == sorted(ends)
    assert [p.replace("\r", "") for p in pieces(windows, split(windows))] == pieces(text, spans)


def test_a_models_steps_must_be_the_solutions_own_words():
    text = "First 2 + 2 = 4, then  4 * 3 = 13."
    found = located(text, ["First 2 + 2 = 4,", "then 4 * 3 = 13."])
    assert pieces(text, found) == ["First 2 + 2 = 4,", "then  4 * 3 = 13."]
    assert located(text, ["First 2 + 2 = 4,", "then 4 * 3 = 12."]) is None
    assert located(text, ["First 2 + 2 = 4,"]) is None
    assert located(text, ["First 2 +", "2 = 4, then 4 * 3 = 13."]) is None


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("a = 1\nAnswer: 1", [("", ["a = 1\nAnswer: 1"])]),
        ("# Title\n## Problem\nP\n## Solution A\nx\n**Solution 2:** y", [("P", ["x", "y"])]),
        ("Q: P?\nA: x\nA: 3\nQ: R?\nA: y", [("P?", ["x\nA: 3"]), ("R?", ["y"])]),
        ("Problem: P\ngoes on.\n\nx\n\ny", [("P\ngoes on.", ["x\n\ny"])]),
        ("What is it?\nSolution: x", [("What is it?", ["x"])]),
        ("2x = 8\nSolution: x = 4", [("", ["2x = 8\nSolution: x = 4"])]),
        ("Solution of this is x.", [("", ["Solution of this is x."])]),
    ],
)
def test_labels_tell_problems_and_solutions_apart(text, wanted):
    found = [passage.exercise(text) for passage in passages(text)]
    assert [(one.problem, [s.strip() for s in one.solutions]) for one in found] == wanted
