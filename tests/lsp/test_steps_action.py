"""Check this reasoning step by step."""

from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from lsp_harness import eventually
from sidelemma.api import Span
from sidelemma.lsp.scan import only_comments

TITLE = "Check this reasoning step by step"
LEAN = """
    /-- With 𝔸 = 3 there are 3 * 4 = 12 cells.
    Then 12 - 5 = 8 are free. -/
    def claim : Prop := 1 + 1 = 3
    -- Half of them: 12 / 2 +
    --   1 = 6.
    """


def selected(buffer, first, last):
    start, stop = buffer.text.index(first), buffer.text.index(last) + len(last)
    return types.Range(start=buffer.position(start), end=buffer.position(stop))


async def test_comments_and_docstrings(editor):
    await editor.start(checkOnSave=False)
    buffer = editor.open(LEAN)
    assert TITLE not in await buffer.actions("With")
    assert TITLE not in await buffer.actions(selected(buffer, "def", "Prop"))
    await buffer.run(TITLE, selected(buffer, "/--", "1 = 6."))
    first = await buffer.diagnostic("step-refuted")
    assert [buffer.at(one.range) for one in buffer.diagnostics] == [
        "Then 12 - 5 = 8 are free.",
        "Half of them: 12 / 2 +\n--   1 = 6.",
    ]
    assert "(12 - 5 : Int) = 8" in first.message and "the left side is 7" in first.message
    assert "sidelemma: Step 2 fails." in editor.messages
    buffer.replace("1 = 6", "1 = 7")
    await eventually(lambda: len(buffer.diagnostics) == 1)


async def test_markdown_gets_this_action_and_no_other(editor):
    await editor.start()
    text = "Solution 1: sorry, 6 × 7 = 43\n\nSolution 2: 6 × 7 = 42\n"
    buffer = editor.open(text, "Notes.md")
    buffer.save()
    everything = selected(buffer, "Solution 1", "42")
    assert (list(await buffer.actions(everything)), len(await buffer.lenses())) == ([TITLE], 0)
    for _ in range(2):
        await buffer.run(TITLE, everything)
    assert [buffer.at(one.range) for one in buffer.diagnostics] == ["sorry, 6 × 7 = 43"]
    assert "Best: solution 2, with the answer 42" in editor.messages[-1]


@given(st.text('/-"!a\n ', max_size=30), st.integers(0, 30), st.integers(0, 30))
def test_blanking_moves_no_text(text, start, stop):
    start, stop = sorted((min(start, len(text)), min(stop, len(text))))
    kept = only_comments(text, Span(start, stop))
    assert all(new in (old, " ") for old, new in zip(text[start:stop], kept, strict=True))


async def test_steps_have_the_numbers_of_the_text_and_an_edit_clears_only_its_own_mark(editor):
    await editor.start()
    text = "# Eggs\n\nWe count eggs.\n\n1. There are boxes. They hold 6 × 7 = 42.\n"
    buffer = editor.open(f"{text}2. Then 42 − 5 = 38.\n3. And 2 × 8 = 17.\n", "Notes.md")
    await buffer.run(TITLE, selected(buffer, "# Eggs", "17."))
    assert (editor.messages, len(buffer.diagnostics)) == (["sidelemma: Step 2 fails."], 2)
    buffer.replace("38", "37")
    await eventually(lambda: len(buffer.diagnostics) == 1)
    assert buffer.at(buffer.diagnostics[0].range) == "And 2 × 8 = 17."
    assert "an earlier step was edited" in buffer.diagnostics[0].message
    await buffer.run(TITLE, selected(buffer, "And 2", "17."))
    assert editor.messages[-1] == "sidelemma: Step 3 fails."
