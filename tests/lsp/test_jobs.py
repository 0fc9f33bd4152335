"""Jobs: progress, cancellation, edits meanwhile, and the processes that they leave."""

import asyncio
import os

import pytest
from lsprotocol import types

from harness import is_running, lean_messages
from lsp_harness import eventually

EASY = "theorem easy (a b : Nat) : a + b = b + a := by\n  sorry\n"
QUIET = {"checkOnSave": False, "background": False}


def gate(folder):
    """Lean text that writes `reached` and then waits until the test makes the file `go`."""
    return (
        "#eval show IO Unit from do\n"
        f'  IO.FS.writeFile "{folder.as_posix()}/reached" ""\n'
        f'  while !(← System.FilePath.pathExists "{folder.as_posix()}/go") do IO.sleep 20\n'
    )


async def held_job(editor, title="Prove this sorry"):
    buffer = editor.open(gate(editor.folder) + EASY)
    job = await buffer.start(title)
    await eventually((editor.folder / "reached").exists)
    return buffer, job


async def test_each_proof_lands_as_it_is_found_and_later_ones_use_it(editor):
    await editor.start(time=3, **QUIET)
    second = "theorem second (a b : Nat) : b + a = a + b := sorry\ndef data : Nat := sorry\n"
    buffer = editor.open(EASY + gate(editor.folder) + second)
    job = await buffer.start("Prove all sorries in this file")
    await eventually(lambda: editor.applied)
    assert buffer.text.count("sorry") == 2
    (editor.folder / "go").touch()
    await job
    assert len(editor.applied) == 2
    assert editor.messages == ["sidelemma: 2 proved, 1 skipped."]
    buffer.save()
    assert [message["kind"] for message in lean_messages(buffer.path)] == ["hasSorry"]


async def test_a_proof_follows_its_hole_through_typing(editor):
    await editor.start(**QUIET)
    buffer, job = await held_job(editor)
    buffer.replace("theorem easy", "/-- 😀 -/\ntheorem renamed")
    buffer.replace("by\n  sorry", "by\n    sorry")
    (editor.folder / "go").touch()
    await job
    assert "theorem renamed" in buffer.text
    buffer.save()
    assert lean_messages(buffer.path) == []


@pytest.mark.parametrize("way", ["progress", "request", "command", "closing"])
async def test_a_cancelled_job_makes_no_edit_and_the_next_one_works(editor, way):
    await editor.start(**QUIET)
    buffer = editor.open(gate(editor.folder) + EASY)
    command = (await buffer.actions("sorry"))["Prove this sorry"].command
    params = types.ExecuteCommandParams(command=command.command, arguments=command.arguments)
    protocol = editor.client.protocol
    job = asyncio.wrap_future(
        protocol.send_request(types.WORKSPACE_EXECUTE_COMMAND, params, msg_id="job")
    )
    await eventually((editor.folder / "reached").exists)
    token = await editor.progress("Prove this sorry")
    if way == "progress":
        cancel = types.WorkDoneProgressCancelParams(token=token)
        protocol.notify(types.WINDOW_WORK_DONE_PROGRESS_CANCEL, cancel)
    elif way == "request":
        protocol.notify(types.CANCEL_REQUEST, types.CancelParams(id="job"))
    elif way == "command":
        await editor.execute(types.Command(title="", command="sidelemma.cancel"))
    else:
        buffer.close()
    await asyncio.gather(job, return_exceptions=True)
    await eventually(lambda: editor.client.progress_reports[token][-1].kind == "end")
    other = editor.open(EASY, "B.lean")
    await other.run("Prove this sorry")  # With the gate still shut, the first job must be gone.
    assert [edit.text_document.uri for edit in editor.applied] == [other.uri]


async def test_a_killed_worker_is_reported_and_replaced(editor):
    await editor.start(**QUIET)
    buffer, job = await held_job(editor)
    [worker] = editor.children
    worker.kill()
    await job
    assert "Lean crashed" in editor.messages[0]
    (editor.folder / "go").touch()
    await buffer.run("Prove this sorry")
    assert "sorry" not in buffer.text
    [idle] = editor.children
    idle.kill()
    other = editor.open(EASY, "B.lean")
    await other.run("Prove this sorry")
    assert "sorry" not in other.text


@pytest.mark.parametrize("way", ["shutdown", "closed pipe", "terminated", "killed"])
async def test_no_process_outlives_the_server(editor, way):
    await editor.start(**QUIET)
    _, job = await held_job(editor)
    processes = [editor.process, *editor.children]
    assert len(processes) == 2
    if way == "shutdown":
        await editor.client.shutdown_session()
    elif way == "closed pipe":
        editor.client._server.stdin.close()
    elif way == "terminated":
        editor.process.terminate()
    else:
        editor.process.kill()
    code = await editor.client._server.wait()
    await eventually(lambda: not any(map(is_running, processes)))
    assert (code == 0) == (way == "shutdown")
    job.cancel()
    await asyncio.gather(job, return_exceptions=True)


async def test_workers_start_lazily_run_politely_and_stop_when_idle(editor):
    await editor.start(idleTime=0.5, **QUIET)
    unasked = editor.open(EASY, "B.lean")
    await unasked.actions("sorry")
    await unasked.lenses()
    assert editor.children == []
    _, job = await held_job(editor)
    if os.name == "posix":
        assert editor.children[0].nice() > editor.process.nice()
    (editor.folder / "go").touch()
    await job
    await eventually(lambda: not editor.children)


async def test_a_worker_over_the_memory_limit_is_stopped_with_the_remedy(editor):
    await editor.start(memoryLimit=1, **QUIET)
    buffer = editor.open(gate(editor.folder) + EASY)
    await buffer.run("Prove this sorry")
    assert "1 MB that ‘sidelemma.memoryLimit’ allows" in editor.messages[0]
    assert editor.children == []


async def test_an_untitled_buffer(editor):
    await editor.start()
    buffer = editor.open(EASY, uri="untitled:Untitled-1")
    await buffer.run("Prove this sorry")
    assert "sorry" not in buffer.text


async def test_bad_arguments_and_settings_get_a_message(editor):
    await editor.start(tyme=3)
    buffer = editor.open(EASY)
    for arguments in (
        [],
        [3],
        [{"uri": buffer.uri, "range": {"start": -1}}],
        [{"uri": "file:///B"}],
    ):
        await editor.execute(
            types.Command(title="", command="sidelemma.prove", arguments=arguments)
        )
    await buffer.run("Prove this sorry")
    *usage, closed, setting = editor.messages
    assert ["takes one argument" in message for message in usage] == [True] * 3
    assert "is not open" in closed
    assert "Did you mean ‘time’?" in setting
    assert buffer.text == EASY


async def test_a_waiting_proof_is_a_hint_and_needs_no_lean_to_insert(editor):
    await editor.start(idleTime=0.2, backgroundTime=20)
    buffer = editor.open(EASY)
    buffer.save()
    hint = await buffer.diagnostic("proof-ready")
    assert (hint.severity, buffer.at(hint.range)) == (types.DiagnosticSeverity.Hint, "sorry")
    assert buffer.text == EASY
    [lens] = await buffer.lenses()
    assert lens.command.title.startswith("Insert proof: ")
    await eventually(lambda: "background proving is done" in editor.log and not editor.children)
    editor.before_edit.append(lambda: seen.append(editor.children))
    seen = []
    await buffer.run("Insert proof")
    assert seen == [[]]
    buffer.save()
    assert lean_messages(buffer.path) == []


async def test_a_waiting_proof_is_certified_again_after_an_edit(editor):
    await editor.start(backgroundTime=20)
    buffer = editor.open("def k := 2\n\ntheorem t : k = 2 := sorry\n")
    buffer.save()
    await buffer.diagnostic("proof-ready")
    buffer.replace("k := 2", "k := 3")
    await buffer.run("Insert proof")
    assert "sorry" in buffer.text
    assert "does not hold" in editor.messages[0]
    await eventually(lambda: not buffer.diagnostics)


async def test_background_work_yields_to_a_job_and_then_goes_on(editor):
    await editor.start(checkOnSave=False, backgroundTime=20)
    slow = editor.open(gate(editor.folder) + EASY, "Slow.lean")
    slow.save()
    await eventually((editor.folder / "reached").exists)
    buffer = editor.open(EASY)
    await buffer.run("Prove this sorry")
    assert "sorry" not in buffer.text
    (editor.folder / "go").touch()
    await slow.diagnostic("proof-ready")


async def test_background_proving_can_be_switched_off(editor):
    await editor.start(background=False)
    buffer = editor.open(EASY)
    await eventually(lambda: "checked at version 1" in editor.log)
    buffer.replace("easy", "simple")
    buffer.save()
    await eventually(lambda: "checked at version 2" in editor.log and len(buffer.published) >= 3)
    assert buffer.diagnostics == []
    assert "background proving" not in editor.log
    editor.configure(background=True, backgroundTime=20)
    buffer.save()
    await buffer.diagnostic("proof-ready")
