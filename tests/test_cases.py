"""The acceptance cases, through the command line, with plain Lean as the second opinion."""

import json
import re
import shutil

import pytest

from harness import CASES, lean_messages, sidelemma

HOLE_CASES = [
    case for kind in ("forms", "refuse", "reports") for case in sorted(CASES.glob(f"{kind}/*.lean"))
]


def label(result):
    detail = {
        "proved": "vacuous" if "vacuous" in result["warnings"] else None,
        "refuted": result.get("scope"),
        "skipped": result.get("reason"),
    }.get(result["status"])
    return f"{result['status']}:{detail}" if detail else result["status"]


def assert_only_holes_changed(before, after, filled):
    lines = before.split("\n")
    for result in reversed(filled):
        line, column = lines[result["line"] - 1], result["column"] - 1
        lines[result["line"] - 1] = line[:column].rstrip(" ") + "\0" + line[column + 5 :]
    # New lemmas may stand before a declaration, which is at the start of some line.
    pattern = r"\n(?:(?:open .* in\n)?(?:private )?theorem .*?\n\r?\n)*?".join(
        ".+?".join(map(re.escape, line.split("\0"))) for line in ["", *lines]
    )
    assert re.fullmatch(pattern, "\n" + after, re.DOTALL), after


@pytest.mark.parametrize("case", HOLE_CASES, ids=lambda case: case.stem)
def test_holes(case, tmp_path):
    expected = json.loads(case.with_suffix(".json").read_bytes())
    file = shutil.copyfile(case, tmp_path / "Case.lean")
    flags = [
        "--write",
        "--no-cache",
        "--format=json",
        "--time",
        "5" if "refuse" in case.parts else "30",
    ]
    run = sidelemma("prove", file.name, *flags, cwd=tmp_path)
    if expected.get("unreadable"):
        assert (run.code, run.statuses) == (2, ["error"])
        assert file.read_bytes() == case.read_bytes()
        return
    holes = expected["holes"]
    assert [(r["line"], r["column"]) for r in run.results] == [
        (h["line"], h["column"]) for h in holes
    ]
    for result, hole in zip(run.results, holes, strict=True):
        assert label(result) in hole["expect"].split("|")
    filled = [result for result in run.results if result["status"] == "proved"]
    assert run.code == (len(filled) < len(holes))
    before, after = case.read_bytes().decode(), file.read_bytes().decode()
    assert_only_holes_changed(before, after, filled)
    assert ("\r\n" in before) == (after.count("\n") == after.count("\r\n"))
    messages = lean_messages(file)
    assert sum(message["severity"] == "error" for message in messages) <= expected["errors"]
    if len(filled) == len(holes) and not expected["errors"]:
        assert not any(message["kind"] == "hasSorry" for message in messages)


@pytest.mark.parametrize("case", sorted(CASES.glob("certify/*")), ids=lambda case: case.name)
def test_verify(case):
    expected = json.loads((case / "case.json").read_bytes())
    arguments = ["After.lean", "--against", "Before.lean", "--decl", expected["decl"]]
    run = sidelemma("verify", *arguments, "--format=json", cwd=case)
    assert run.json["accepted"] is expected["accepted"], (expected["note"], run.results)
    assert run.code == (not expected["accepted"])
    assert all(result["accepted"] or result["reason"] for result in run.results)
