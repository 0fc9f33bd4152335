"""Prove this sorry, through the protocol."""

import pytest

from harness import lean_messages

PROVE = "Prove this sorry"
EASY = "theorem easy (a b : Nat) : a + b = b + a := by\n  sorry\n"


def assert_finished(buffer):
    """Plain Lean has nothing to say about the buffer."""
    file = buffer.path.with_name("Checked.lean")
    file.write_bytes(buffer.text.encode())
    assert "sorry" not in buffer.text
    assert lean_messages(file) == []


async def test_the_unsaved_buffer_is_proved_and_the_disk_is_left_alone(editor):
    (editor.folder / "A.lean").write_text("-- older\n")
    await editor.start()
    buffer = editor.open(EASY)
    await buffer.run(PROVE)
    assert_finished(buffer)
    assert len(editor.applied) == 1
    assert buffer.path.read_text() == "-- older\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_astral_characters_crlf_and_odd_line_breaks(editor, encoding):
    await editor.start(encoding)
    head = "-- a\u2028b\x0cc\x85\r\nexample (𝔸 : Nat) : /- 😀 -/ 𝔸 + 1 = 0 + 𝔸 := "
    buffer = editor.open(head + "sorry")
    buffer.replace("+ 1", "+ 0")
    await buffer.run(PROVE)
    assert buffer.text.startswith(head.replace("+ 1", "+ 0"))
    assert_finished(buffer)


async def test_it_is_offered_only_on_the_line_of_a_real_sorry(editor):
    await editor.start()
    buffer = editor.open(f'-- sorry\ndef s := "sorry"\n{EASY}')
    assert PROVE not in await buffer.actions("-- sorry")
    assert PROVE not in await buffer.actions('sorry"')
    assert PROVE in await buffer.actions("  sorry")


@pytest.mark.parametrize("admits_refusal", [True, False], ids=["vscode", "neovim"])
async def test_an_edit_that_crosses_a_keystroke_is_sent_again(editor, admits_refusal):
    await editor.start()
    editor.admits_refusal = admits_refusal
    buffer = editor.open(EASY)
    editor.before_edit.append(lambda: buffer.splice((0, 0, "-- 😀\n\n")))
    await buffer.run(PROVE)
    assert buffer.text.startswith("-- 😀\n\ntheorem easy")
    assert_finished(buffer)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [("= b + a", "= b + a + 1", "does not hold"), ("sorry", "skip", "was edited")],
)
async def test_a_proof_that_an_edit_spoils_is_dropped_with_a_message(editor, old, new, why):
    await editor.start()
    buffer = editor.open(EASY)
    editor.before_edit.append(lambda: buffer.replace(old, new))
    await buffer.run(PROVE)
    assert buffer.text == EASY.replace(old, new)
    [message] = editor.messages
    assert why in message


REVERSE = """def rev : List Nat → List Nat
  | [] => []
  | x :: xs => rev xs ++ [x]

/-- This needs a lemma about `rev` and `++`. -/
theorem twice (xs : List Nat) : rev (rev xs) = xs := by
  sorry
""".replace("\n", "\r\n")


async def test_a_proof_and_its_lemmas_are_one_edit_and_keep_the_line_endings(editor):
    await editor.start(time=60)
    buffer = editor.open(REVERSE)
    editor.before_edit.append(lambda: buffer.splice((0, 0, "-- typed\r\n")))
    await buffer.run(PROVE)
    [change] = editor.applied
    assert len(change.edits) == 2
    assert buffer.text.count("\n") == buffer.text.count("\r\n")
    assert_finished(buffer)


async def test_a_lemma_whose_name_was_taken_meanwhile_is_not_inserted(editor):
    await editor.start(time=60)
    buffer = editor.open(REVERSE)

    def take_the_name():
        name = editor.offered.edits[0].new_text.partition("theorem ")[2].split()[0]
        buffer.splice((len(REVERSE), len(REVERSE), f"theorem {name} : True := .intro"))

    editor.before_edit.append(take_the_name)
    await buffer.run(PROVE)
    assert editor.applied == []
    assert "is in use below" in editor.messages[0]


@pytest.mark.parametrize("takes_edits", [None, False])
async def test_only_an_editor_that_says_so_gets_no_edit(editor, takes_edits):
    await editor.start(takes_edits=takes_edits, background=False)
    buffer = editor.open("example : 1 < 2 := sorry\n", "un thé à 100%.lean")
    await buffer.run("Prove this sorry")
    is_told = any("takes no edits" in message for message in editor.messages)
    assert ("sorry" in buffer.text, is_told) == (takes_edits is False,) * 2


@pytest.mark.slow
async def test_under_mathlib(editor, in_mathlib):
    editor.folder = in_mathlib
    await editor.start()
    buffer = editor.open("import Mathlib\nexample (x : ℝ) : 4 * x ≤ x ^ 2 + 4 := by\n  sorry\n")
    await buffer.run(PROVE)
    assert buffer.text.endswith("linarith [sq_nonneg (2 - x)]\n")
