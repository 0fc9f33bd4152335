"""The rule-based formaliser, with Lean's verdict on what it states."""

import random
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import lean_messages, write
from sidelemma import api
from sidelemma.jobs.solve.formalize import PLACEHOLDER
from sidelemma.jobs.steps.arithmetic.reader import Reader
from sidelemma.jobs.steps.scoring.answers import final_answer
from sidelemma_lean.backend import Goal, Policy, Rejection
from sidelemma_lean.certify import certify_decisions
from steps_harness import ranked, states

pytestmark = pytest.mark.warm

LINES = Path(__file__).with_name("arithmetic.txt").read_text("utf-8").splitlines()
CASES = [line.split(" ", 1) for line in LINES if not line.startswith("#")]
FITS = {
    "P": lambda state: state == "proved",
    "R": lambda state: state == "refuted",
    "N": lambda state: state == "unneeded",
    "?": lambda state: state not in ("refuted", "unproved"),
    "!": lambda state: state not in ("proved", "unproved"),
}


async def test_the_cases_and_that_plain_lean_agrees(pool, tmp_path):
    solutions = [text if len(wanted) > 1 else [text] for wanted, text in CASES]
    (ranking,) = await ranked(pool, tmp_path, api.Exercise("", solutions))
    wrong = [
        (text, states(solution))
        for (wanted, text), solution in zip(CASES, ranking.solutions, strict=True)
        if not all(FITS[w](s) for w, s in zip(wanted, states(solution), strict=True))
    ]
    assert wrong == []
    claims = [
        f"example : {'¬ ' * (step.state == 'refuted')}({step.statement}) := by decide +kernel\n"
        for solution in ranking.solutions
        for step in solution.steps
        if step.state in ("proved", "refuted")
    ]
    messages = lean_messages(write(tmp_path / "Check.lean", "".join(claims)))
    assert [message for message in messages if message["severity"] == "error"] == []


def expression(chance, depth):
    """Its text, in any of the ways that people write it, and its value."""
    if not depth:
        value = Fraction(chance.randint(1, 9999), chance.choice([1, 1, 10]))
        text = chance.choice(["{:,g}", "{:g}"]).format(float(value))
        return (
            (f"({chance.choice('-−')}{text})", -value) if chance.random() < 0.2 else (text, value)
        )
    (a, x), (b, y) = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    options = [("({} + {})", x + y), ("({} − {})", x - y)]
    options += [(f"({{}} {sign} {{}})", x * y) for sign in ("*", "×", "x", "\\cdot")]
    options += [(form, x / y) for form in ("({} ÷ {})", "\\frac{{{}}}{{{}}}") if y]
    form, value = chance.choice(options)
    return form.format(a, b), value


async def test_random_expressions_have_the_value_that_python_gives_them(pool, tmp_path):
    chance = random.Random(8)
    drawn = [expression(chance, chance.randint(1, 3)) for _ in range(100)]
    true = [f"So {text} = {value}." for text, value in drawn]
    false = [f"So {text} = {abs(value) * 3 + 7}." for text, value in drawn]
    (ranking,) = await ranked(pool, tmp_path, api.Exercise("", [true, false]))
    right, wrong = map(states, ranking.solutions)
    assert set(right) == {"proved"}
    assert "proved" not in wrong and wrong.count("refuted") >= 95


async def test_names_and_a_problem_that_is_an_expression(pool, tmp_path):
    opening = 'This expression can be written as "A * B", where A = (2 + 3) and B = (1 - 4).'
    steps = [opening, "Let's calculate A = 2 + 3 = 5.", "Let's calculate B = 1 - 4 = 3."]
    exercise = api.Exercise(
        "(2 + 3) * (1 - 4) =", [[*steps, "So A * B = 5 * 3 = 15."], "Answer: -15"]
    )
    (ranking,) = await ranked(pool, tmp_path, exercise)
    assert states(ranking.solutions[0]) == ["proved", "proved", "refuted", "refuted"]
    assert ranking.solutions[0].steps[2].remark == "the left side is -3"
    assert (ranking.best, states(ranking.solutions[1])) == (1, ["proved"])


@pytest.mark.parametrize("back_end", ["worker", "lsp"])
async def test_lean_decides_and_says_when_it_cannot(back_end, monkeypatch, pool, tmp_path):
    monkeypatch.setenv("SIDELEMMA_BACKEND", back_end)
    snapshot = api.Snapshot(tmp_path / "A.lean", PLACEHOLDER)
    asked = {
        "(7 / 2 : Int) = 3": True,
        "(7 / 2 : Rat) = 3": False,
        "let a : Rat := 1; let a : Rat := a + 0.5; a = 3 / 2 ∧ (-a : Rat) = -1.5": True,
        "((7 / 2 : Int) + 0.5 : Rat) = 3.5": True,
        "∀ n : Nat, n = n + 0": None,
        "(sorry : Int) = 1": None,
        "1 +": None,
    }
    async with pool.lease(snapshot) as lease:
        (hole,) = await lease.backend.holes(snapshot)
        found = await certify_decisions(lease.backend, Goal(hole), [*asked], Policy())
    assert [None if isinstance(one, Rejection) else one.holds for one in found] == [*asked.values()]


SIGNS = "0 1 7 12 3.5 .5 1,000 1e3 99999999999999999999 ½ ² % $ € + - * / ^ = ≈ < ( ) { } . , : ! |"
WORDS = "x A let so of is about times hours minutes million answer: << >> \\frac \\boxed ** ٣"
PIECES = [*SIGNS.split(), *WORDS.split(), *"   \n"]


@settings(max_examples=400)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), min_size=1, max_size=4)
)
def test_any_text_is_read_and_only_numbers_and_signs_reach_lean(texts):
    reader = Reader(texts[0])
    for text in texts:
        statement = reader.read(text).statement
        assert statement is None or not set(statement) & set('"\n\\{}$#')
    assert final_answer(texts) != ""


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9 = 1",
        "1" * 4000 + " + 1 = 2",
        "(" * 900 + "1" + ")" * 900 + " = 2",
        "1 + " * 2000 + "1 = 2",
    ],
    ids=["tower", "digits", "nesting", "length"],
)
def test_what_is_past_a_limit_is_not_stated(text):
    reading = Reader("").read(text)
    assert (reading.statement, reading.is_needed) == (None, True)
