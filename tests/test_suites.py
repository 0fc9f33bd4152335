"""The benchmark suites, through the acceptance script. They are not part of this repository."""

import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from harness import ROOT, SIDELEMMA

SHARED = ROOT.parent / "shared"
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


@pytest.mark.parametrize(
    ("project", "share"),
    [("lean-zip", 0.56), ("lean-regex/correctness", 0.6), ("logical_verification_2026/lean", 0.92)],
)
def test_real_project(project, share, monkeypatch):
    if not (folder := os.environ.get("SIDELEMMA_PROJECTS")):
        pytest.skip("SIDELEMMA_PROJECTS names no folder of built projects")
    draw = tomllib.loads((ROOT / "benchmarks" / "draws.toml").read_text("utf-8"))[project]
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    script = [sys.executable, SHARED / "tools" / "projects.py", Path(folder, project)]
    flags = ["--sample", str(draw["sample"]), "--min", str(share)]
    assert subprocess.run([*script, *draw["files"], *flags]).returncode == 0


def test_semantics():
    script = [sys.executable, SHARED / "tools" / "accept.py", "settle"]
    flags = ["--command", shlex.join(SIDELEMMA), "--min", f"{18 / 22 - 0.001:.3f}"]
    assert subprocess.run([*script, SHARED / "cases" / "semantics", *flags]).returncode == 0


def test_everyday_developments():
    script = [sys.executable, SHARED / "tools" / "accept.py", "holes"]
    flags = ["--command", shlex.join(SIDELEMMA), "--jobs", "2"]
    assert subprocess.run([*script, SHARED / "cases" / "everyday", *flags]).returncode == 0


def test_attribution():
    script = [sys.executable, SHARED / "tools" / "accept.py", "attribution"]
    flags = ["--command", shlex.join(SIDELEMMA), "--min", "0.9", "--min-evidence", "0.8"]
    assert subprocess.run([*script, SHARED / "cases" / "attribution", *flags]).returncode == 0
