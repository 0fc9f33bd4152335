"""Working that stands under a problem's heading, with no label of its own."""

import pytest

from harness import sidelemma, write
from sidelemma.jobs.steps.split import split
from sidelemma.output.steps.prose import passages

STEPS = "1. The pens cost 12 × 3 = $38.\n2. With the book, 38 + 10 = $48."
ASKED = "What do the pens and the book cost?"


@pytest.mark.parametrize(
    ("text", "problem", "solutions"),
    [
        (f"## Exercise 3\n\n{STEPS}\n\nSo 48.", "", [f"{STEPS}\n\nSo 48."]),
        (f"Exercise 3\n{STEPS}", "", [STEPS]),
        (f"## Exercise 3: Pens\n{STEPS}\n\nDone.", "Pens", [f"{STEPS}\n\nDone."]),
        (f"# Exercise 3\n## Question\n{ASKED}\n{STEPS}", ASKED, [STEPS]),
        (
            f"## Question 2\n\n{ASKED}\n\n{STEPS}\n\n**Answer:** 48",
            ASKED,
            [f"{STEPS}\n\n**Answer:** 48"],
        ),
        (f"Problem 1\n{STEPS}\nSolution: 48", "", [f"{STEPS}\nSolution: 48"]),
        (f"Problem 1\n{STEPS}\nAttempt 2: 12 × 3 = 36", "", [STEPS, "12 × 3 = 36"]),
        ("Exercise 1: 3 + 4 = 8", "", ["3 + 4 = 8"]),
        (
            "Exercise 1\n12 pens × $3 = $38\n\nIs that all?",
            "",
            ["12 pens × $3 = $38\n\nIs that all?"],
        ),
        ("Exercise 1\n$$12 \\times 3 = 38$$\n\nDone.", "", ["$$12 \\times 3 = 38$$\n\nDone."]),
        ("Exercise 1\n- 20% of 50 is 12\n- Done.", "", ["- 20% of 50 is 12\n- Done."]),
        ("Exercise 1\n1. 2x = 8\n2. x = 4", "", ["1. 2x = 8\n2. x = 4"]),
        (
            "Exercise 1\n1. Find the cost, 2 * 3 = 7.\n2. Done.",
            "",
            ["1. Find the cost, 2 * 3 = 7.\n2. Done."],
        ),
        # These are problems, though they hold numbers.
        (f"Exercise 1\nShow that 12 × 3 = 36.\n\n{STEPS}", "Show that 12 × 3 = 36.", [STEPS]),
        (
            f"Problem\nTom says 2 + 2 = 5.\nIs he right?\n\n{STEPS}",
            "Tom says 2 + 2 = 5.\nIs he right?",
            [STEPS],
        ),
        (
            f"Problem\nA pen is $3.\n\n{ASKED}\n\nWell.\n{STEPS}",
            f"A pen is $3.\n\n{ASKED}",
            [f"Well.\n{STEPS}"],
        ),
        (
            "Q: Given\n1. a = 3\n2. b = 4\nWhat is a + b?\nA: 7",
            "Given\n1. a = 3\n2. b = 4\nWhat is a + b?",
            ["7"],
        ),
        (
            f"Problem: Mend this.\n{STEPS}\nSolution: 12 × 3 = 36",
            f"Mend this.\n{STEPS}",
            ["12 × 3 = 36"],
        ),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_working_is_not_taken_for_the_problem(text, problem, solutions, ending):
    text = text.replace("\n", ending)
    (found,) = [passage.exercise(text) for passage in passages(text)]
    parts = [part.strip().replace("\r", "") for part in (found.problem, *found.solutions)]
    assert parts == [problem, *solutions]


def test_each_exercise_of_a_sheet_is_checked(tmp_path):
    sheet = (
        f"## Exercise 1\n\n{STEPS}\n\nSo 48 - 4 = 44.\n\n## Exercise 2\n\n{ASKED}\n\nIt is clear.\n"
    )
    write(tmp_path / "S.md", sheet)
    run = sidelemma("steps", "S.md", cwd=tmp_path)
    assert (run.code, "step 1 fails (line 3)" in run.stdout) == (1, True)
    assert "no step could be verified" in run.stdout and "no step is refuted" not in run.stdout


def test_with_the_no_break_spaces_of_pasted_text():
    text = f"## Exercise 3\n{STEPS}".replace(" ", "\u00a0")
    ((solution,),) = [passage.exercise(text).solutions for passage in passages(text)]
    assert [solution[step.start :][:3] for step in split(solution)] == ["The", "Wit"]
