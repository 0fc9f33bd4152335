"""While the worker is being compiled, easy goals are proved. The tests hold its lock meanwhile."""

import asyncio
import os

import filelock
import pytest

from harness import ROOT, lean_messages, sidelemma, write
from lsp_harness import eventually
from sidelemma_lean.lake.toolchain import toolchain_for
from sidelemma_lean.worker.build import is_unbuilt, worker_path
from test_jobs import EASY


@pytest.fixture
def unbuilt(monkeypatch, tmp_path, _no_personal_settings):
    """An empty cache, in which another process seems to be compiling. Gives what finishes that."""
    toolchain = asyncio.run(toolchain_for(ROOT))
    built = worker_path(toolchain)
    monkeypatch.delenv("SIDELEMMA_BACKEND")
    monkeypatch.setenv("SIDELEMMA_CACHE_DIR", str(tmp_path / "cache"))
    folder = worker_path(toolchain).parent
    folder.mkdir(parents=True)
    with filelock.FileLock(folder / "lock") as lock:

        def finish(only_checks=False):
            """With `only_checks`, the worker for checks is there, and the rest is still to come."""
            stem = f"{built.stem}-checks" if only_checks else built.stem
            for file in [built, *built.parent.glob(f"{built.stem}.*")]:
                (folder / f"{stem}{file.suffix}").symlink_to(file)
            if not only_checks:
                lock.release()

        yield finish


@pytest.mark.slow
def test_the_command_line_writes_an_easy_proof_and_ends(unbuilt, tmp_path):
    file = write(tmp_path / "A.lean", EASY)
    run = sidelemma("prove", "A.lean", "--write", "--format=json", cwd=tmp_path, env=os.environ)
    assert (run.code, run.statuses, lean_messages(file)) == (0, ["proved"], [])


@pytest.mark.slow
def test_several_files_with_easy_goals_need_no_worker(unbuilt, tmp_path):
    files = [write(tmp_path / "lean" / name, EASY) for name in ("A.lean", "B.lean")]
    run = sidelemma("prove", "lean", "--write", "--format=json", cwd=tmp_path, env=os.environ)
    assert (run.code, run.statuses) == (0, ["proved", "proved"])
    assert [lean_messages(file) for file in files] == [[], []]


@pytest.mark.slow
async def test_in_an_editor_the_rest_waits_for_the_worker(unbuilt, editor):
    await editor.start(background=False)
    buffer = editor.open(f"""\
axiom magic : ∀ P : Prop, P
opaque P : Prop
@[simp] theorem conjured : P := magic P
theorem leans : P := sorry
theorem wrong (n : Nat) : 0 < n := sorry
{EASY}""")
    job = await buffer.start("Prove all")
    await eventually(lambda: editor.applied)
    assert buffer.text.count("sorry") == 2 and not buffer.text.endswith("sorry\n")
    assert not (job.done() or buffer.diagnostics)
    unbuilt()
    await job
    assert editor.messages[-1] == "sidelemma: 2 proved, 1 refuted."
    await buffer.diagnostic("axiom")


async def test_diagnostics_do_not_wait_for_the_search(unbuilt, editor):
    unbuilt(only_checks=True)
    await editor.start(background=False)
    buffer = editor.open("axiom magic : False\ntheorem leans : 1 = 2 := magic.elim\n")
    await buffer.diagnostic("axiom")
    assert is_unbuilt(await toolchain_for(ROOT))


@pytest.mark.slow
async def test_an_editor_can_leave_before_the_worker_is_there(unbuilt, editor):
    await editor.start()
    buffer = editor.open(EASY)
    await buffer.run("Prove this sorry")
    await editor.client.shutdown_session()
    assert "sorry" not in buffer.text and editor.client._server.returncode == 0
