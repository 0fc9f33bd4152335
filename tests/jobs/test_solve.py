"""Magenta's routes, with real Lean and a scripted model."""

import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import sidelemma, write
from model_harness import assert_compiles
from scripted import Http, lean
from sidelemma import api
from sidelemma.jobs.solve.answers import answer_in, are_equal, number
from sidelemma.output.problems import problems_in

PROBLEM = "Twice a number is 14. What is the number?"
ACCEPT, REJECT = "It is faithful.\nVerdict: accept", "A constant is changed.\nVerdict: reject"


def reasoning(answer):
    return f"Halve both sides.\nAnswer: {answer}"


def stated(answer, theorem="(n : Nat) (h : 2 * n = 14) : n = answer"):
    return lean(f"def answer : Nat := {answer}\n\ntheorem problem {theorem} := by sorry")


PROOF = lean("unfold answer\nomega")
SOLUTION = (reasoning(7), stated(7), ACCEPT)


@pytest.fixture
def solve(pool, tmp_path, model):
    async def run(*script, **given):
        model.says(*script, Http(400, "the script has ended"))
        settings = api.Settings(**{"rules": ("direct",), "time": 4} | given)
        async with api.Models(settings) as models:
            solved = await api.solve(pool, PROBLEM, tmp_path / "P.lean", settings, models=models)
        assert len(model.requests) == len(script), solved.reason
        return solved

    return run


async def test_automation_needs_no_prover(solve, tmp_path):
    solved = await solve(*SOLUTION, rules=("automation", "direct"))
    assert (solved.answer, solved.rounds, solved.reason) == ("7", 1, None)
    assert_compiles(tmp_path, solved.certificate.result.text)


async def test_a_rejected_statement_is_resampled_and_the_reasoning_kept(solve, model):
    other = stated(7, "(n : Nat) (h : 3 * n = 21) : n = answer")
    solved = await solve(reasoning(7), other, REJECT, stated(7), ACCEPT, PROOF)
    assert (solved.rounds, "2 * n = 14" in solved.certificate.result.text) == (1, True)
    assert "Halve both sides" in model.shown(3) and "A constant is changed" in model.shown(3)
    assert "Halve both sides" not in model.shown(2)


@pytest.mark.parametrize(
    ("statement", "objection"),
    [
        (stated(7, "(h : 2 * n = 14) : n = answer"), "Lean rejects it"),
        (stated(7, "(n : Nat) (h : 2 * n = 15) : n = answer"), "contradict each other"),
        (stated(7, "(n : Nat) (h : 2 * n = 14) : n ≤ answer"), "a different answer"),
        (stated(7, "(n : Nat) (h : 2 * n = 14) : n = 7"), "speak of it"),
        (stated(8), "the reasoning's answer is 7"),
        (stated("by_elab pure (Lean.mkNatLit 7)"), "Lean rejects it"),
        ("I would rather not.", "no `theorem"),
    ],
)
async def test_the_guards_come_before_the_judge(solve, model, statement, objection):
    solved = await solve(reasoning(7), statement, stated(7), ACCEPT, PROOF)
    assert solved.certificate and objection in model.shown(2)


async def test_a_syntax_error_is_repaired_by_the_prover(solve, model, tmp_path):
    solved = await solve(*SOLUTION, lean("exact nothing"), "A name.\nVerdict: SYNTAX", PROOF)
    assert solved.rounds == 1 and "nothing" in model.shown()
    assert_compiles(tmp_path, solved.certificate.result.text)


async def test_a_math_error_goes_back_to_the_reasoner(solve, model):
    wrong = (
        reasoning(1),
        stated(1, "(h : ∀ n : Nat, ∃ p, n < p ∧ p % 4 = 1) : 900 ^ 900 % 7 = answer"),
    )
    judged = "The argument has a gap.\nVerdict: MATH"
    solved = await solve(*wrong, ACCEPT, lean("exact nothing"), judged, *SOLUTION, PROOF)
    assert (solved.answer, solved.rounds, bool(solved.certificate)) == ("7", 2, True)
    assert "The argument has a gap" in model.shown(5)


async def test_a_refuted_answer_goes_back_with_its_counterexample(solve, model):
    solved = await solve(reasoning(6), stated(6), ACCEPT, *SOLUTION, PROOF)
    assert (solved.answer, solved.rounds, bool(solved.certificate)) == ("7", 2, True)
    assert "false for n = 7" in model.shown(3)


@pytest.mark.parametrize(("verdict", "passes"), [("complete", True), ("incomplete", False)])
async def test_the_completeness_judge_only_filters(solve, verdict, passes):
    solved = await solve(*SOLUTION, PROOF, f"Verdict: {verdict}", completeness_judge=True)
    assert (bool(solved.certificate), solved.rounds) == (passes, 1)


async def test_with_no_statement_judge_the_result_says_so(solve):
    solved = await solve(reasoning(7), stated(7), PROOF, statement_judge=False)
    assert solved.certificate and not solved.is_judged


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        (("No idea.", "Still none."), {"rounds": 2}),
        ((reasoning(7), stated(7), REJECT, stated(7), REJECT), {"statements": 2}),
        ((*SOLUTION, lean("exact nothing"), "Verdict: SYNTAX"), {"attempts": 1}),
        ((reasoning(7), stated(7)), {"max_calls": 2}),
    ],
)
async def test_a_spent_budget_names_its_setting(solve, script, limit):
    solved = await solve(*script, **limit)
    assert solved.certificate is None and next(iter(limit)) in solved.reason
    assert solved.is_cut_short == ("max_calls" in limit)


def test_with_no_key_it_says_so_before_it_looks_for_lean(tmp_path, monkeypatch):
    write(tmp_path / "p.md", PROBLEM)
    monkeypatch.setenv("PATH", "")
    run = sidelemma("solve", "p.md", cwd=tmp_path)
    assert run.code == 2 and "ANTHROPIC_API_KEY" in run.stderr


def test_one_problem_gives_a_file_and_shows_its_statement(tmp_path, model):
    write(tmp_path / "p.md", PROBLEM)
    mine = write(tmp_path / "p.lean", "-- mine")
    model.says(*SOLUTION)
    run = sidelemma("solve", "p.md", cwd=tmp_path)
    assert (run.code, mine.read_text()) == (0, "-- mine")
    for shown in ("CERTIFIED: the answer is 7", "(h : 2 * n = 14)", "a model's judgement"):
        assert shown in run.stdout
    assert_compiles(tmp_path, (tmp_path / "p_2.lean").read_text("utf-8"))


def test_a_set_resumes_and_counts_false_certificates(tmp_path, model):
    rows = [{"problem": PROBLEM, "answer": 7}, {"problem": PROBLEM + " Really?", "answer": "8"}]
    write(tmp_path / "set.jsonl", "\n".join(map(json.dumps, rows)))
    model.says(*SOLUTION, *SOLUTION)
    first = sidelemma("solve", "set.jsonl", "--max-cost=0.45", "--format=json", cwd=tmp_path)
    record = tmp_path / "set.solved" / "results.jsonl"
    assert first.statuses == ["certified", "certified"]
    record.write_bytes(record.read_bytes()[:-40])  # as a kill would leave it
    model.says(*SOLUTION)
    run = sidelemma("solve", "set.jsonl", "--format=json", cwd=tmp_path)
    assert len(model.requests) == 9
    summary = run.json["summary"]
    assert summary.pop("cost") > 0
    assert summary == {
        "problems": 2,
        "verified": 2,
        "verified_correct": 1,
        "false_certification": 0.5,
        "rounds": 2,
        "calls": 6,
    }


ROWS = '{"problem": "Is π > 3?\\nSay why.", "answer": 1.50}\n{"question": "Two", "id": "a/../b"}\n'


@pytest.mark.parametrize(("name", "text"), [("p.md", "Is π > 3?\n\nSay why.\n"), ("s.jsonl", ROWS)])
def test_a_file_as_windows_saves_it(tmp_path, name, text):
    path = write(tmp_path / name, text)
    clean = problems_in(path)
    path.write_bytes(("\n" + text.replace("\n", " \r\n") + "\r\n").encode("utf-8-sig"))
    assert problems_in(path) == clean
    for encoding in ("utf-16", "utf-16-le", "cp1253"):
        path.write_bytes(text.encode(encoding))
        with pytest.raises(api.SidelemmaError, match="is not UTF-8 text"):
            problems_in(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no problem"), ('{"problem": "a"}\n{', "s.jsonl:2 is not JSON"), ("[1]", '"problem"')],
)
def test_a_bad_set_names_its_fault(tmp_path, text, cause):
    with pytest.raises(api.SidelemmaError, match=cause):
        problems_in(write(tmp_path / "s.jsonl", text))


@given(st.fractions(-(10**7), 10**7, max_denominator=99), st.sampled_from(["{}", "${}$", "{}."]))
def test_an_answer_survives_its_decoration(value, form):
    latex = rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
    for text in (f"{value.numerator:,}/{value.denominator}", latex, rf"\boxed{{{latex}}}"):
        answer = answer_in(f"Answer: 1?\n**Final answer:** {form.format(text)}")
        assert number(answer) == value
        assert are_equal(answer, str(value)) and not are_equal(answer, str(value + Fraction(1, 7)))


def test_a_set_may_be_a_json_array(tmp_path):
    rows = [{"problem": "One?", "answer": 1}, {"problem": "Two?"}]
    found = problems_in(write(tmp_path / "s.json", json.dumps(rows, indent=2)))
    assert [(one.text, one.reference) for one in found] == [("One?", "1"), ("Two?", None)]
