"""`sidelemma steps`, and its files as people save them."""

import json
import subprocess

import pytest

from harness import SIDELEMMA, sidelemma, write
from sidelemma import api
from sidelemma.jobs.steps.split import split
from sidelemma.output.steps.sources import rows_in

ROW = {
    "id": "pens",
    "problem": "3 pens cost €4 each. What is left of €20?",
    "solutions": ["3 × 4 = 13\n20 − 13 = 7", [" 3 × 4 = 12. Easy. ", "", "20 − 12 = 8"], ""],
    "answer": 8,
}
LINE = json.dumps(ROW, ensure_ascii=False)
MARKDOWN = """\
## Problem
3 pens cost €4 each. What is left of €20?

## Solution 1
1. They cost 3 × €4 = €12.
2. So 20 − 12 = **9** are left.

## Solution 2
They cost $3 \\times 4 = 12$. So it must be even, and $20 - 12 = \\boxed{8}$.
"""


def test_json_for_scripts(tmp_path):
    write(tmp_path / "S.jsonl", f"{LINE}\n{LINE}\n")
    run = sidelemma("steps", "S.jsonl", "--format=json", cwd=tmp_path)
    first, second = run.results
    assert (run.code, run.json["schema"], first) == (1, 1, second)
    assert (first["id"], first["best"]) == ("pens", 1)
    wrong, right, empty = first["solutions"]
    assert [step["text"] for step in right["steps"]] == ROW["solutions"][1]
    assert [step["state"] for step in right["steps"]] == ["proved", "unneeded", "proved"]
    assert (wrong["steps"][0]["state"], wrong["steps"][0]["statement"]) == (
        "refuted",
        "(3 * 4 : Int) = 13",
    )
    assert right["score"] > wrong["score"] > empty["score"] == 0
    assert [one["correct"] for one in first["solutions"]] == [False, True, False]
    assert (run.json["summary"]["refuted"], run.json["summary"]["best_correct"]) == (2, 2)


def test_the_marked_up_view(tmp_path):
    write(tmp_path / "S.md", MARKDOWN)
    run = sidelemma("steps", "S.md", cwd=tmp_path)
    assert "✗ REFUTED         So 20 − 12 = **9** are left.\n" in run.stdout
    assert "the left side is 8\n   → step 2 fails (line 6)" in run.stdout
    assert "Best: solution 2, with the answer 8; no step is refuted." in run.stdout


def test_standard_input(tmp_path):
    done = subprocess.run(
        [*SIDELEMMA, "steps", "-"],
        input=b"1 + 1 = 2\r\nSo it is prime.",
        cwd=tmp_path,
        capture_output=True,
    )
    assert done.returncode == 0 and b"1 of 2 could not be verified" in done.stdout
    assert b"ANTHROPIC_API_KEY" in done.stderr


def test_a_bad_row_stops_the_job_before_any_call(tmp_path, model):
    write(tmp_path / "S.jsonl", f"{LINE}\n{LINE[:-1]}\n")
    run = sidelemma("steps", "S.jsonl", "--format=json", cwd=tmp_path)
    assert (run.code, run.stdout, model.requests) == (2, "", [])
    assert "S.jsonl:2 is not JSON" in run.stderr


def content(path):
    return [
        (
            row.exercise.problem,
            [
                [one[s.start : s.stop] for s in split(one)] if isinstance(one, str) else one
                for one in row.exercise.solutions
            ],
        )
        for row in rows_in(path)
    ]


@pytest.mark.parametrize(
    ("name", "clean", "saved"),
    [
        ("S.jsonl", LINE, f"\ufeff\r\n{LINE} \r\n\r\n"),
        ("S.jsonl", f"{LINE}\n{LINE}", f"\ufeff{LINE}\r\ufeff{LINE}"),
        ("S.jsonl", LINE, LINE.replace("\\n", "\\r\\n")),
        ("S.jsonl", LINE, json.dumps(ROW, indent=2)),
        ("S.json", f"{LINE}\n{LINE}", json.dumps([ROW, ROW], indent=2)),
        ("S.jsonl.txt", LINE, f"\ufeff{LINE}"),
        ("S.MD", MARKDOWN, "\ufeff" + MARKDOWN.replace("\n", "  \r\n")),
        ("S.txt", MARKDOWN, MARKDOWN.replace("## Problem\n", "QUESTION: ").replace("## ", "")),
    ],
)
def test_as_it_is_really_saved(tmp_path, name, clean, saved):
    reference = write(tmp_path / ("R.md" if clean is MARKDOWN else "R.jsonl"), clean)
    (tmp_path / name).write_bytes(saved.encode())
    assert content(tmp_path / name) == content(reference)


def row(**changes):
    return json.dumps(ROW | changes).encode()


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        ("S.jsonl", LINE.encode("utf-16"), "UTF-16"),
        ("S.txt", "3 × 4".encode("cp1252"), "ANSI"),
        ("S.txt", b"{\\rtf1 3 + 4}", "not plain text"),
        ("S.csv", b"problem,solution", "not plain text"),
        ("S.md", b" \n", "is empty"),
        ("S.jsonl", LINE.replace('"', "“").encode(), "straight quotes"),
        (
            "S.jsonl",
            b'{"problem": "", "solutions": ["2 \\times 3 = 6"]}',
            r"\\times must be doubled",
        ),
        ("S.jsonl", b"[" * 100_000, "too deep"),
        ("S.jsonl", b'"text"', "is no object"),
        ("S.jsonl", row(problem=None), 'its "problem"'),
        ("S.jsonl", row(solutions="one"), "must be a list"),
        ("S.jsonl", row(solutions=[[1]]), "list of texts"),
        ("S.jsonl", row(solutions=[]), "--sample"),
        ("S.jsonl", row(solutions=["x"] * 1001), "1,000 solutions"),
        ("S.jsonl", row(scores=[0.5]), "one entry for each"),
        ("S.jsonl", row(scores=[0.5, 3, float("nan")]), "from 0 to 1"),
        ("S.jsonl", row(correct=["yes", "no", "no"]), "true or false"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_the_message_names_the_cause(tmp_path, name, saved, cause):
    (tmp_path / name).write_bytes(saved)
    with pytest.raises(api.SidelemmaError, match=cause):
        content(tmp_path / name)
