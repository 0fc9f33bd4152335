"""Blueprints through the protocol, in an editor that has no view for them."""

import pytest
from lsprotocol import types

from harness import lake, lake_project, lean_messages, write
from lsp_harness import eventually
from test_lift import STUCK

PLANNED = """\
theorem easy (n : Nat) : n ≤ n + 1 := sorry
theorem other : 1 = 1 := sorry
theorem top : 1 ≤ 2 := easy 1
"""


def answering(editor, title, before=lambda: None):
    asked = []

    def answer(params):
        asked.append(params.message)
        before()
        return next((item for item in params.actions if item.title == title), None)

    editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(answer)
    return asked


@pytest.mark.parametrize("title", ["Insert", "Discard"])
async def test_a_skeleton_is_previewed_and_follows_edits(editor, title):
    await editor.start(time=2)
    buffer = editor.open(STUCK)
    asked = answering(editor, title, lambda: buffer.replace("opaque", "-- typed meanwhile\nopaque"))
    await buffer.run("Generate blueprint", before="theorem all_shifted")
    assert "No lemma was found" in asked[0] and "induction" in asked[0]
    assert len(editor.applied) == ("induction" in buffer.text) == (title == "Insert")
    assert any("all_shifted: open" in m for m in editor.messages) == (title == "Insert")


async def test_proving_the_lemmas_beneath_a_theorem(editor):
    await editor.start()
    buffer = editor.open(PLANNED)
    await buffer.diagnostic("rests-on-sorry")
    await buffer.run("Prove the open lemmas", before="theorem top")
    assert buffer.text.count("sorry") == 1 and "other : 1 = 1 := sorry" in buffer.text
    await buffer.run("Show blueprint", before="theorem top")
    await eventually(lambda: "2 proved" in editor.messages[-1])


async def test_extracting_is_offered_where_it_is_more_than_renaming(editor):
    await editor.start()
    buffer = editor.open(PLANNED + "theorem both (a b : Nat) : a ≤ a ∧ b = b := ⟨by admit, rfl⟩\n")
    assert "Extract this goal as a lemma" not in await buffer.actions("sorry")
    await buffer.run("Extract", before="admit")
    assert "theorem both_step (a : Nat) : a ≤ a := by\n  sorry\n" in buffer.text
    assert "⟨by exact both_step a, rfl⟩" in buffer.text


async def test_the_graph_follows_its_file_after_the_tab_has_closed(editor):
    drawn = []
    editor.client.feature("sidelemma/blueprint")(lambda params: drawn.append(str(params)))
    await editor.start(has_graph=True)
    write(editor.folder / "A.lean", "theorem top : 1 ≤ 2 := by decide\n")
    buffer = editor.open()
    await buffer.run("Show blueprint", before="theorem top")
    await eventually(lambda: drawn and "1 proved" in drawn[-1])
    buffer.close()
    await eventually(lambda: len(drawn) > 1)
    write(editor.folder / "A.lean", "theorem top : 1 ≤ 2 := sorry\n")
    await eventually(lambda: "1 open" in drawn[-1])
    editor.open().replace("sorry", "by decide")
    await eventually(lambda: "1 proved" in drawn[-1])


@pytest.mark.slow
async def test_a_lemma_that_is_proved_in_another_file_turns_proved(editor):
    base = "theorem easy : 1 ≤ 2 := sorry\ntheorem mid : 1 ≤ 2 := easy\n"
    top = "import Demo.Base\ntheorem top : 1 ≤ 2 := mid\n"
    lake(lake_project(editor.folder, {"Base": base, "Top": top}), "build")
    drawn = editor.notifications("sidelemma/blueprint")

    async def shows(text):
        await eventually(lambda: drawn and text in str(drawn[-1]))

    await editor.start(has_graph=True, background=False, checkOnSave=False)
    await editor.open(name="Demo/Top.lean").run("Show blueprint", before="theorem top")
    await shows("2 conditional, 1 open")
    other = editor.open(name="Demo/Base.lean")
    await other.run("Prove this sorry")
    await shows("3 proved")
    assert "Base.lean that are not built yet" in drawn[-1].notice
    other.save()
    other.replace(":= easy", ":= sorry")
    await shows("1 open, 1 conditional")
    other.replace("mid : 1 ≤ 2", "mid : 1 ≤ 3")
    await shows("the statement of ‘mid’ has changed")
    other.close()
    await shows("3 proved")


@pytest.mark.slow
async def test_a_long_whole_proof_is_previewed_and_has_no_warning(editor):
    previews = editor.previews("Discard", "Insert")
    editor.notifications("sidelemma/blueprint")
    await editor.start(has_graph=True, time=30)
    buffer = editor.open("""
        def countDown (n : Nat) : Nat := Id.run do
          let mut i := n
          let mut c := 0
          while i > 0 do
            i := i - 1
            c := c + 2
          return c

        theorem countDown_spec (n : Nat) : countDown n = 2 * n := by
          sorry
        """)
    for count in (0, 1):
        await buffer.run("Generate blueprint")
        assert len(editor.applied) == count and "A whole proof" in previews[count].question
    buffer.save()
    assert lean_messages(buffer.path) == []


async def test_the_graph_of_a_latex_document_follows_its_text_and_its_project(editor):
    lake(lake_project(editor.folder, {"A": "theorem easy : 1 ≤ 2 := sorry"}), "build")
    drawn = editor.notifications("sidelemma/blueprint")
    await editor.start(has_graph=True)
    buffer = editor.open(
        "\\begin{lemma}\\label{a}\n\\lean{easy}\\leanok\\end{lemma}\n", "content.tex"
    )
    assert not await buffer.actions("\\begin")
    await buffer.run("Show blueprint", before="\\lean")
    await eventually(lambda: drawn and "1 open" in str(drawn[-1]))
    buffer.replace("\\begin", "\\begin{lemma}\\label{b}\\uses{a}$x<y$\\end{lemma}\\begin")
    await eventually(lambda: "1 planned" in str(drawn[-1]) and "$x&lt;y$" in str(drawn[-1]))
    write(editor.folder / "Demo" / "A.lean", "theorem easy : 1 ≤ 2 := by decide")
    await eventually(lambda: "not built" in str(drawn[-1]) and "1 open" in str(drawn[-1]))
    lake(editor.folder, "build")
    await eventually(lambda: "1 proved" in str(drawn[-1]))
