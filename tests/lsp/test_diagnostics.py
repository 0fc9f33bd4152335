"""What the server says about a file, and when it takes that back."""

import pytest
from lsprotocol import types

from harness import ROOT, lake, lake_project, write
from lsp_harness import eventually

FOOTINGS = """
    theorem open_one : 1 + 1 = 2 := sorry
    theorem leans : 2 = 1 + 1 := open_one.symm
    axiom magic : 1 = 2
    theorem conjured : 2 = 1 := magic.symm
    theorem computed : 10 < 20 := by native_decide
    theorem broken : 1 = 3 := by simp
    example : 3 = 1 := broken.symm
    theorem honest (p : Prop) : p ∨ ¬p := Classical.em p
    set_option debug.skipKernelTC true in
    theorem cheat : 2 = 3 := by decide +kernel
    """
BASE = "/-- 😀 -/ theorem base : 1 + 1 = 2 := sorry\n"
TOP = "import Demo.Base\ntheorem top : 2 = 1 + 1 := base.symm\n"
# Open, and out of reach of any search for a counterexample.
HARD = "opaque f : Nat → Nat\ntheorem hard (n : Nat) : f n = 0 := by\n  sorry\n"


def marks(buffer):
    return {(buffer.at(d.range), d.code) for d in buffer.diagnostics}


async def test_only_what_lean_does_not_say_is_reported(editor):
    await editor.start()
    buffer = editor.open(FOOTINGS)
    leans = await buffer.diagnostic("rests-on-sorry")
    assert marks(buffer) == {
        ("leans", "rests-on-sorry"),
        ("conjured", "axiom"),
        ("computed", "native"),
        ("example", "rests-on-sorry"),
        ("cheat", "could-not-check"),
    }
    assert {d.source for d in buffer.diagnostics} == {"sidelemma"}
    assert "the sorry in `open_one`" in leans.message
    assert buffer.at(leans.related_information[0].location.range) == "open_one"
    assert any("the error in `broken`" in d.message for d in buffer.diagnostics)
    assert "`honest` is verified" in await buffer.hover("honest")
    assert "`Classical.choice`" in await buffer.hover("honest")
    assert "[`open_one`](file://" in await buffer.hover("leans")
    assert await buffer.hover("Classical.em") is None

    for name, said in [
        ("honest", "honest is verified"),
        ("leans", "rests on the unfinished ‘open_one’"),
        ("open_one", "still has a sorry"),
        ("conjured", "the axiom ‘magic’"),
        ("computed", "native evaluation"),
        ("broken", "Lean reports an error"),
        ("cheat", "could not be checked"),
    ]:
        await buffer.run("Verify this theorem", name)
        assert said in editor.messages[-1]
    assert len(buffer.diagnostics) == 5


async def test_findings_move_with_the_text_and_never_outlive_their_cause(editor):
    await editor.start(background=False)
    buffer = editor.open(
        "theorem a : 1 = 1 := sorry\ntheorem b : 1 = 1 := a\ntheorem c : True := .intro\n"
    )
    await buffer.diagnostic("rests-on-sorry")
    buffer.splice((0, 0, "-- new\n"))
    assert "not checked since" in await buffer.hover("c :")
    assert buffer.published[-1].version == buffer.version
    assert marks(buffer) == {("b", "rests-on-sorry")}
    assert "before the latest changes" in buffer.diagnostics[0].message
    buffer.replace("sorry", "rfl")
    await eventually(lambda: not buffer.diagnostics)
    buffer.replace("rfl", "by admit")
    buffer.save()
    assert "latest changes" not in (await buffer.diagnostic("rests-on-sorry")).message
    buffer.close()
    await eventually(lambda: not buffer.diagnostics)


async def test_a_failed_attempt_stays_until_its_statement_is_edited(editor):
    await editor.start(time=1)
    buffer = editor.open(HARD)
    await buffer.run("Prove this sorry")
    note = await buffer.diagnostic("not-proved")
    assert buffer.at(note.range) == "sorry"
    assert "No proof found" in note.message
    await buffer.run("Find a counterexample")
    assert "does not show that the goal is true" in editor.messages[-1]
    assert marks(buffer) == {("sorry", "not-proved")}
    buffer.replace("= 0", "= f n")
    await eventually(lambda: not buffer.diagnostics)


@pytest.mark.parametrize("way", ["Find a counterexample", "Prove this sorry", "saving"])
async def test_a_false_goal_shows_its_counterexample(editor, way):
    await editor.start(time=20, backgroundTime=20)
    text = "def k := 3\n\ntheorem wrong (n : Nat) : n ≠ k := by\n  sorry\n"
    buffer = editor.open(text)
    if way == "saving":
        buffer.save()
    else:
        await buffer.run(way)
        assert editor.messages == ["wrong: The statement is false for n = 3."]
    note = await buffer.diagnostic("refuted")
    assert (buffer.at(note.range), buffer.text) == ("sorry", text)
    assert "false for n = 3" in note.message
    assert "n = 3" in (await buffer.lenses())[0].command.title
    buffer.replace("k := 3", "k := 4")
    await eventually(lambda: "before the latest changes" in buffer.diagnostics[0].message)
    buffer.save()
    await eventually(lambda: any("n = 4" in d.message for d in buffer.diagnostics))
    buffer.replace("n ≠ k", "n + 5 ≠ k")
    await eventually(lambda: not buffer.diagnostics)


async def test_contradictory_hypotheses_stay_marked_after_the_proof(editor):
    await editor.start()
    buffer = editor.open("theorem any (n : Nat) (low : n < 3) (high : 5 < n) : n = 42 := sorry\n")
    await buffer.run("Prove this sorry")
    assert "sorry" not in buffer.text
    assert "contradict each other" in editor.messages[0]
    buffer.save()
    await eventually(lambda: "background proving is done" in editor.log)
    assert marks(buffer) == {("any", "vacuous")}
    buffer.replace("5 < n", "1 < n")
    await eventually(lambda: not buffer.diagnostics)


async def test_a_conditional_proof_is_inserted_only_on_request(editor):
    await editor.start(time=20)
    text = "opaque p : Prop\n@[simp] theorem given : p := sorry\ntheorem t : p ∧ p := by sorry\n"
    buffer = editor.open(text)
    await buffer.run("Prove this sorry", "by sorry")
    assert buffer.text == text
    assert "`given`" in (await buffer.diagnostic("conditional-proof")).message
    await buffer.run("Insert proof that rests on the sorry in ‘given’", "by sorry")
    assert buffer.at((await buffer.diagnostic("rests-on-sorry")).range) == "t"


async def test_a_lens_on_each_open_declaration_proves_its_holes(editor):
    await editor.start()
    text = "theorem done : True := .intro\ntheorem two : 1 = 1 ∧ 2 = 2 :=\n  ⟨sorry, sorry⟩\n"
    buffer = editor.open(text)
    await eventually(lambda: buffer.published)
    [lens] = await buffer.lenses()
    assert (buffer.at(lens.range), lens.command.title) == ("two", "Prove these 2 sorries")
    buffer.splice((0, 0, "-- typed since\n"))
    await editor.execute(lens.command)
    assert "sorry" not in buffer.text
    buffer.splice((len(buffer.text), len(buffer.text), "example : True := sorry\n"))
    assert len(await buffer.lenses()) == 1
    editor.configure(codeLens=False)
    assert not await buffer.lenses()


async def test_names_stay_text_in_hovers_and_messages(editor):
    await editor.start()
    name = "«a` [x](command:y) <b>»"
    buffer = editor.open(f"theorem {name} : True := sorry\ntheorem t : True := {name}\n")
    await buffer.diagnostic("rests-on-sorry")
    await buffer.run("Verify this theorem", "t :")
    for shown in (await buffer.hover("t :"), editor.messages[0]):
        assert "command" in shown
        assert "[x](" not in shown


async def test_imports_are_built_only_on_request_and_followed_on_disk(editor):
    project = lake_project(editor.folder, {"Base": BASE, "Top": TOP})
    await editor.start()
    top = editor.open(name="Demo/Top.lean")
    assert "Build imports" in (await top.diagnostic("could-not-check")).message
    assert not list(project.rglob("Base.olean"))

    await top.run("Build imports", "import")
    [link] = (await top.diagnostic("rests-on-sorry")).related_information
    start = link.location.range.start
    assert link.location.uri == (project / "Demo" / "Base.lean").as_uri()
    assert (start.line, start.character) == (0, len("/-- 😀 -/ theorem ") + 1)

    write(project / "Demo" / "Base.lean", BASE.replace("sorry", "rfl"))
    assert (await top.diagnostic("could-not-check")).severity == types.DiagnosticSeverity.Warning
    assert "could not be checked again" in (await top.diagnostic("rests-on-sorry")).message
    assert "not checked" in await top.hover("top")
    lake(project, "build")
    await eventually(lambda: not top.diagnostics)
    assert "`top` is verified" in await top.hover("top")


async def test_the_examples_of_a_built_file_are_checked(editor):
    top = TOP + 'example : 1 + 1 = 2 := base\nmacro "claim" : command => `(example := base)\n'
    top += "theorem fine : True := trivial\nopen Nat in example : True := fine\nclaim\n"
    lake(lake_project(editor.folder, {"Base": BASE, "Top": top}), "build")
    await editor.start()
    buffer = editor.open(name="Demo/Top.lean")
    await buffer.diagnostic("rests-on-sorry")
    assert "read from Lake's build" in editor.log
    assert [d.range.start.line for d in buffer.diagnostics] == [1, 2, 6]


async def test_a_changed_lakefile_or_toolchain_is_picked_up(editor):
    project = lake_project(
        editor.folder, {"A": "axiom no : False\ntheorem t : n = n + 1 := no.elim\n"}
    )
    await editor.start()
    buffer = editor.open(name="Demo/A.lean")
    await buffer.diagnostic("axiom")
    lake_project(project, {}, "[leanOptions]\nautoImplicit = false\n")
    await eventually(lambda: not buffer.diagnostics)
    await buffer.run("Verify this theorem", "theorem")
    assert "is verified" not in editor.messages[0]
    assert "no sorry beneath" not in editor.messages[0]

    before = set(editor.workers)  # Another toolchain needs other processes.
    write(project / "lean-toolchain", (ROOT / "examples" / "lean-toolchain").read_text())
    await eventually(lambda: editor.workers and before.isdisjoint(editor.workers))


async def test_missing_dependencies_are_not_fetched_unasked(editor):
    require = f'[[require]]\nname = "big"\ngit = "{(editor.folder / "nowhere").as_posix()}"\n'
    lake_project(editor.folder, {"A": BASE}, require)
    await editor.start()
    buffer = editor.open(name="Demo/A.lean")
    assert "not downloaded (big)" in (await buffer.diagnostic("could-not-check")).message
    assert not (editor.folder / ".lake").exists()


@pytest.mark.slow
async def test_ten_built_files_are_read_by_one_worker(editor):
    files = {"M0": "theorem t0 : 1 = 1 := sorry\n"}
    for n in range(1, 11):
        files[f"M{n}"] = f"import Demo.M{n - 1}\ntheorem t{n} : 1 = 1 := t{n - 1}\n"
    lake(lake_project(editor.folder, files), "build")
    await editor.start()
    buffers = [editor.open(name=f"Demo/M{n}.lean") for n in range(1, 11)]
    workers = set()

    def all_reported():
        workers.update(editor.workers)
        return all(buffer.diagnostics for buffer in buffers)

    await eventually(all_reported)
    assert all("the sorry in `t0`" in buffer.diagnostics[0].message for buffer in buffers)
    assert editor.log.count("read from Lake's build") >= 10
    assert len(workers) == 1

    first = buffers[0]  # The build says nothing about text that it was not made from.
    first.replace(":= t0", ":= rfl")
    first.save()
    await eventually(lambda: "M1.lean: checked at version 2" in editor.log)
    assert "`t1` is verified" in await first.hover("t1")
    await buffers[5].diagnostic("could-not-check")


async def test_two_projects_keep_their_own_imports(editor):
    for name, proof in (("one", "sorry"), ("two", "rfl")):
        project = lake_project(editor.folder / name, {"Base": BASE.replace("sorry", proof)})
        lake(project, "build")
    await editor.start()
    one, two = (editor.open(TOP, f"{name}/Demo/Top.lean") for name in ("one", "two"))
    await one.diagnostic("rests-on-sorry")
    await eventually(lambda: two.published)
    assert "`top` is verified" in await two.hover("top")


async def test_a_module_that_cannot_see_all_that_it_uses(editor):
    base = "module\npublic import Lean.CoreM\n\npublic theorem base : 1 = 1 := sorry\n"
    lake(lake_project(editor.folder, {"Base": base}), "build")
    await editor.start()
    text = """
        module
        import Demo.Base
        theorem top : 1 = 1 := base
        def run : Lean.CoreM Unit := pure ()
        """
    buffer = editor.open(text, "Demo/Top.lean")
    [link] = (await buffer.diagnostic("rests-on-sorry")).related_information
    assert link.location.range.start.line == 3
    assert marks(buffer) == {("top", "rests-on-sorry")}


async def test_undoing_a_proof_brings_the_warnings_back(editor):
    await editor.start(background=False)
    buffer = editor.open("theorem a : 1 = 1 := sorry\ntheorem b : 1 = 1 := a\n")
    await buffer.diagnostic("rests-on-sorry")
    await buffer.run("Prove this sorry")
    await eventually(lambda: editor.log.count("checked at version") == 2 and not buffer.diagnostics)
    buffer.replace("by rfl", "sorry")
    await buffer.diagnostic("rests-on-sorry")


@pytest.mark.parametrize("how", ["command", "progress"])
async def test_a_cancelled_check_says_so(editor, how):
    await editor.start()
    buffer = editor.open("#eval IO.sleep 600000\ntheorem a : 1 = 1 := rfl\n")
    token = await editor.progress("Checking")
    if how == "command":
        await editor.execute(types.Command("", "sidelemma.cancel", arguments=[]))
    else:
        params = types.WorkDoneProgressCancelParams(token=token)
        editor.client.window_work_done_progress_cancel(params)
    assert "cancelled" in (await buffer.diagnostic("could-not-check")).message
