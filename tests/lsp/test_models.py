"""The editor with a key."""

import asyncio

import pytest

from lsp_harness import eventually
from model_harness import HARD, HARD_PROOF, assert_compiles
from scripted import Http, Say, lean


async def test_only_a_job_that_was_asked_for_calls_a_model(keyed, model, tmp_path):
    model.says(lean(HARD_PROOF))
    await keyed.start(time=0.5, backgroundTime=0.5)
    buffer = keyed.open(HARD)
    buffer.save()
    await eventually(lambda: "background proving is done" in keyed.log)
    assert model.requests == []
    await buffer.run("Prove this sorry")
    assert (len(keyed.applied), len(model.requests)) == (1, 1)
    assert keyed.messages == ["sidelemma: 1 model call, 1,100 tokens, $0.0060."]
    assert_compiles(tmp_path, buffer.text)


@pytest.mark.parametrize(("picked", "calls"), [("", 0), ("claude-sonnet-5-5", 1)])
async def test_a_key_is_used_only_if_a_model_is_picked(unchosen, keyed, picked, calls):
    unchosen.says(lean("rfl"))
    await keyed.start(rules=["direct"], model=picked, maxCost=1)
    await keyed.open("example : 1 = 1 := sorry\n").run("Prove this sorry")
    assert (len(unchosen.requests), len(keyed.applied)) == (calls, calls)


async def test_a_bad_key_is_told_once_for_all_holes(keyed, model):
    model.says(Http(401, {"error": {"message": "invalid key"}}))
    await keyed.start(rules=["direct"])
    buffer = keyed.open("example : 1 = 1 := sorry\nexample : 2 = 2 := sorry\n")
    await buffer.run("Prove all")
    assert len(model.requests) == 1
    assert sum("to a valid key" in message for message in keyed.messages) == 1


async def test_closing_the_file_closes_the_stream(keyed, model):
    model.says(Say("Thinking", ending="never"))
    await keyed.start(rules=["direct"])
    buffer = keyed.open("example : 1 = 1 := sorry\n")
    job = await buffer.start("Prove this sorry")
    assert await asyncio.to_thread(model.is_streaming.wait, 60)
    buffer.close()
    await job
    assert await asyncio.to_thread(model.was_hung_up.wait, 10)


async def test_a_failed_model_leaves_a_skeleton_to_insert(keyed, model):
    model.says(lean("constructor\n· rfl\n· foo"))
    keyed.presses("Insert the skeleton")
    await keyed.start(rules=["direct"], attempts=1, time=0.2)
    buffer = keyed.open("opaque P : Prop\nexample : 1 = 1 ∧ P := by\n  sorry\n")
    await buffer.run("Prove this sorry")
    await eventually(lambda: buffer.text.endswith("by\n  constructor\n  · rfl\n  · sorry\n"))
