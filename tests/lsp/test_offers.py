"""Only actions that can work are offered."""

from lsp_harness import eventually

TEXT = """
    def size : Nat := sorry
    def fact : 1 < 2 := sorry
    structure Even where
      half : Nat
      is_small : half < 9
    def zero : Even where
      half := sorry
      is_small := sorry
    theorem unfinished (n : Nat) : n ≤ n + (sorry : Nat) := by omega
    example : 1 < 2 := by decide
    example : 2 < 3 := by
      sorry
    theorem done : 1 < 2 := by decide
    theorem pending : 1 < 2 := by
      sorry
    """
VERIFY, BLUEPRINT, GRAPH = "Verify this theorem", "Generate blueprint", "Show blueprint"


async def test_a_sorry_that_is_no_goal_and_an_example(editor):
    await editor.start(background=False, checkOnSave=False)
    buffer = editor.open(TEXT)
    assert await buffer.actions("def size") == {}
    for place, titles in {
        "example : 1": [VERIFY],
        "example : 2": [BLUEPRINT, VERIFY],
        "theorem done": [VERIFY, "Shorten this proof", GRAPH],
        "theorem pending": [BLUEPRINT, VERIFY, GRAPH],
    }.items():
        assert list(await buffer.actions(place)) == titles
    editor.configure(checkOnSave=True)
    await eventually(lambda: "checked at version 1" in editor.log)
    lenses = {buffer.at(lens.range): lens.command.title for lens in await buffer.lenses()}
    assert lenses == dict.fromkeys(["fact", "zero", "example", "pending"], "Prove this sorry")
    for place in ("def size", "half := sorry", "sorry : Nat"):
        assert set(await buffer.actions(place)) <= {VERIFY, GRAPH}
    assert "Prove this sorry" in await buffer.actions("def fact")
    await buffer.run(BLUEPRINT, before="example : 2")
    assert "2 < 3 := by\n  sorry" not in buffer.text
