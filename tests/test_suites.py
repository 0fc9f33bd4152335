"""The benchmark suites, through the acceptance script. They are not part of this repository."""

import json
import os
import runpy
import shlex
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from harness import ROOT, SIDELEMMA

SHARED = ROOT.parent / "shared"
PROJECTS = SHARED / "tools" / "projects.py"
BUILT_PROJECTS = os.environ.get("SIDELEMMA_PROJECTS")
"""Read here, since each test runs with none of our variables."""
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not SHARED.is_dir(), reason=f"the suites are not in {SHARED}"),
]


@pytest.mark.parametrize(
    ("kind", "suite", "share"),
    [
        ("prove", "tip/isaplanner", 81 / 86),
        ("prove", "tip/prod", 45 / 50),
        ("prove", "programs", 39 / 48),
        ("settle", "verina", 51 / 88),
        ("prove", "library", 48 / 80),
        ("refute", "tip/false", 26 / 30),
    ],
)
def test_suite(kind, suite, share, tmp_path):
    folder = SHARED / "bench" / suite
    if suite == "library":
        subprocess.run(
            [sys.executable, folder / "make.py", folder / "tasks.json", tmp_path], check=True
        )
        folder = tmp_path
    script = [sys.executable, SHARED / "tools" / "accept.py", kind, folder]
    flags = ["--command", shlex.join(SIDELEMMA), "--jobs", "2", "--min", f"{share - 0.001:.3f}"]
    assert subprocess.run([*script, *flags]).returncode == 0


@pytest.mark.parametrize(
    ("kind", "suite", "share"),
    [
        ("prove", "minif2f", 0.7),
        ("settle", "minif2f/analysis", 0.5),
        ("settle", "mathlib/analysis", 0.9),
        ("prove", "mathlib/textbook", 1),
        ("refute", "mathlib/false", 1),
    ],
)
def test_suite_in_mathlib(kind, suite, share, in_mathlib):
    script = [sys.executable, SHARED / "tools" / "accept.py", kind, SHARED / "bench" / suite]
    flags = ["--command", shlex.join(SIDELEMMA), "--jobs", "2", "--min", str(share)]
    assert subprocess.run([*script, *flags, "--project", in_mathlib.parent]).returncode == 0


def first_line(lines, at):
    """Of the theorem that holds line `at`, with its attributes, docstring and `... in` lines."""
    starts = runpy.run_path(str(PROJECTS))["STARTS"]
    first = next(number for number in range(at, -1, -1) if starts.match(lines[number]))
    while (above := lines[first - 1].strip()).startswith("@[") or above.endswith((" in", "-/")):
        first -= 1
        while above.endswith("-/") and "/-" not in lines[first]:
            first -= 1
    return first


def with_our_proofs(text, tasks):
    last_line = runpy.run_path(str(PROJECTS))["last_line"]
    lines = text.split("\n")
    for task in sorted(tasks, key=lambda task: -task["line"]):
        at = task["line"] - 1
        proof = f"{lines[at][: task['column'] - 1]}:= by\n  {task['proof']}"
        lines[at : last_line(lines, at) + 1] = [proof]
        first = first_line(lines, at)
        lines[first:first] = task["lemmas"]
    return "\n".join(lines)


def files_that_lean_rejects(project, tasks):
    """By plain `lean`. A proof with lemmas is compiled alone, since two may use one name."""
    groups = defaultdict(list)
    for task in tasks:
        if task["status"] in ("proved", "conditional"):
            groups[task["file"], task["line"] if task["lemmas"] else None].append(task)
    rejected = []
    for (file, _), own in groups.items():
        copy = (project / file).with_stem(Path(file).stem + "_again")
        copy.write_text(with_our_proofs((project / file).read_text("utf-8"), own), "utf-8")
        done = subprocess.run(["lake", "lean", copy], cwd=project, capture_output=True)
        copy.unlink()
        rejected += [file] * bool(done.returncode)
    return rejected


@pytest.mark.parametrize(
    ("project", "share"),
    [
        ("lean-zip", 0.56),
        ("lean-regex/correctness", 0.64),
        ("logical_verification_2026/lean", 0.92),
    ],
)
def test_real_project(project, share, monkeypatch, tmp_path):
    if not BUILT_PROJECTS:
        pytest.skip("SIDELEMMA_PROJECTS names no folder of built projects")
    draw = tomllib.loads((ROOT / "benchmarks" / "draws.toml").read_text("utf-8"))[project]
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    root, saved = Path(BUILT_PROJECTS, project), tmp_path / "tasks.json"
    flags = ["--sample", str(draw["sample"]), "--min", str(share), "--save", saved]
    assert subprocess.run([sys.executable, PROJECTS, root, *draw["files"], *flags]).returncode == 0
    assert files_that_lean_rejects(root, json.loads(saved.read_bytes())) == []


def test_semantics():
    script = [sys.executable, SHARED / "tools" / "accept.py", "settle"]
    flags = ["--command", shlex.join(SIDELEMMA), "--min", f"{19 / 22 - 0.001:.3f}"]
    assert subprocess.run([*script, SHARED / "cases" / "semantics", *flags]).returncode == 0


def test_everyday_developments():
    script = [sys.executable, SHARED / "tools" / "accept.py", "holes"]
    flags = ["--command", shlex.join(SIDELEMMA), "--jobs", "2"]
    assert subprocess.run([*script, SHARED / "cases" / "everyday", *flags]).returncode == 0


def test_attribution():
    script = [sys.executable, SHARED / "tools" / "accept.py", "attribution"]
    flags = ["--command", shlex.join(SIDELEMMA), "--min", "0.9", "--min-evidence", "0.8"]
    assert subprocess.run([*script, SHARED / "cases" / "attribution", *flags]).returncode == 0
