"""Typing while a job runs. A proof waits for half-typed text, and lands in its own hole."""

import asyncio
import random

import pytest

from harness import lean_messages, write
from lsp_harness import eventually
from test_jobs import QUIET, gate

REV = "def rev : List Nat → List Nat\n  | [] => []\n  | x :: xs => rev xs ++ [x]\n\n"
TWICE = "theorem twice (xs : List Nat) : rev (rev xs) = xs := by\n  sorry\n"
DECOY = "theorem decoy (xs : List Nat) : rev (rev xs) = xs := by\n  sorry\n"
WAITING = "waiting until line"


def errors_in(buffer):
    messages = lean_messages(write(buffer.path.with_name("Checked.lean"), buffer.text))
    return [message["data"] for message in messages if message["severity"] == "error"]


@pytest.mark.parametrize(
    ("gap", "half", "rest"),
    [
        ("\n\n", "theorem new (n : ", "Nat) : n = n := rfl"),
        pytest.param("", "theorem new : 1 = 1 := by\n", "  rfl\n\n", marks=pytest.mark.slow),
    ],
)
async def test_a_proof_waits_for_the_theorem_that_is_being_typed_above_it(editor, gap, half, rest):
    await editor.start(time=60, **QUIET)
    buffer = editor.open(REV + gap + TWICE)
    editor.before_edit.append(lambda: buffer.splice((len(REV), len(REV), half)))
    job = await buffer.start("Prove this sorry")
    await editor.progress("Prove this sorry", WAITING)
    buffer.replace(half, half + rest)
    await job
    assert "sorry" not in buffer.text and (editor.messages, errors_in(buffer)) == ([], [])


@pytest.mark.parametrize(
    "place", ["theorem first", pytest.param("theorem second", marks=pytest.mark.slow)]
)
async def test_a_later_hole_waits_for_the_comment_that_hides_it(editor, place):
    """At the very top, an open comment keeps Lean from reading even the imports."""
    await editor.start(**QUIET)
    buffer = editor.open("theorem first : 1 < 2 := sorry\ntheorem second : 2 < 3 := sorry\n")
    editor.before_edit.append(lambda: buffer.replace(place, f"/- {place}"))
    job = await buffer.start("Prove all")
    await editor.progress("Prove all", WAITING)
    buffer.replace("/- ", "/- Done. -/\n")
    await job
    assert editor.messages == ["sidelemma: 2 proved."]


@pytest.mark.slow
async def test_a_shorter_proof_is_applied_after_typing_above_it(editor):
    await editor.start(**QUIET)
    head = "theorem t (a b : Nat) : a + b + 1 = 1 + b + a := by\n"
    buffer = editor.open(f"{head}  have h : a + b = b + a := by omega\n  omega\n")
    editor.before_edit.append(lambda: buffer.splice((0, 0, "def k := 1\n")))
    await buffer.run("Shorten", before="theorem t")
    assert buffer.text == f"def k := 1\n{head}  omega\n"


def new_text(draw, number):
    return draw.choice(
        [
            f"theorem new{number} (n : Nat) : rev [n] = [n] := by\n  simp [rev]\n\n",
            f"/-- 😀 -/\n@[simp] theorem new{number} : rev [] = [] := rfl\n\n",
            DECOY.replace("decoy", f"decoy{number}") + "\n",
            f'def k{number} : String := "sorry"\n\n',
            "/- sorry\n-/\n",
        ]
    )


async def type_in(buffer, draw, text):
    """At the start of a command, or at the end of the file; in bursts, with pauses between."""
    anchor = draw.choice(["theorem twice", "theorem twice", "theorem decoy ", None])
    while text:
        size = draw.randint(1, 16)
        at = buffer.text.index(anchor) if anchor else len(buffer.text)
        buffer.splice((at, at, text[:size]))
        text = text[size:]
        await asyncio.sleep(draw.choice([0, 0.02, 0.4]))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 24))]
)
async def test_after_random_edits_a_proof_lands_unless_its_declaration_changed(editor, seed):
    draw = random.Random(seed)
    await editor.start(time=60, **QUIET)
    buffer = editor.open(f"{gate(editor.folder)}\n{REV}{TWICE}\n{DECOY}\n")
    job = await buffer.start("Prove this sorry")
    await eventually((editor.folder / "reached").exists)
    is_spoilt = seed % 4 == 3
    if is_spoilt:
        old, new = draw.choice([("= xs := by", "= [] := by"), ("  sorry", "  admit")])
        buffer.replace(old, new)
    (editor.folder / "go").touch()
    typed = [new_text(draw, number) for number in range(draw.randint(2, 4))]
    for text in typed:
        await type_in(buffer, draw, text)
    await job
    own = buffer.text.partition("theorem twice")[2].split("\n\n")[0]
    assert ("sorry" in own or "admit" in own, len(editor.applied)) == (is_spoilt, not is_spoilt)
    assert ["not inserted" in message for message in editor.messages] == [True] * is_spoilt
    lemmas = [edit.new_text for change in editor.applied for edit in change.edits[:-1]]
    own_text = buffer.text.replace("".join(lemmas), "")
    assert all(text in own_text for text in [DECOY, *typed]) and errors_in(buffer) == []
