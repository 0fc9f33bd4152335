"""The editor with a key, or with a model of its own."""

import asyncio

import pytest

from lsp_harness import eventually
from model_harness import HARD, HARD_PROOF, assert_compiles
from scripted import KEY, Http, Say, lean
from test_jobs import QUIET, held_job

ONE = "example : 1 = 1 := sorry\n"
OWN = {"model": "editor:test/own", "rules": ["direct"], **QUIET}


@pytest.fixture
def keyless(unchosen, monkeypatch, request):
    """The editor, started with the scripted server's address but with no key."""
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    return request.getfixturevalue("editor")


def provides(editor, *answers):
    """Gives the calls that the editor's model gets. It repeats its last answer."""
    calls = []

    def answer(params):
        calls.append(params)
        return answers[min(len(calls), len(answers)) - 1]

    editor.client.feature("sidelemma/askModel")(answer)
    editor.has_models = True
    return calls


async def test_only_a_job_that_was_asked_for_calls_a_model(keyed, model, tmp_path):
    model.says(lean(HARD_PROOF))
    await keyed.start(time=0.5, backgroundTime=0.5)
    buffer = keyed.open(HARD)
    buffer.save()
    await eventually(lambda: "background proving is done" in keyed.log)
    assert model.requests == []
    await buffer.run("Prove this sorry")
    assert (len(keyed.applied), len(model.requests)) == (1, 1)
    assert keyed.messages == ["cubes: 1 model call, 1,100 tokens, $0.0060."]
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


@pytest.mark.slow
async def test_a_key_is_stored_and_removed_while_a_job_goes_on(keyless, unchosen):
    unchosen.says(lean("rfl"))
    await keyless.start(**QUIET)
    buffer, job = await held_job(keyless)
    keyless.client.protocol.notify("sidelemma/storedKey", {"key": KEY})
    (keyless.folder / "go").touch()
    await job
    assert "sorry" not in buffer.text
    keyless.configure(rules=["direct"])
    await keyless.open(ONE, "B.lean").run("Prove this sorry")
    keyless.client.protocol.notify("sidelemma/storedKey", {"key": None})
    await keyless.open(ONE, "C.lean").run("Prove this sorry")
    assert (len(keyless.applied), len(unchosen.requests)) == (2, 1)


async def test_the_editors_model_is_asked_under_the_cap_on_calls(editor):
    wrong, right = ({"text": lean(proof), "isCut": False} for proof in ("foo", "rfl"))
    refusal = {"error": "Over quota.", "code": "Blocked"}
    calls = provides(editor, wrong, wrong, right, refusal)
    await editor.start(maxCalls=2, maxCost=0, time=0.1, **OWN)
    hard = editor.open("opaque P : Prop\nexample : P := sorry\n", "B.lean")
    await hard.run("Prove this sorry")
    assert "2 calls (‘sidelemma.maxCalls’)" in editor.messages[0] and len(calls) == 2
    assert editor.messages[1].endswith(": 2 model calls through the editor.")
    assert calls[0].model == "test/own" and [one.role for one in calls[0].messages] == ["user"]
    buffer = editor.open(ONE)
    await buffer.run("Prove this sorry")
    assert "rfl" in buffer.text
    await hard.run("Prove this sorry")
    assert len(calls) == 4 and "Over quota. Check the quota" in editor.messages[-1]


async def test_a_project_cannot_choose_the_editors_model(editor):
    calls = provides(editor)
    (editor.folder / "sidelemma.toml").write_text('model = "editor:copilot/gpt-4o"\n')
    await editor.start(useModel=True, **QUIET)
    await editor.open(ONE).run("Prove this sorry")
    assert "a project cannot choose" in editor.messages[0] and not calls
