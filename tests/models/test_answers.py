"""Every right answer is taken from one reply, and no progress is lost. Search has no time here."""

import uuid

import pytest

from model_harness import ask, assert_compiles
from scripted import Say, call, lean

pytestmark = pytest.mark.warm

ALONE = {"time": 1e-9, "attempts": 1}
HEAD = "theorem t (a b : Nat) : a + b = b + a ∧ a * b = b * a := by\n"
PAIR = HEAD + "  constructor\n  -- sums\n  · sorry\n  -- products\n  · sorry /- by the library -/\n"
SUM, PRODUCT = "exact Nat.add_comm a b", "exact Nat.mul_comm a b"
FILLED = PAIR.replace("sorry", SUM, 1).replace("sorry", PRODUCT)
HALVING = "theorem t (n : Nat) : n / 2 ≤ n := by\n  sorry\n"
BY_RECURSION = """\
theorem t (n : Nat) : n / 2 ≤ n := by
  if h : n = 0 then omega else
    have := t (n / 2)
    omega
termination_by n
decreasing_by omega
"""


async def written(pool, folder, model, text, reply):
    model.says(reply)
    done = await ask(pool, folder, text, **ALONE)
    assert (set(done.statuses), len(model.requests)) == ({"proved"}, 1)
    assert_compiles(folder, done.text)
    return done.text


@pytest.mark.parametrize(
    "reply",
    [
        lean(FILLED),
        lean(f"{HEAD}  constructor\n  · {SUM}\n  · {PRODUCT}"),
        lean(f"{HEAD}    constructor\n    ·\n      {SUM}\n    · -- mine\n      {PRODUCT}"),
        lean(FILLED) + lean(f"{HEAD}  exact ⟨by ring, by ring⟩", "\nOr, with Mathlib:"),
    ],
    ids=["as given", "no comments", "spaced otherwise", "then an alternative"],
)
async def test_two_holes_from_one_reply_with_the_comments_kept(pool, tmp_path, model, reply):
    assert await written(pool, tmp_path, model, PAIR, reply) == FILLED


async def test_another_skeleton_becomes_a_lemma(pool, tmp_path, model):
    head = "theorem t (a b : Nat) : a < b → a ≤ b := by\n"
    own = f"{head}  -- Suppose so.\n  intro h\n  sorry\n"
    text = await written(pool, tmp_path, model, own, lean(f"{head}  exact Nat.le_of_lt"))
    assert text.endswith(own.replace("sorry", "apply t_aux <;> assumption"))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_termination_argument(pool, tmp_path, model, newline):
    after = "\n-- The end.\n"
    text = (HALVING + after).replace("\n", newline)
    expected = (BY_RECURSION + after).replace("\n", newline)
    assert await written(pool, tmp_path, model, text, lean(BY_RECURSION)) == expected


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
async def test_a_helper_and_then_bare_tactics(pool, tmp_path, model, gap):
    helper = "theorem half (n : Nat) : n / 2 ≤ n := by\n  omega"
    text = await written(pool, tmp_path, model, HALVING, lean(f"{helper}{gap}exact half n"))
    assert text == f"private {helper}\n\n" + HALVING.replace("sorry", "exact half n")


async def test_a_new_definition(pool, tmp_path, model):
    text = "theorem t : ∃ f : Nat → Nat, ∀ n, f (n + 1) = 2 * f n + n := by\n  sorry\n"
    witness = "def grow : Nat → Nat\n  | 0 => 0\n  | n + 1 => 2 * grow n + n\n\n"
    proof = text.replace("sorry", "exact ⟨grow, fun _ => rfl⟩")
    found = await written(pool, tmp_path, model, text, lean(witness + proof))
    assert found == f"private {witness}{proof}"


@pytest.mark.parametrize(
    "code",
    [
        "theorem t (n : Nat) (h : P n) : P n := h",
        "theorem t (n : Nat) : P n ∨ True := .inr trivial",
        "def P (_ : Nat) : Prop := True\ntheorem t (n : Nat) : P n := trivial",
        "def P (_ : Nat) : Prop := True\ntrivial",
        "theorem t (n : Nat) : P n := t n\ntermination_by n\ndecreasing_by sorry",
        "theorem t (n : Nat) : P n := t n\ntermination_by n\n#eval 1",
        "unsafe def p (n : Nat) : P n := p n\ntheorem t (n : Nat) : P n := p n",
    ],
)
async def test_nothing_is_taken_from_a_reply_that_proves_less(pool, tmp_path, model, code):
    text = "opaque P : Nat → Prop\ntheorem t (n : Nat) : P n := by\n  sorry\n"
    model.says(lean(code))
    done = await ask(pool, tmp_path, text, **ALONE)
    assert (done.statuses, done.text) == (["open"], text)


def halves(first, second):
    return lean(f"{HEAD}  constructor\n  · {first}\n  · {second}")


WHOLE = HEAD + "  sorry\n"


@pytest.mark.parametrize(
    "given", [{"attempts": 2}, {"attempts": 1, "proof_samples": 2}], ids=["attempts", "samples"]
)
async def test_the_steps_that_hold_are_joined(pool, tmp_path, model, given):
    model.says(halves(SUM, "ring"), halves("ring", PRODUCT))
    done = await ask(pool, tmp_path, WHOLE, **ALONE | given)
    assert done.text == f"{HEAD}  constructor\n  · {SUM}\n  · {PRODUCT}\n"
    assert len(model.requests) == 2


async def test_a_later_run_starts_from_the_best_draft(pool, tmp_path, model):
    name = f"t{uuid.uuid4().hex}"
    text = WHOLE.replace("theorem t", f"theorem {name}")
    model.says(lean(f"constructor\n· {SUM}\n· ring"), lean("foo"))
    first = await ask(pool, tmp_path, text, **ALONE | {"attempts": 2, "cache": True})
    skeleton = first.results[0].outcome.skeleton.result.text
    assert skeleton == text.replace("sorry", f"constructor\n  · {SUM}\n  · sorry")
    model.says(lean(f"constructor\n· sorry\n· {PRODUCT}"))
    second = await ask(pool, tmp_path, text, **ALONE | {"cache": True})
    assert (second.statuses, f"· {SUM}" in model.shown()) == (["proved"], True)


async def test_holes_keep_their_numbers_through_a_batch(pool, tmp_path, model):
    text = "theorem t (a : Nat) : a = a ∧ a ≤ a ∧ a < a + 1 := by\n  sorry\n"
    steps = {1: "skip\nskip\nrfl", 3: "skip\nomega", 2: "exact Nat.le_refl a"}
    model.says(
        call("check_proof", code="refine ⟨?_, ?_, ?_⟩\n· sorry\n· sorry\n· sorry"),
        Say(calls=[("check_proof", {"code": code, "hole": n}) for n, code in steps.items()]),
    )
    done = await ask(pool, tmp_path, text, rules=("agent",), **ALONE)
    assert (done.statuses, len(model.requests)) == (["proved"], 2)
    assert done.text.index("rfl") < done.text.index("le_refl") < done.text.index("omega")


async def test_each_rule_gets_its_share_of_the_calls(pool, tmp_path, model):
    model.says("No idea.")
    rules = ("direct", "agent", "decompose")
    await ask(pool, tmp_path, WHOLE, rules=rules, time=1e-9, attempts=50, max_calls=6)
    asked = [(r["system"][0]["text"].split()[1], "tools" in r) for r in model.requests]
    assert asked == [("prove", False)] * 2 + [("prove", True)] * 2 + [("plan", False)] * 2
