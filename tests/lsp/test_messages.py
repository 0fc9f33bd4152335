"""What the editor says, and the next step that it offers."""

import re
import shutil
from pathlib import Path

import pytest

from harness import ROOT, lake_project
from lsp_harness import eventually
from sidelemma.api import Open, Result, SidelemmaError
from sidelemma.lsp import wording
from test_jobs import EASY, QUIET, held_job
from test_lift import NEEDS_A_LEMMA

OPEN_SETTING = "sidelemma/openSetting"


@pytest.fixture
def no_lean(monkeypatch, tmp_path):
    """Takes Lean off the server's PATH, and gives its folder."""
    folder = Path(shutil.which("lean")).parent
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("ELAN_HOME", str(tmp_path))
    return folder


async def test_asking_twice_is_asking_once(editor):
    await editor.start(**QUIET)
    buffer, job = await held_job(editor)
    await editor.command("prove", buffer, "theorem easy")
    (editor.folder / "go").touch()
    await job
    assert (len(editor.applied), editor.messages) == (1, [])


async def test_a_job_runs_beside_a_slow_one_and_closing_a_tab_is_told(editor):
    await editor.start(**QUIET)
    slow, job = await held_job(editor)
    other = editor.open(EASY, "B.lean")
    await editor.command("prove", other, "theorem easy")  # On its first line, and never checked.
    assert "sorry" not in other.text and not job.done()
    slow.close()
    await job
    assert editor.messages == ['easy: "Prove this sorry" ended, as A.lean was closed.']


async def test_open_lemmas_are_named_and_counted(editor):
    await editor.start(**QUIET)
    buffer = editor.open("""
        theorem easy : 1 ≤ 2 := sorry
        theorem wrong (n : Nat) : 0 < n := sorry
        theorem top : 1 ≤ 2 ∧ 0 < 1 := ⟨easy, wrong 1⟩
        """)
    await editor.command("proveBlueprint", buffer, "theorem top")
    assert editor.messages == [
        "wrong: The statement is false for n = 0.",
        "top: Its lemmas: 1 proved, 1 refuted.",
    ]


async def test_stale_imports_offer_a_build_and_a_failed_one_shows_its_error(editor):
    lake_project(editor.folder, {"Base": "\ndef one := 1\ndef two : Nat := nonsense\n", "Use": ""})
    asked = editor.presses("Build imports", "Show the error")
    await editor.start(**QUIET)
    buffer = editor.open(f"import Demo.Base\n{EASY}", "Demo/Use.lean")
    await editor.command("prove", buffer, "theorem easy")
    (shown,) = await eventually(lambda: editor.client.shown_documents)
    assert [titles for _, titles in asked] == [["Build imports"], ["Show the error"]]
    assert asked[1][0].endswith("Demo/Base.lean:2:17: Unknown identifier ‘nonsense’")
    assert shown.uri.endswith("Demo/Base.lean") and shown.selection.start.line == 1


async def test_buttons_insert_a_conditional_proof_and_apply_a_repair(editor):
    editor.presses("Insert the conditional proof", "Apply the repair")
    await editor.start(time=1, **QUIET)
    text = "opaque f : Nat\ntheorem l : f = 1 := sorry\ntheorem t : 1 = f := by admit\n"
    buffer = editor.open(text)
    await buffer.run("Prove this sorry", before="admit")
    await eventually(lambda: "admit" not in buffer.text)
    broken = editor.open("theorem b (n : Nat) : n ≤ n + 1 := by linarith\n", "B.lean")
    await editor.command("explain", broken, "linarith")
    await eventually(lambda: "linarith" not in broken.text)


async def test_a_blueprint_that_is_a_whole_proof_says_so(editor):
    await editor.start(**QUIET)
    buffer = editor.open(EASY)
    await buffer.run("Generate blueprint")
    assert "sorry" not in buffer.text and "A whole proof was found" in editor.messages[0]


async def test_insert_and_prove_on_an_example(editor):
    editor.presses("Insert and prove")
    editor.has_buttons = False
    await editor.start(time=1, **QUIET)
    buffer = editor.open(NEEDS_A_LEMMA.replace("theorem length_twice", "example"))
    await buffer.run("Generate blueprint")
    assert len(editor.applied) == 1 and "No proof found" in editor.messages[-1]


async def test_the_place_of_a_node_follows_typing(editor):
    editor.notifications("sidelemma/blueprint")
    await editor.start(has_graph=True, **QUIET)
    buffer = editor.open("theorem top : 1 ≤ 2 := by decide\n")
    await buffer.run("Show blueprint", before="theorem top")
    buffer.splice((0, 0, "-- one\n-- two\n"))
    place = await editor.client.protocol.send_request_async("sidelemma/blueprintPlace", {"node": 0})
    assert (place.line, place.column) == (3, 9)


async def test_a_half_typed_step_above_a_sorry_is_called_an_error(editor):
    await editor.start(**QUIET)
    buffer = editor.open(EASY.replace("  sorry", "  have h :\n  sorry"))
    await buffer.run("Prove this sorry")
    assert re.search(r"^easy: .* an error .* fix it first", editor.messages[0])


async def test_every_message_can_be_read_to_its_end(editor):
    asked, previews = editor.presses(None, None, "Show all"), editor.previews()
    await editor.start(has_graph=True, **QUIET)
    buffer = editor.open("""
        namespace Shelf
        theorem wrong (n : Nat) : 0 < n := sorry
        theorem top : 0 < 1 := wrong 1
        example : 1 = 1 := rfl
        """)
    await buffer.run("Find a counterexample")
    await buffer.run("Verify", before="theorem top")
    await buffer.run("Verify", before="example")
    await eventually(lambda: len(asked) == 2)
    assert editor.messages == ["wrong: The statement is false for n = 0."]
    assert asked == [
        ("Shelf.top is not verified: it rests on the unfinished ‘Shelf.wrong’.", ["Close"]),
        (
            "example on line 4: This example is verified: no sorry beneath it, and no axioms.",
            ["Close"],
        ),
    ]
    editor.configure(rules=["none"] * 100)
    await buffer.run("Prove this sorry")
    (whole,) = await eventually(lambda: previews)
    assert asked[2][0].endswith(" …") and whole.question.count("none") == 100


@pytest.mark.slow
async def test_a_missing_lean_names_the_setting_and_the_setting_finds_it(no_lean, editor):
    asked, opened = editor.presses("Open the setting"), editor.notifications(OPEN_SETTING)
    await editor.start(background=False)
    buffer = editor.open(EASY)
    (setting,) = await eventually(lambda: opened)
    assert setting.name == "sidelemma.lean" and "‘sidelemma.lean’" in asked[0][0]
    editor.configure(lean="bin")
    await eventually(lambda: "must be a full path" in buffer.diagnostics[0].message)
    editor.configure(lean=str(no_lean))
    await buffer.run("Prove this sorry")
    assert "sorry" not in buffer.text


def test_a_lens_keeps_the_lines_of_a_proof_apart():
    assert wording.in_brief("simp only [tri]\n  omega") == "simp only [tri] ⏎ omega"


def test_settings_are_spelt_as_the_editor_lists_them():
    listed = (ROOT / "vscode-client" / "package.json").read_text("utf-8")
    names = re.findall(r"\w+_\w+|time(?=\|model)", wording._SETTING.pattern)
    said = wording.of_error(SidelemmaError(" ".join(f"(`{name}`)" for name in names)))
    spelt = re.findall("`(.*?)`", said)
    assert len(spelt) > 5 and all(f'"{name}"' in listed for name in spelt)
    result = Result(position=None, declaration="", outcome=Open("`time` is false"), seconds=0)
    assert wording.summary(result) == "`time` is false."
