"""The acceptance cases, with plain Lean as the second opinion."""

import json
import re
import shutil

import pytest

from harness import CASES, lean_messages, sidelemma
from sidelemma import api
from sidelemma.output.report import result_json

pytestmark = pytest.mark.warm

_CASES = [
    case for kind in ("forms", "refuse", "reports") for case in sorted(CASES.glob(f"{kind}/*.lean"))
]
# The files that cannot be read, how a file is written, and each exit code.
_FOR_COMMAND = {
    "byte_order_mark",
    "invalid_utf8",
    "missing_import",
    "crlf_line_endings",
    "several_holes",
    "no_holes",
    "data_definition",
    "false_lists",
    "sorry_in_statement",
}
COMMAND_CASES = [case for case in _CASES if case.stem in _FOR_COMMAND]
HOLE_CASES = [case for case in _CASES if case.stem not in _FOR_COMMAND]


def expectation(case):
    return json.loads(case.with_suffix(".json").read_bytes())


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


def seconds_for(case):
    return 5 if "refuse" in case.parts else 30


@pytest.mark.parametrize("case", HOLE_CASES, ids=lambda case: case.stem)
async def test_holes(case, pool, tmp_path):
    snapshot = api.Snapshot.read(file := shutil.copyfile(case, tmp_path / "Case.lean"))
    settings = api.Settings(time=seconds_for(case), cache=False)
    results = [result async for result in api.prove(pool, snapshot, settings)]
    for result in (result for result in results if result.applied):
        file.write_bytes(result.applied.result.text.encode())
    assert_as_expected(case, file, [result_json(file, result) for result in results])


@pytest.mark.parametrize("case", COMMAND_CASES, ids=lambda case: case.stem)
def test_holes_on_the_command_line(case, tmp_path):
    file = shutil.copyfile(case, tmp_path / "Case.lean")
    flags = ["--write", "--no-cache", "--format=json", "--time", seconds_for(case)]
    run = sidelemma("prove", file.name, *flags, cwd=tmp_path)
    if expectation(case).get("unreadable"):
        assert (run.code, run.statuses) == (2, ["error"])
        assert file.read_bytes() == case.read_bytes()
    else:
        assert_as_expected(case, file, run.results)
        assert run.code == any(status != "proved" for status in run.statuses)


def assert_as_expected(case, file, results):
    expected = expectation(case)
    holes = expected["holes"]
    assert [(r["line"], r["column"]) for r in results] == [(h["line"], h["column"]) for h in holes]
    for result, hole in zip(results, holes, strict=True):
        assert label(result) in hole["expect"].split("|")
    filled = [result for result in results if result["status"] == "proved"]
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
