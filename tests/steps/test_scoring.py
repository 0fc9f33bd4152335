"""Answers, scores, the choice, and training."""

import json
import random

import pytest

from harness import sidelemma, write
from sidelemma import api
from sidelemma.jobs.steps.scoring import weights
from sidelemma.jobs.steps.scoring.answers import final_answer
from sidelemma.jobs.steps.scoring.choice import Method, best_of
from sidelemma.jobs.steps.scoring.signs import Trace
from sidelemma.jobs.steps.scoring.stored import DEFAULT, load_scorer
from steps_harness import ranked


@pytest.mark.parametrize(
    ("ending", "answer"),
    [
        ("A: 1,250.00", "1250"),
        ("#### -3", "-3"),
        ("So the answer is $18 per day.", "18"),
        ("**Final answer:** \\frac{1}{2}", "0.5"),
        ("It is $\\boxed{\\frac{2}{6}}$, as 7 shows.", "1/3"),
        ("Answer: x = 4", "4"),
        ("Answer: 2.5 million", "2500000"),
        ("Answer: $2\\sqrt{3}$", "2\\sqrt{3}"),
        ("She has 9 * 2 = <<9*2=18>>18 eggs.", "18"),
        ("So she has 18 eggs left.", "18"),
        ("She has 18 eggs in 3 boxes.", None),
        ("That completes the proof.", None),
    ],
)
def test_final_answers(ending, answer):
    assert final_answer(["First, 1 + 1 = 2.", ending]) == answer


@pytest.mark.parametrize(
    ("combination", "score"),
    [
        ("product", 0.16**0.25 * 0.81**0.75),
        ("sum", 0.04 + 0.6075),
        ("min", 0.16),
        ("max", 0.81),
        ("retrospective", 0.16),
        ("prospective", 0.81),
    ],
)
def test_combinations(combination, score):
    assert Method(combination, 0.25).scores([0.16], [0.81], [None]) == [pytest.approx(score)]


def test_only_solutions_with_one_answer_pool_their_scores():
    own = [0.7, 0.4, 0.5, 0.6, 0.6]
    answers = ["1", "2", "2", None, None]
    assert best_of(Method().scores(own, None, answers)) == 2
    assert Method(pools=False).scores(own, None, answers) == own


async def test_the_default_choice(pool, tmp_path):
    problem = "3 children share 10 euros and 5 more. What does each get?"
    good, short = "10 + 5 = 15\n15 / 3 = 5", "10 / 4 = 2.5"
    false = "10 + 5 = 18\n18 / 3 = 6"
    exercises = [
        api.Exercise(problem, [false, false, false, short]),
        api.Exercise(problem, [short, good]),
        api.Exercise(problem, [good, short, short]),
        api.Exercise(problem, [good, short], scores=[0.1, 0.9]),
    ]
    assert [one.best for one in await ranked(pool, tmp_path, *exercises)] == [3, 1, 1, 1]
    assert (await ranked(pool, tmp_path, exercises[3], alpha=1))[0].best == 0


def trace(*states, answer="1"):
    return Trace("", [api.Step("", state) for state in states], answer)


def labelled_run(folder):
    """An unproved step marks the wrong solution, and the prospective scores mislead."""
    chance, results = random.Random(0), []
    for number in range(40):
        solutions = []
        for is_right in chance.sample([True, False], 2):
            states = ["proved"] * chance.randint(1, 3) + ["unproved"] * (not is_right)
            solution = {"correct": is_right, "answer": str(1 + is_right)}
            solution["prospective"] = 0.01 if is_right else 0.99
            solutions.append(solution | {"steps": [{"text": "", "state": s} for s in states]})
        results.append({"problem": str(number), "solutions": solutions})
    return write(folder / "run.json", json.dumps({"schema": 1, "results": results}))


def test_training_chooses_alpha_on_other_problems(tmp_path):
    run = sidelemma("train", labelled_run(tmp_path), "--out=s.json", "--format=json", cwd=tmp_path)
    assert (run.json["training"], run.json["validation"]) == (32, 8)
    assert run.json["accuracy"] == {"scorer": 1, "majority": 0.5, "random": 0.5, "perfect": 1}
    scorer = load_scorer(tmp_path / "s.json")
    assert scorer.alpha == run.json["alpha"] >= 0.9
    assert scorer.weights["unproved_step"] > 2 and scorer.weights["zero_answer"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["pairwise", "balanced"])
def test_the_lstm_learns_and_is_used(tmp_path, loss):
    pytest.importorskip("torch", reason="needs the `lstm` extra")
    flags = ("--out=s.safetensors", f"--loss={loss}")
    assert sidelemma("train", labelled_run(tmp_path), *flags, cwd=tmp_path).code == 0
    scorer = load_scorer(tmp_path / "s.safetensors")
    right, wrong = scorer.scores([trace("proved", "proved"), trace("proved", "unproved")])
    assert right > wrong and scorer.alpha is not None
    write(tmp_path / "S.txt", "1 + 1 = 2\n2 + 1 = 3")
    run = sidelemma("steps", "S.txt", "--scorer=s.safetensors", "--format=json", cwd=tmp_path)
    assert run.results[0]["solutions"][0]["retrospective"] == pytest.approx(right)
    with pytest.raises(api.SidelemmaError, match="no scorer"):
        load_scorer(write(tmp_path / "bad.safetensors", "nothing"))


def test_what_cannot_be_trained_on_or_loaded(tmp_path):
    rows = write(tmp_path / "S.jsonl", '{"problem": "", "solutions": ["1"]}')
    assert "is not a run" in sidelemma("train", rows, "--out=s.json", cwd=tmp_path).stderr
    run = labelled_run(tmp_path)
    assert "one of the runs" in sidelemma("train", run, "--out=run.json", cwd=tmp_path).stderr
    newer = DEFAULT.read_text("utf-8").replace('"version": 1', '"version": 2')
    with pytest.raises(api.SidelemmaError, match="version 1"):
        load_scorer(write(tmp_path / "s.json", newer))
    assert weights.loaded(DEFAULT.read_bytes()).saved(None) == DEFAULT.read_bytes()


def test_settings_are_checked():
    assert api.load_settings(flags={"preset": "safe", "alpha": 0}).attempts == 16
    for flags in ({"alpha": 1.5}, {"combination": "mean"}, {"prospective": True}):
        with pytest.raises(api.SidelemmaError, match="must be"):
            api.load_settings(flags=flags)
