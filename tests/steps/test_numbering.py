"""The numbers that a text gives to its steps."""

import pytest

from sidelemma.jobs.steps.numbering import numbered
from sidelemma.jobs.steps.results import Step
from sidelemma.jobs.steps.split import split


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Plain. Words.", [None, None]),
        ("Intro.\n\n4. One. Two.\n5) Three.\n\nAfter.", [None, 4, 4, 5, None]),
        ("1. One.\n1. Two.\n1. Three.", [1, 2, 3]),
        ("1. One.\n   1. Inner.\n   2. Inner.\n\n   More.\n2. Two.", [1, 1, 1, 1, 2]),
        ("## Step 1\n\nOne.\n\n**Step 2:** Two.\n\nMore.", [1, 1, 2, 2]),
        ("Step 7: Add.\n1. One.\n2. Two.\nStep 8: Stop.", [7, 7, 7, 8]),
        ("2. + 3 is no item.\r\n3. Three.\r\n\r\nAfter.", [None, 3, None]),
    ],
)
def test_numbers(text, numbers):
    steps = [Step(text[span.start : span.stop], "unneeded", span=span) for span in split(text)]
    assert [step.number for step in numbered(steps, text)] == numbers
