"""Explaining errors, and solving a problem, in the editor."""

from lsprotocol import types

from lsp_harness import eventually
from model_harness import assert_compiles
from scripted import lean

BROKEN = """
    theorem weak (𝔞 b : Nat) (h : 𝔞 < b) : 𝔞 ≤ b := by linarith

    theorem wrong (a b : Nat) : a - b + b = a := by omega
    """


async def test_after_a_save_errors_are_explained_and_a_repair_waits(editor):
    await editor.start(backgroundTime=10)
    buffer = editor.open(BROKEN)
    buffer.save()
    false = await buffer.diagnostic("math-error")
    assert buffer.at(false.range) == "omega" and "a = 0, b = 1" in false.message
    await buffer.diagnostic("repair-ready")
    assert editor.applied == []
    buffer.replace("theorem weak", "-- typed since\ntheorem weak")
    await buffer.run("Apply certified repair", "linarith")
    assert buffer.text.startswith("-- typed since\n") and "𝔞 ≤ b := by omega\n" in buffer.text
    await eventually(lambda: "repair-ready" not in [d.code for d in buffer.diagnostics])


async def test_the_action_is_offered_on_an_error_alone(editor):
    await editor.start(background=False, time=0.3)
    buffer = editor.open(
        "opaque f : Nat\n\nexample : f = 1 := by decide\n\nexample : 1 = 1 := rfl\n"
    )
    await eventually(lambda: buffer.published)
    await buffer.run("Verify", "decide")
    assert "Explain this error" not in await buffer.actions("rfl")
    await buffer.run("Explain this error", "decide")
    assert "Nothing was shown either way" in (await buffer.diagnostic("unexplained")).message


async def test_a_comment_becomes_a_new_file(keyed, model, tmp_path):
    editor = keyed
    statement = "def answer : Nat := 7\ntheorem p (n : Nat) (h : 2 * n = 14) : n = answer := sorry"
    model.says("Answer: 7", lean(statement), "Verdict: accept")
    await editor.start()
    buffer = editor.open("/- Twice a number\n   is 14. -/\nexample : True := trivial\n")
    assert "Formalize and solve this problem" not in await buffer.actions("Twice")
    selection = types.Range(start=buffer.position(0), end=buffer.position(29))
    await buffer.run("Formalize and solve", selection)
    assert "Twice a number" in model.shown(0) and "/-" not in model.shown(0)
    assert_compiles(tmp_path, editor.created[(tmp_path / "Problem.lean").as_uri()])
    assert any("The answer is 7" in m and "a model's judgement" in m for m in editor.messages)


async def test_a_proof_is_shortened(editor):
    await editor.start(background=False)
    head = "theorem t (a b : Nat) (idle : 0 < a) : a + b + 1 = 1 + b + a := by\n"
    buffer = editor.open(f"{head}  have h : a + b = b + a := by omega\n  omega\n")
    await editor.command("shorten", buffer, "theorem t")
    assert buffer.text == f"{head}  omega\n"
    assert "to 2 tokens" in editor.messages[0] and "does not need ‘idle’" in editor.messages[0]


async def test_a_long_shortening_is_previewed_and_comments_stay_with_their_steps(editor):
    previews = editor.previews("Apply")
    await editor.start(has_graph=True, background=False)
    head = "theorem t (a b : Nat) (h : a < b) : a ≤ b ∧ a ≠ b := by\n  constructor\n"
    idle = "".join(f"    have h{n} : a ≤ a + {n} := by omega\n" for n in range(3))
    left, right = "  · -- It is weaker.\n", "  · -- It is irreflexive.\n"
    buffer = editor.open(f"{head}{left}{idle}    omega\n{right}{idle}    omega\n")
    await buffer.run("Shorten", before="theorem t")
    assert "tokens" in previews[0].question and len(previews[0].diff) > 6
    assert buffer.text == f"{head}{left}    omega\n{right}    omega\n"
