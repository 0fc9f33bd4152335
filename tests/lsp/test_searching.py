"""A search that takes a while, or fails: watching it, ending it, and going on from it."""

import asyncio
import json

import pytest
from lsprotocol import types

from harness import lean_messages
from lsp_harness import eventually
from test_jobs import EASY, QUIET, gate
from test_lift import STUCK


@pytest.fixture
def records(monkeypatch, tmp_path, _no_personal_settings):
    """The folder in which each search keeps a file of its actions."""
    monkeypatch.setenv("SIDELEMMA_RECORD_DIR", str(tmp_path / "records"))
    return tmp_path / "records"


def reported(editor):
    return [r.message or "" for some in editor.client.progress_reports.values() for r in some]


async def test_one_of_two_jobs_is_cancelled(editor):
    asked = editor.presses("1. Prove this sorry: first")
    await editor.start(**QUIET)
    jobs = []
    for name in ("first", "second"):
        buffer = editor.open(gate(editor.folder) + EASY.replace("easy", name), f"{name}.lean")
        jobs.append(await buffer.start("Prove this sorry"))
    await eventually(lambda: len(editor.client.progress_reports) == 2)
    await editor.execute(types.Command(title="", command="sidelemma.cancelJob"))
    await jobs[0]
    (editor.folder / "go").touch()
    await jobs[1]
    assert asked[0][1] == [
        "1. Prove this sorry: first",
        "2. Prove this sorry: second",
        "All of them",
    ]
    assert [edit.text_document.uri for edit in editor.applied] == [buffer.uri]


async def test_searching_longer_is_longer_each_time_and_goes_on(records, editor):
    await editor.start(time=0.25, **QUIET)
    buffer = editor.open(STUCK)
    assert "Search longer" not in await buffer.actions("sorry")
    await buffer.run("Prove this sorry")
    for _ in range(2):
        await buffer.run("Search longer")
    assert [f" {s} s" in m for s, m in zip((0.25, 0.75, 2.25), editor.messages, strict=True)] == [
        True
    ] * 3
    (search,) = records.iterdir()
    assert json.loads(search.read_text("utf-8").splitlines()[-1])["actions"]
    assert any(said.startswith("all_shifted: trying ") for said in reported(editor))
    buffer.replace("(x + 1)", "(x + 2)")
    await buffer.run("Prove this sorry")
    assert len([*records.iterdir()]) == 2


@pytest.mark.slow
async def test_the_furthest_attempt_is_shown_beside_its_goal_and_inserted(editor):
    asked = editor.presses("See how far it got", "Use a model")
    previews = editor.previews("Insert", before=lambda: buffer.splice((0, 0, "-- typed\n")))
    choosing = editor.notifications("sidelemma/chooseModel")
    await editor.start(has_graph=True, time=2, **QUIET)
    buffer = editor.open(STUCK)
    await buffer.run("Prove this sorry")
    await eventually(lambda: editor.applied)
    assert asked[0][1] == ["See how far it got", "Search longer", "Use a model"]
    goal, *left = previews[0].sections
    assert goal.text.endswith("⊢ All xs") and "good (" in left[0].text
    added = [line[1:] for line in previews[0].diff if line.startswith("+")]
    assert "induction" in added[0] and "\n".join(added) in buffer.text
    buffer.save()
    assert [message["kind"] for message in lean_messages(buffer.path)] == ["hasSorry"]
    editor.configure(time=0.1)
    await buffer.run("Prove this sorry")
    await eventually(lambda: choosing)


@pytest.mark.slow
async def test_a_lemma_that_is_proved_on_the_way_is_shown(editor):
    await editor.start(time=20, **QUIET)
    buffer = editor.open("""
        opaque secret : Nat
        def rev : List Nat → List Nat
          | [] => []
          | x :: xs => rev xs ++ [x]
        theorem both (xs : List Nat) : rev (rev xs) = xs ∧ secret = 0 := by
          sorry
        """)
    job = await buffer.start("Prove this sorry")
    await editor.progress("Prove this sorry", "both (proved rev_")
    buffer.close()
    await asyncio.gather(job, return_exceptions=True)
