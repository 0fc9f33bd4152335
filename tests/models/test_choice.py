"""A model is used only by choice, and each project is held to its own caps."""

import pytest

from harness import lake_project, prove, sidelemma, write
from model_harness import EASY
from scripted import lean
from sidelemma import api
from sidelemma.jobs.common.loading import user_settings_path

MODEL = "claude-sonnet-5-5"
OPAQUE = "opaque P : Nat → Prop\ntheorem hole (n : Nat) : P n := sorry\n"
BROKEN = OPAQUE.replace("sorry", "by exact gone_lemma n")


@pytest.fixture(autouse=True)
def _quick(monkeypatch, _no_personal_settings):
    for name, value in {"RULES": "direct", "TIME": "0.2", "CACHE": "false"}.items():
        monkeypatch.setenv(f"SIDELEMMA_{name}", value)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (["prove", "A.lean"], OPAQUE),
        (["blueprint", "A.lean", "--decl=hole"], OPAQUE),
        (["explain", "A.lean"], BROKEN.replace("exact gone_lemma n", "omega")),
        (["steps", "A.md"], "So it is prime."),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_key_alone_gets_only_a_hint(tmp_path, unchosen, command, text):
    write(tmp_path / command[1], text)
    run = sidelemma(*command, cwd=tmp_path)
    assert unchosen.requests == []
    assert "With --model or --max-cost set, a model would" in run.stderr


def test_neither_a_project_nor_a_cap_in_a_file_chooses(tmp_path, unchosen):
    write(user_settings_path(), "max_cost = 5")
    write(tmp_path / "sidelemma.toml", f'model = "{MODEL}"\npreset = "leap"\nmax_cost = 1')
    assert prove(tmp_path, EASY, "--model=")[0].statuses == ["open"]
    write(tmp_path / "sidelemma.toml", 'prospective = "judge"')
    write(tmp_path / "A.md", "1 + 1 = 2")
    run = sidelemma("steps", "A.md", cwd=tmp_path)
    assert (run.code, unchosen.requests) == (2, [])
    assert "needs a model. Set --model or --max-cost" in run.stderr


@pytest.mark.parametrize(
    ("flags", "own"),
    [([f"--model={MODEL}"], ""), (["--max-cost=1"], ""), ([], f'model = "{MODEL}"')],
)
def test_each_way_to_choose(tmp_path, unchosen, flags, own):
    unchosen.says(lean("omega"))
    write(user_settings_path(), own)
    assert prove(tmp_path, EASY, *flags)[0].statuses == ["proved"]


@pytest.mark.parametrize("command", [["solve", "A.md"], ["steps", "A.md", "--sample=1"]])
def test_a_job_that_needs_a_model_is_a_choice(tmp_path, unchosen, command, monkeypatch):
    monkeypatch.setenv("SIDELEMMA_MAX_CALLS", "1")
    write(tmp_path / "A.md", "What is 1 + 1?")
    sidelemma(*command, cwd=tmp_path)
    assert len(unchosen.requests) == 1


async def test_a_program_chooses_by_passing_models(pool, tmp_path, unchosen):
    unchosen.says(lean("omega"))
    snapshot = api.Snapshot(tmp_path / "A.lean", EASY)
    settings = api.load_settings(snapshot.path)
    async with api.Models(settings) as models:
        statuses = [r.status async for r in api.prove(pool, snapshot, settings, models=models)]
    assert statuses == ["proved"]


def asked_about(model):
    return sorted(name for r in model.requests for name in "abc" if f"hole_{name}" in str(r))


@pytest.mark.parametrize(
    ("caps", "own", "asked"),
    [
        ({"a": "", "b": "max_cost = 0"}, "", "aaa"),
        ({"a": "max_cost = 0", "b": ""}, "", "bbb"),
        ({"a": "max_calls = 1", "b": "max_calls = 2", "c": "max_tokens = 0"}, "", "abb"),
        ({"a": "max_calls = 2", "b": "max_calls = 2"}, "max_calls = 3", "aab"),
    ],
)
def test_each_project_has_its_caps_within_the_users(tmp_path, model, caps, own, asked):
    write(user_settings_path(), f"attempts = 3\n{own}")
    for name, cap in caps.items():
        write(tmp_path / name / "A.lean", OPAQUE.replace("hole", f"hole_{name}"))
        write(tmp_path / name / "sidelemma.toml", cap)
    run = sidelemma("prove", ".", "--format=json", cwd=tmp_path)
    assert (asked_about(model), run.json["usage"]["calls"]) == ([*asked], len(asked))


@pytest.mark.parametrize("command", ["repair", "explain"])
def test_a_job_that_starts_above_the_project(tmp_path, model, command):
    lake_project(tmp_path / "lean", {"A": BROKEN.replace("exact gone_lemma n", "omega")})
    write(tmp_path / "A.lean", "")
    write(tmp_path / "lean" / "sidelemma.toml", "max_cost = 0")
    sidelemma(command, ".", cwd=tmp_path)
    assert model.requests == []
    write(tmp_path / "lean" / "sidelemma.toml", "max_calls = 1")
    sidelemma(command, ".", cwd=tmp_path)
    assert len(model.requests) == 1


def test_doctor_says_how_to_choose(tmp_path, unchosen, monkeypatch):
    monkeypatch.delenv("SIDELEMMA_RULES")
    said = sidelemma("doctor", "--time=60", cwd=tmp_path).stdout
    assert "model: none; with either --model or --max-cost set" in said
