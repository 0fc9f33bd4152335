"""When the worker cannot be had, or its cache is damaged; and the text that the fallback reads."""

import os
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import CASES, lake, lake_project, sidelemma, write
from sidelemma import api
from sidelemma_lean.backend import Policy
from sidelemma_lean.certify import certify_script
from sidelemma_lean.fallback import gate
from sidelemma_lean.source.commands import commands
from sidelemma_lean.source.header import header_of
from sidelemma_lean.source.lexer import code_of
from sidelemma_lean.stand_in import printing

EASY = "axiom P : Prop\nexample (h : P) : P := sorry\n"


def run_with(folder, **variables):
    write(folder / "A.lean", EASY)
    environment = os.environ | {"SIDELEMMA_BACKEND": ""} | variables
    return sidelemma("prove", "A.lean", "--time=60", "--format=json", cwd=folder, env=environment)


@pytest.mark.slow
def test_a_worker_that_does_not_compile_is_tried_once(tmp_path):
    broken = {"SIDELEMMA_CACHE_DIR": str(tmp_path / "cache"), "LEAN_CC": "no-such-compiler"}
    first, second = (run_with(tmp_path, **broken) for _ in range(2))
    assert first.statuses == second.statuses == ["proved"]
    (notice,) = second.stderr.splitlines()
    assert "lean --server" in notice and "does not compile" in notice
    assert "Compiling" in first.stderr and notice in first.stderr
    assert run_with(tmp_path, **broken, SIDELEMMA_BACKEND="worker").code == 2


def test_a_home_that_cannot_be_written(tmp_path):
    home = str(write(tmp_path / "a file", "") / "home")
    variables = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
    run = run_with(tmp_path, SIDELEMMA_CACHE_DIR="", **dict.fromkeys(variables, home))
    assert run.statuses == ["proved"] and "cannot be kept in" in run.stderr


def test_an_unknown_back_end(tmp_path):
    run = run_with(tmp_path, SIDELEMMA_BACKEND="repl")
    assert run.code == 2 and "`worker` or `lsp`" in run.stderr


@pytest.mark.parametrize(
    "header",
    [
        "",
        "prelude\nimport Init.Core",
        "/- import A -/ import B.«c d» import C -- import D\ndef import_ := 1",
        "module\n\npublic import A\nimport all B\npublic meta import C\npublic section",
    ],
)
async def test_the_header_is_read_as_lean_reads_it(pool, tmp_path, header):
    assert header_of(header) == await pool.header(api.Snapshot(tmp_path / "A.lean", header))


def test_the_holes_of_every_form_are_found():
    for case in CASES.glob("forms/*.lean"):
        snapshot = api.Snapshot.read(case)
        holes = [hole for command in commands(snapshot.text) for hole in command.holes]
        assert len(holes) == case.with_suffix(".json").read_text().count('"line"'), case.name


PIECES = ["theorem", "a", ":=", "by", "\n", "\n\n", " ", "--", "/-", "-/", '"', "'", "{", "}", "("]
PIECES += [")", "@[", "]", "«", "»", "in", "mutual", "end", "/--", "private", "sorry", "import"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@given(TEXTS)
def test_any_text_is_divided_without_loss(text):
    spans = [command.span for command in commands(text)]
    assert all(a.stop <= b.start for a, b in pairwise(spans))
    code = code_of(text)
    assert all(a in (b, " ") for a, b in zip(code, text, strict=True))
    assert header_of(text)["imports"][0]["module"] == "Init"


@given(st.sampled_from(['"', "/-", "(", "⟨", "«"]), st.sampled_from(["rfl", "simp [a]"]))
def test_text_that_is_left_open_is_refused(opening, tactic):
    assert gate.objections(f"{tactic} {opening} x", Policy())


@pytest.mark.slow
async def test_a_module_that_cannot_ask_for_its_axioms(pool, tmp_path, monkeypatch):
    """Before 4.30 Lean does not answer there, as it does not here for a name that it lacks."""
    monkeypatch.setenv("SIDELEMMA_BACKEND", "lsp")
    monkeypatch.setattr(printing, "_HAS_NO_AXIOMS", "no.such.name")
    text = "module\nimport Demo.A\ntheorem t {α : Sort u} (_ : α) : 1 < 2 := by sorry\n"
    project = lake_project(tmp_path, {"A": "module\npublic theorem open_ : 1 < 2 := sorry"})
    lake(project, "build")
    snapshot = api.Snapshot.read(write(project / "Demo" / "B.lean", text))
    async with pool.lease(snapshot) as lease:
        (hole,) = await lease.backend.holes(snapshot)
        good, bad = [
            await certify_script(lease.backend, hole, script, (), Policy())
            for script in ("decide", "exact open_")
        ]
    assert (good.axioms, good.is_replayed) == ((), False)
    assert "rests on another that has a sorry" in bad.reason


@pytest.mark.slow
def test_a_baseline_of_the_other_back_end_is_not_compared(tmp_path, monkeypatch):
    write(tmp_path / "A.lean", "theorem t : True := trivial")
    assert sidelemma("check", "--update-baseline", cwd=tmp_path).code == 0
    monkeypatch.setenv("SIDELEMMA_BACKEND", "lsp")
    run = sidelemma("check", cwd=tmp_path)
    assert run.code == 1
    assert "cannot be compared" in run.stdout and "no kernel replay" in run.stdout
