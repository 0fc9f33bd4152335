"""Every state, with real Lean and a scripted model."""

import json

import pytest

from harness import sidelemma, write
from scripted import Http, Say, lean
from sidelemma import api
from steps_harness import ranked, states

PROBLEM = "Twice a whole number is 14. What is its successor?"
GIVEN = "(n : Nat) (h : 2 * n = 14)"
COLLATZ = "fun m => if m % 2 = 0 then m / 2 else 3 * m + 1"
ROLES = {
    "state one step": "formalizer",
    "You judge whether a theorem": "judge",
    "You divide": "splitter",
    "You solve": "reasoner",
    "You estimate": "rater",
    "one step at a time": "rater",
}


def stated(signature):
    return lean(f"theorem problem {signature} := by sorry")


def script(model, steps=None, **others):
    """Calls are made at once, so a reply goes by the role and by the step that is asked about."""
    replies = {"formalizer": steps, "judge": "Verdict: accept", "prover": "No idea."} | others
    asked = []

    def answer(request):
        role = next((r for cue, r in ROLES.items() if cue in str(request["system"])), "prover")
        asked.append((role, shown := str(request["messages"])))
        reply = replies[role]
        if isinstance(reply, dict):
            this = shown.rpartition("This step:")[2]
            reply = next((said for cue, said in reply.items() if cue in this), "Verdict: unneeded")
        return (reply.pop(0) if len(reply) > 1 else reply[0]) if isinstance(reply, list) else reply

    model.says(answer)
    return asked


@pytest.fixture
def check(pool, tmp_path):
    async def run(*solutions, **given):
        (ranking,) = await ranked(pool, tmp_path, api.Exercise(PROBLEM, solutions), **given)
        return ranking

    return run


async def test_every_state(check, model):
    replies = {
        "Call it": "Verdict: unneeded",
        "By intuition": "I cannot state that.",
        "n is 7": stated(f"{GIVEN} : n = 7"),
        "Collatz": stated(f"(n : Nat) : ∃ k, Nat.repeat ({COLLATZ}) k (n + 1) = 1"),
        "n is even": stated(f"{GIVEN} : n % 2 = 0"),
    }
    asked = script(model, replies)
    steps = [*replies, "Then 7 + 1 = 8."]
    (solution,) = (await check(steps, time=1, attempts=1)).solutions
    assert states(solution) == [
        "unneeded",
        "unformalized",
        "proved",
        "unproved",
        "refuted",
        "proved",
    ]
    assert [step.stated_by for step in solution.steps[2:]] == ["model"] * 3 + ["rule"]
    assert solution.steps[2].statement == f"theorem step {GIVEN} : n = 7"
    assert "n = 7" in solution.steps[4].remark
    for_third = next(s for _, s in asked if "n is 7" in s.rpartition("This step:")[2])
    assert PROBLEM in for_third and "By intuition" in for_third and "Collatz" not in for_third
    assert sum("By intuition" in s.rpartition("This step:")[2] for _, s in asked) == 3
    assert not any("7 + 1" in shown for _, shown in asked)


async def test_a_prover_goes_on_where_automation_stops(check, model):
    asked = script(
        model, {"n is 7": stated(f"{GIVEN} : n = 7")}, prover=[lean("simp"), lean("omega")]
    )
    (solution,) = (await check(["So n is 7."], rules=("direct",))).solutions
    assert states(solution) == ["proved"]
    assert "So n is 7." in next(shown for role, shown in asked if role == "prover")


async def test_a_negation_is_proved_where_no_value_can_be_tried(check, model):
    script(model, {"Some": stated(": ∃ n : Nat, 2 * n = 7")})
    (solution,) = (await check(["Some number is half of 7."], time=3)).solutions
    assert states(solution) == ["refuted"]


async def test_contradictory_premises_prove_nothing(check, model):
    asked = script(model, {"100": stated(f"{GIVEN} (h2 : n = 8) : n + 1 = 100")})
    (solution,) = (await check(["Its successor is 100."], step_statements=2)).solutions
    assert states(solution) == ["unformalized"] and "contradict" in solution.steps[0].remark
    assert [role for role, _ in asked] == ["formalizer"] * 2


async def test_nor_does_a_contradiction_that_only_the_prover_sees(check, model):
    subtle = stated("(h : ∃ k : Nat, ∀ m, m * m < k) (f : Nat → Nat) : f 0 = 100")
    proof = "obtain ⟨k, h⟩ := h\nexact absurd (h k) (Nat.not_lt.mpr (Nat.le_mul_self k))"
    script(model, {"100": subtle}, prover=lean(proof))
    (solution,) = (await check(["It is 100."], rules=("direct",))).solutions
    assert states(solution) == ["unproved"] and "contradict" in solution.steps[0].remark


async def test_a_refuted_step_proves_no_later_one(check, model):
    replies = {
        "n is 8": stated(f"{GIVEN} : n = 8"),
        "successor is 9": stated("(n : Nat) (h : n = 8) : n + 1 = 9"),
        "grows": stated("(n : Nat) : n < n + 1"),
    }
    asked = script(model, replies)
    by_model = ["So n is 8.", "Its successor is 9.", "A number always grows."]
    ranking = await check(by_model, ["So 14 / 2 = 8.", "Its successor is 9."])
    assert [*map(states, ranking.solutions)] == [
        ["refuted", "unproved", "proved"],
        ["refuted", "unproved"],
    ]
    assert "step 1" in ranking.solutions[0].steps[1].remark
    assert not any("14 / 2" in shown for _, shown in asked)


async def test_a_step_is_not_proved_by_assuming_it(check, model):
    script(model, {"n is 8": stated("(n : Nat) (h : n = 8) : n = 8")})
    assert states((await check(["So n is 8."])).solutions[0]) == ["unneeded"]


async def test_a_step_with_figures_needs_a_check_and_a_judge_guards_against_accusation(
    check, model
):
    careless = stated("(n : Nat) : n = 7")
    replies = ["Verdict: unneeded", careless, stated(f"{GIVEN} : n = 7")]
    asked = script(
        model, replies, judge=["A premise is missing.\nVerdict: reject", "Verdict: accept"]
    )
    assert states((await check(["So n is 7."])).solutions[0]) == ["proved"]
    assert "always needs a statement" in asked[1][1] and "A premise is missing" in asked[3][1]


async def test_without_rule_first_a_model_sees_what_arithmetic_cannot(check, model):
    script(model, {"14 - 2": stated(f"{GIVEN} : n = 14 - 2 ∧ 14 - 2 = 12")})
    assert states((await check(["n is 14 - 2 = 12."])).solutions[0]) == ["proved"]
    assert states((await check(["n is 14 - 2 = 12."], rule_first=False)).solutions[0]) == [
        "refuted"
    ]


async def test_a_model_splits_and_the_rule_stands_in_when_it_rewrites(check, model):
    text = "We have 14 / 2 = 7 and then 7 + 1 = 8."
    script(model, splitter=["We have 14 / 2 = 7\n---\nand then 7 + 1 = 8.", "It is 8."])
    counts = [len((await check(text, splitter="model")).solutions[0].steps) for _ in range(2)]
    assert counts == [2, 1]


@pytest.mark.parametrize(
    ("source", "replies", "scores"),
    [
        ("judge", {"= 7": "Fine.\n**Score:** 90%", "": "Score: 0.1"}, [0.1, 0.9]),
        ("reward", {"= 7": "+", "= 13": "0.2", "": "0.8"}, [0.2, 1.0]),
        ("judge", {"= 7": "Score: 0.9", "": "Score: 7"}, [None, None]),
    ],
)
async def test_prospective_scores(check, model, source, replies, scores):
    script(model, rater=replies)
    ranking = await check(
        ["14 - 2 = 12", "12 + 1 = 13"], ["14 / 2 = 7", "7 + 1 = 8"], prospective=source
    )
    assert [solution.prospective for solution in ranking.solutions] == scores
    assert "no score" in ranking.setback if None in scores else ranking.best == 1


async def test_a_cap_or_a_fault_keeps_what_the_rule_found(check, model):
    script(model, {"": Http(400)})
    for given, cause in (({}, "no reply"), ({"max_calls": 0}, "max_calls")):
        ranking = await check(["So n is 7.", "7 + 1 = 9"], **given)
        assert states(ranking.solutions[0]) == ["unformalized", "refuted"]
        assert cause in ranking.setback


def test_sampling_from_the_command_line_and_its_replay(model, tmp_path):
    wrong, right = "14 / 2 = 8\nAnswer: 9", "14 / 2 = 7\n7 + 1 = 8\nAnswer: 8"
    cut = Say("14 / 2 =", stop="max_tokens")
    script(model, {"": stated(f"{GIVEN} : n + 1 = 8")}, reasoner=[wrong, wrong, right, cut])
    write(tmp_path / "P.txt", PROBLEM)
    command = ("steps", "P.txt", "--sample=4", "--format=json")
    first = sidelemma(*command, "--log=log.jsonl", cwd=tmp_path)
    (result,) = first.results
    assert (len(result["solutions"]), result["solutions"][result["best"]]["answer"]) == (3, "8")
    assert first.code == 1 and "reply_tokens" in result["setback"] and first.json["usage"]["calls"]
    model.requests.clear()
    assert sidelemma(*command, "--replay=log.jsonl", cwd=tmp_path).results == [result]
    refused = sidelemma(*command, "--no-model", cwd=tmp_path)
    assert (refused.code, model.requests) == (2, []) and "needs a model" in refused.stderr


def test_a_bad_key_stops_the_job_and_keeps_the_results_so_far(model, tmp_path):
    model.says(Http(401))
    rows = [{"problem": "", "solutions": [text]} for text in ("1 + 1 = 2", "So n is 7.")]
    write(tmp_path / "S.jsonl", "\n".join(map(json.dumps, rows)))
    run = sidelemma("steps", "S.jsonl", "--format=json", cwd=tmp_path)
    assert (run.code, len(run.results)) == (2, 1) and "ANTHROPIC_API_KEY" in run.json["error"]


@pytest.mark.slow
async def test_steps_of_analysis(pool, in_mathlib, model):
    steps = {
        "A root splits over a sum.": stated("(a b : ℝ) (h : 0 ≤ a ∧ 0 ≤ b) : √(a + b) = √a + √b"),
        "Both lie above a tangent.": stated("(x : ℝ) : 2 ≤ Real.exp x + Real.exp (-x)"),
    }
    script(model, steps)
    exercise = api.Exercise("Compare the two sides.", [[words] for words in steps])
    (ranking,) = await ranked(pool, in_mathlib, exercise, time=60)
    assert [*map(states, ranking.solutions)] == [["refuted"], ["proved"]]
