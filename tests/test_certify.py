"""Fills that no rule of ours would propose, but that a model or a cache might."""

import textwrap

import pytest

from sidelemma_lean.backend import Fill, Policy, Rejection
from sidelemma_lean.certify import Certificate, certify_fill
from sidelemma_lean.source.text import Edit, Snapshot, Span

pytestmark = pytest.mark.warm

FALSE = "theorem t : 2 ^ 10 = 1000 := by\n  sorry\n"
EASY = "theorem t (n : Nat) : n ≤ n + 1 := by\n  sorry\n"
CHECKABLE = "theorem t : ∀ n : Fin 9, n.val * n.val % 4 < 2 := by\n  sorry\n"


@pytest.fixture
def judge(pool, tmp_path):
    async def judge(text, fill, lemmas="", policy=None, hole=-1):
        snapshot = Snapshot(tmp_path / "A.lean", textwrap.dedent(text))
        async with pool.lease(snapshot) as lease:
            target = (await lease.backend.holes(snapshot))[hole]
            proposal = Fill(target, Edit(target.span, fill), lemmas)
            return await certify_fill(lease.backend, proposal, policy or Policy())

    return judge


REFUSED = [
    (FALSE, "set_option debug.skipKernelTC true in decide +kernel", "option"),
    (FALSE, "exact sorryAx _ false", "hole"),
    (FALSE, "admit", "hole"),
    (FALSE, "stop rfl", "hole"),
    (FALSE, "apply?", "search tactic"),
    (FALSE, "omega", "omega could not"),
    (FALSE, "exact nonsense", "nonsense"),
    (EASY, "run_tac pure ()", "arbitrary code"),
    (EASY, "exact by_elab pure default", "arbitrary code"),
    (EASY, "omega\naxiom bad : False", "exactly one proof"),
    (EASY, "omega /-", "exactly one proof"),
    (EASY, "skip", "unsolved goals"),
    (CHECKABLE, "native_decide", "native"),
    (CHECKABLE, "decide +native", "native"),
    (CHECKABLE, "decide (config := { native := true })", "native"),
    ('macro "fast" : tactic => `(tactic| native_decide)\n' + CHECKABLE, "fast", "native"),
    ("theorem t : 1 = 2 := sorry", "t", "fail to show termination"),
    ("variable (n : Nat) (hn : 0 < n)\ndef f : Fin n := ⟨0, sorry⟩", "hn", "another type"),
    ("variable (n : Nat) (hn : 0 < n)\nexample : Fin n := ⟨0, sorry⟩", "hn", "another type"),
    ("def n : Nat := sorry", "1", "does not stand for a proof"),
    ("example : 1 = 2 ∧ 2 = 2 := by\n  constructor\n  sorry\n  rfl", "skip", "line"),
    (
        "def f : Fin 2 := ⟨1, sorry⟩\n/-- info: 'f' depends on axioms: [sorryAx] -/\n"
        "#guard_msgs in #print axioms f",
        "Nat.lt_succ_self 1",
        "guard_msgs",
    ),
    (
        "import Lean\ntheorem a : 1 ≤ 2 := sorry\n"
        'notation "⟪" n "⟫" => n + 1\ntheorem b : ⟪1⟫ = 2 := rfl\n'
        'run_cmd do if (← Lean.collectAxioms ``a).isEmpty then Lean.logError "done"',
        "Nat.le_succ 1",
        "done",
    ),
    (
        "set_option debug.skipKernelTC true in\ntheorem bad : 2 ^ 10 = 1000 := by decide +kernel\n"
        + FALSE,
        "exact bad",
        "replaying",
    ),
    (
        "theorem fast : 2 ^ 10 = 1024 := by native_decide\ntheorem t : 2 ^ 10 = 1024 := sorry",
        "fast",
        "native",
    ),
]


@pytest.mark.parametrize(("text", "fill", "why"), REFUSED, ids=[case[1] for case in REFUSED])
async def test_refused(judge, text, fill, why):
    outcome = await judge(text, fill)
    assert isinstance(outcome, Rejection)
    assert why in outcome.reason


async def test_a_fill_that_leaves_its_goal_to_a_neighbour_is_refused(judge):
    text = "theorem t : 1 = 2 ∧ 2 = 3 := by\n  constructor\n  sorry\n  all_goals sorry\n"
    assert await judge(text, "skip", hole=0) == Rejection("the text does not close the goal")


CONDITIONAL = [
    ("theorem a : 1 = k := sorry\ntheorem b : k = 1 := a.symm\n", "b", "a"),
    ("theorem a : k = 1 := by omega\n", "a", "a"),
    ("theorem a : k = 1 := by decide +kernel\n", "a", "a"),
    ("@[simp] theorem a : (k = 1) = True := sorry\n", "by rw [a]; trivial", "a"),
    ("def a : Fin 0 := ⟨0, by exact sorry⟩\n", "a.elim0", "a"),
    ("private theorem a : k = 1 := sorry\n", "a", "a"),
    ('macro "later" : tactic => `(tactic| sorry)\n', "by later", "t"),
]


@pytest.mark.parametrize(("earlier", "fill", "culprit"), CONDITIONAL)
async def test_resting_on_a_sorry_is_never_outright(judge, earlier, fill, culprit):
    outcome = await judge(f"opaque k : Nat\n{earlier}theorem t : k = 1 := sorry\n", fill)
    assert outcome.depends_on == (culprit,)


@pytest.mark.parametrize("proof", ["sorry", "by omega", "by decide +kernel"])
async def test_resting_on_a_false_theorem_is_refused(judge, proof):
    outcome = await judge(f"theorem a : 1 = 2 := {proof}\ntheorem t : 2 = 1 := sorry\n", "a.symm")
    assert outcome == Rejection("the proof rests on `a`, which is false")


PLACES = [
    ("theorem t (n : Nat) : n < 0 ∨ 0 ≤ n := Or.inr sorry", "({})"),
    ("def f (xs : List Nat) (h : 2 ≤ xs.length) := xs[1]'sorry", "({})"),
    ("theorem t (n : Nat) : 0 ≤ n := by\n  have h : 0 ≤ n := sorry\n  exact h", "{}"),
    ("theorem t (n : Nat) : 0 ≤ n := by\n  obtain h : 0 ≤ n := sorry\n  exact h", "{}"),
    ("theorem t (n : Nat) : 0 ≤ n := show 0 ≤ n from sorry", "{}"),
    ("theorem t (n : Nat) : 0 ≤ n := by exact sorry", "(({}))"),
    ("theorem t (n : Nat) : 0 ≤ n := calc 0 ≤ n := sorry", "{}"),
]


@pytest.mark.parametrize(("text", "layout"), PLACES)
async def test_a_tactic_block_is_followed_wherever_a_term_stands(judge, text, layout):
    text = "opaque p : Prop\ntheorem bad : p := sorry\n" + text
    assert (await judge(text, layout.format("by omega"))).depends_on == ()
    tainted = layout.format("by have := bad; skip; omega")
    assert (await judge(text, tainted)).depends_on == ("bad",)


async def test_a_hole_is_judged_apart_from_its_neighbours(judge):
    text = "theorem a : 1 = 2 := sorry\ntheorem t : 1 = 2 ∧ 1 = 3 ∧ 2 = 2 := ⟨a, sorry, sorry⟩"
    assert (await judge(text, "Eq.refl 2")).depends_on == ()


async def test_a_recursive_call_rests_on_the_open_cases(judge):
    text = "theorem t : ∀ n : Nat, n < 0\n  | 0 => sorry\n  | n + 1 => sorry\n"
    assert (await judge(text, "absurd (t n) (by omega)")).depends_on == ("t",)


async def test_the_users_axioms_are_named(judge):
    outcome = await judge("axiom given : 1 = 2\ntheorem t : 2 = 1 := sorry", "given.symm")
    assert (outcome.axioms, outcome.depends_on) == (("given",), ())


async def test_native_evaluation_is_an_opt_in_and_shown(judge):
    outcome = await judge(CHECKABLE, "native_decide", policy=Policy(allow_native=True))
    assert outcome.is_native


async def test_lemmas_stand_above_the_docstring(judge):
    lemma = "theorem step (n : Nat) : n ≤ n + 1 := by omega\n\n"
    outcome = await judge("open Nat in\n/-- Doc. -/\n@[simp] " + EASY, "exact step n", lemma)
    assert outcome.result.text.startswith(lemma + "open Nat in\n/-- Doc. -/")


@pytest.mark.parametrize(
    "lemma",
    [
        "axiom step : False",
        "@[simp] theorem step : True := trivial",
        "theorem step : False := sorry",
        "theorem step : False := by omega",
        "instance : LE Nat := ⟨fun _ _ => True⟩",
        'notation "step" => 1',
        "theorem step : True := trivial\n/-",
    ],
)
async def test_only_plain_proved_theorems_may_be_added(judge, lemma):
    assert isinstance(await judge(EASY, "omega", lemma + "\n\n"), Rejection)


async def test_a_lemma_cannot_change_what_the_statement_means(judge):
    text = "theorem p : 1 = 1 := rfl\nnamespace N\ntheorem t : type_of% p := sorry\n"
    outcome = await judge(text, "p", "theorem p : True := trivial\n\n")
    assert outcome == Rejection("the name of the lemma `p` is in use below")


async def test_an_edit_outside_the_hole_is_refused(pool, tmp_path):
    snapshot = Snapshot(tmp_path / "A.lean", "theorem t : 1 = 2 := sorry")
    async with pool.lease(snapshot) as lease:
        (hole,) = await lease.backend.holes(snapshot)
        fill = Fill(hole, Edit(Span(16, hole.span.stop), "1 := rfl"))
        assert "outside the hole" in (await certify_fill(lease.backend, fill, Policy())).reason


def test_nothing_else_makes_a_certificate():
    with pytest.raises(TypeError):
        Certificate(None, (), (), False, (), seal=object())
