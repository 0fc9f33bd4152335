"""A repair gains no sorry, and the sorry of `--sorry` costs the author no text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import sidelemma, write
from sidelemma.jobs.repair.sorries import as_comment, joined
from sidelemma_lean.source.lexer import scan
from sidelemma_lean.source.text import Edit, Snapshot, Span
from test_repair import complaints, git, repaired

pytestmark = pytest.mark.warm

P = "opaque P : Nat → Prop\n"


@pytest.mark.parametrize(
    "text",
    [
        "theorem law_draft (n : Nat) : P n := sorry\ntheorem t : P 1 := by exact law_drift 1",
        "theorem Draft.law (n : Nat) : P n := sorry\ntheorem t : P 1 := law 1",
        "theorem Draft.law (n : Nat) : P n := sorry\ntheorem t : P 1 := Gone.law 1",
        "@[simp] theorem law (n : Nat) : P n := sorry\ntheorem t : P 1 := by exact gone",
        "theorem open_ : P 1 := sorry\ntheorem law : P 1 := open_\ntheorem t : P 1 := laws",
        "theorem new : 1 = 1 := sorry\n"
        '@[deprecated new (since := "2026")] theorem old : 1 = 1 := rfl\ntheorem t : 1 = 1 := old',
    ],
)
async def test_a_repair_rests_on_no_new_sorry(pool, tmp_path, text):
    (one,), after = await repaired(pool, tmp_path, P + text)
    assert (one.repair, after) == (None, P + text)


@pytest.mark.parametrize(
    "proof",
    [
        "by\n  intro_all\n  exact And.intro (N.law 1 h) trivial",
        "by\n  open N in exact And.intr (law 1 h) trivial",
        "And.intr h.law trivial",
        "And.intr (old 1 h) trivial",
    ],
)
async def test_a_repair_may_rest_on_what_the_broken_proof_named(pool, tmp_path, proof):
    text = (
        f"{P}opaque Q : Nat → Prop\ntheorem N.law (n : Nat) (h : Q n) : P n := sorry\n"
        "theorem Q.law {n : Nat} (h : Q n) : P n := N.law n h\n"
        '@[deprecated N.law (since := "2026")] axiom old (n : Nat) (h : Q n) : P n\n'
        f"theorem t (h : Q 1) : P 1 ∧ True := {proof}\n"
    )
    (one, *_), after = await repaired(pool, tmp_path, text)
    assert one.applied and "error" not in "".join(complaints(tmp_path, after))


def test_a_repair_may_rest_on_a_lemma_that_was_only_renamed(tmp_path):
    text = f"{P}theorem helper (n : Nat) : P n := sorry\ntheorem t : P 1 := helper 1\n"
    file = write(tmp_path / "A.lean", text)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "old"]):
        git(tmp_path, *arguments)
    write(file, text.replace("theorem helper", "theorem other"))
    assert sidelemma("repair", "--since=HEAD", "--write", cwd=tmp_path).code == 0
    assert file.read_text("utf-8") == text.replace("helper", "other")


async def test_no_theorem_is_repaired_from_a_sorry_that_we_have_put_in(pool, tmp_path):
    steps = "apply descent\n    intro m\n    exact step m"
    text = (
        f"{P}theorem one (n : Nat) : P n := by\n  exact gone n\n"
        f"theorem two (n : Nat) : P n ∧ n = n := by\n  constructor\n  · {steps}\n  · rfl\n"
    )
    found, after = await repaired(pool, tmp_path, text, sorry=True)
    assert [one.repair for one in found] == [None, None]
    assert f"· sorry /- broken: {steps} -/\n  · rfl" in after


@pytest.mark.parametrize(
    "old",
    [
        "exact my_key_lemma n (by simp)",
        "have := gone  -- why /- and -/ how  \n  /- more -/ exact this",
        'exact gone "-/" n "/- /-"',
        "exact (gone n",
    ],
)
async def test_the_comment_holds_what_the_author_wrote(pool, tmp_path, old):
    text = f"theorem br (a b : Nat) : a + b = b + a := by omega\n{P}"
    text += f"theorem t (n : Nat) : P n := by\n  {old}\n"
    _, after = await repaired(pool, tmp_path, text, sorry=True)
    assert f"broken: {old} -/" in after or f"broken: by\n  {old} -/" in after
    assert complaints(tmp_path, after) == ["declaration uses `sorry`"]


@given(st.text('/- "a\n!', max_size=14))
def test_any_text_fits_into_one_comment(code):
    comment = as_comment(code)
    assert code in comment
    assert [token.text for token in scan(f"{comment} x")] == [comment, "x"]


@given(st.data())
def test_joined_edits_give_the_text_that_they_gave_in_turn(data):
    given_text = current = Snapshot(None, "abcdefghijkl")
    edits = []
    for _ in range(3):
        ends = sorted(data.draw(st.integers(0, len(current.text))) for _ in range(2))
        later = Edit(Span(*ends), data.draw(st.sampled_from(["X", "YY", "ZZZ"])))
        if more := joined(edits, later):
            edits, current = more, current.apply([later])
        assert given_text.apply(edits) == current
