"""What the guard compiles, what it refuses, and what it says when it cannot tell."""

import asyncio

import pytest
from lsprotocol import types

from harness import lake, lake_project, sidelemma, write
from lsp_harness import eventually
from sidelemma import api

PIN = "/-- info: 'a' depends on axioms: [sorryAx] -/\n#guard_msgs in #print axioms a\n"
DEFAULT = (
    "namespace Geo\ndef size (n : Nat) := n + 1\n"
    "structure S where\n  n : Nat\n  h : 0 < size n := by sorry\nend Geo\n"
)
SUBTYPE = "def up (n : Nat) : { k : Nat // k - n < 2 } := ⟨n + 1, sorry⟩\n"
UNFOLDS_IT = (
    "theorem u (n : Nat) (h : n + 1 = 1 + n) : (up n).val = 1 + n := by\n  unfold up\n  rw [h]\n"
)
TELLTALE = '#eval IO.FS.writeFile "compiled" ""\n'


def prove(project, *paths):
    return sidelemma("prove", *paths, "--write", "--no-cache", "--format=json", cwd=project)


def text_of(project, name):
    return (project / "Demo" / f"{name}.lean").read_text("utf-8")


def test_a_plain_theorem_compiles_no_importer(tmp_path):
    files = {"A": "theorem a : 1 < 2 := sorry\n", "B": f"import Demo.A\n{TELLTALE}"}
    project = lake_project(tmp_path, files)
    assert prove(project, ".").statuses == ["proved"]
    assert not (project / "compiled").exists()


def test_a_default_is_proved_with_full_names_and_lake_builds_nothing(tmp_path):
    files = {"A": DEFAULT, "B": "import Demo.A\nimport Demo.C\ndef s : Geo.S := { n := c }\n"}
    project = lake_project(tmp_path, files | {"C": "def c := 3\n"})
    run = prove(project, "Demo/A.lean")
    assert [(r["declaration"], r["status"]) for r in run.results] == [("Geo.S.h", "proved")]
    assert "Checking the change against Demo/B.lean" in run.stderr
    assert not [*project.glob(".lake/**/*.olean")]
    lake(project, "build")


@pytest.mark.parametrize("broken", ["A", "B"])
def test_a_broken_file_gains_no_error(tmp_path, broken):
    files = {"A": SUBTYPE + "theorem easy : 1 < 2 := sorry\n", "B": f"import Demo.A\n{UNFOLDS_IT}"}
    files[broken] += "example : False := trivial\n"
    run = prove(project := lake_project(tmp_path, files), "Demo/A.lean")
    assert run.statuses == ["error", "proved"]
    assert "with the change, Demo/B.lean " in run.results[0]["reason"]
    assert text_of(project, "A").startswith(SUBTYPE)


def test_a_dependency_is_never_built_and_the_proof_is_offered(tmp_path):
    write(tmp_path / "dep" / "lakefile.toml", 'name = "dep"\n[[lean_lib]]\nname = "Dep"\n')
    write(tmp_path / "dep" / "Dep.lean", "def d := 1\n")
    files = {"A": SUBTYPE, "B": "import Demo.A\nimport Dep\n"}
    project = lake_project(tmp_path / "p", files, '[[require]]\nname = "dep"\npath = "../dep"')
    lake(project, "update")
    (result,) = prove(project, "Demo/A.lean").results
    assert "a library is not built" in result["reason"] and "\nomega" in result["reason"]
    assert text_of(project, "A") == SUBTYPE and not [*tmp_path.rglob("Dep.olean")]
    lake(project, "build")
    assert prove(project, "Demo/A.lean").statuses == ["proved"]


def test_a_patch_is_guarded_like_a_write(tmp_path):
    files = {"A": "theorem a : 1 < 2 := sorry\ntheorem b : 2 < 3 := sorry\n"}
    project = lake_project(tmp_path, files | {"B": f"import Demo.A\n{PIN}"})
    patch = sidelemma("prove", "Demo/A.lean", "--format=patch", cwd=project).stdout
    assert "+theorem b" in patch and "+theorem a" not in patch


async def test_a_program_gets_only_harmless_results(pool, tmp_path):
    project = lake_project(tmp_path, {"A": SUBTYPE, "B": f"import Demo.A\n{UNFOLDS_IT}"})
    snapshot = api.Snapshot.read(project / "Demo" / "A.lean")
    (result,) = [result async for result in api.prove(pool, snapshot)]
    assert (result.status, result.applied) == ("error", None)


async def test_the_editor_minds_an_importer_that_is_not_saved(editor, tmp_path):
    lake_project(tmp_path, {"A": SUBTYPE, "B": "import Demo.A\n"})
    await editor.start(background=False)
    buffer = editor.open(name="Demo/A.lean")
    importer = editor.open(f"import Demo.A\n{UNFOLDS_IT}", "Demo/B.lean")
    await editor.command("prove", buffer, "sorry")
    assert buffer.text == SUBTYPE and "Demo/B.lean does not build" in editor.messages[0]
    importer.close()
    await editor.command("prove", buffer, "sorry")
    assert "sorry" not in buffer.text


async def test_where_the_guard_cannot_tell_the_user_chooses(editor, tmp_path):
    slow = "import Demo.A\n#eval IO.sleep 600000\n"
    lake_project(tmp_path, {"A": SUBTYPE, "B": slow})
    asked = editor.presses("Apply unchecked")
    await editor.start(background=False, loadTime=8)
    buffer = editor.open(name="Demo/A.lean")
    await editor.command("prove", buffer, "sorry")
    await eventually(lambda: "sorry" not in buffer.text)
    ((message, titles),) = asked
    assert "could not be checked" in message and titles == ["Check to the end", "Apply unchecked"]


CONDITIONAL = "opaque P : Prop\ntheorem given : P := sorry\ntheorem goal : P ∧ True := sorry\n"
ABOVE = "opaque P : Prop\ntheorem given : P := sorry\ntheorem mine : 1 = 1 ∧ 2 = 2 := sorry\n"


async def test_a_button_or_an_action_from_before_a_file_was_closed_edits_nothing(editor):
    pressed, asked = asyncio.Event(), []

    async def answer(params):
        asked.append(params)
        await pressed.wait()
        return params.actions[0]

    editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(answer)
    editor.has_buttons = True
    await editor.start(background=False, time=1)
    buffer = editor.open(CONDITIONAL)
    last = buffer.cursor("True := sorry")
    stale = (await buffer.actions(last))["Prove this sorry"]
    await editor.command("prove", buffer, last)
    await eventually(lambda: asked)
    buffer.close()
    reopened = editor.open(ABOVE + CONDITIONAL.splitlines()[-1])
    await reopened.lenses()
    pressed.set()
    await editor.execute(stale.command)
    await eventually(lambda: len(asked) == 3)
    assert editor.applied == [] and all("Ask again" in one.message for one in asked[1:])


def test_an_importer_outside_the_package_is_minded(tmp_path):
    outlying = '[[lean_lib]]\nname = "Far"\nsrcDir = "../far"'
    project = lake_project(tmp_path / "package", {"A": SUBTYPE}, outlying)
    write(tmp_path / "far" / "Far.lean", f"import Demo.A\n{UNFOLDS_IT}")
    (result,) = prove(project, "Demo/A.lean").results
    assert "../far/Far.lean does not build" in result["reason"]
