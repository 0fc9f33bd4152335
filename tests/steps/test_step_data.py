"""The figures for steps in docs/benchmarks.md, on the whole of each data set."""

import re
import subprocess
import sys

import pytest

from harness import ROOT

DATA = ROOT.parent / "shared" / "data"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not DATA.is_dir(), reason=f"{DATA} is absent")]


def figures(job, pattern):
    command = [sys.executable, ROOT / "benchmarks" / "steps.py", DATA, f"--only={job}"]
    said = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return [*map(float, re.search(pattern, said, re.DOTALL).groups())]


def test_first_mistakes():
    found, flagged = figures("mistakes", r"found: (\d+) of 238.*a right answer: (\d+)")
    assert found >= 0.95 * 238 and flagged <= 2


def test_reference_solutions():
    assert figures("flagged", r"flagged: (\d+) of 1319")[0] <= 13


def test_the_choice_beats_majority_vote():
    assert figures("choice", r"as printed[^\]]*\][^\[]*\[(\S+),")[0] > 0
