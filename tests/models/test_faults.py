"""Both SDKs, over HTTP, through everything that a server can do wrong."""

import asyncio
import json
import socket

import pytest

from harness import prove, sidelemma, write
from model_harness import EASY, ROUTES, ask
from scripted import KEY, Http, Say, lean

pytestmark = pytest.mark.warm

GOOD = lean("omega")


def refusal(text, status=400):
    return Http(status, {"error": {"type": "error", "message": text}})


FAULTS = {
    "429": refusal("slow down", 429),
    "529": refusal("overloaded", 529),
    "502 page": Http(502, "<html>Bad gateway</html>"),
    "200 page": Http(200, "<html>Sign in to this network</html>"),
    "200 json": Http(200, {"hello": 1}),
    "garbled": Http(
        200, "event: message_start\ndata: {\n\n", {"Content-Type": "text/event-stream"}
    ),
    "dropped": Say(lean("rfl"), ending="dropped"),
    "truncated": Say(lean("rfl"), ending="early"),
    "error event": Say(lean("rfl"), ending="error"),
    "refusal": Say("I will not.", stop="refusal"),
    "max_tokens": Say("Let me think", [("goal", '{"li')], stop="max_tokens"),
    "bad tool json": Say(calls=[("goal", "{line: ]")]),
    "tool input is a list": Say(calls=[("goal", "[1]")]),
    "empty": Say(""),
    "nonsense": Say("\0 \ud83d ```lean\n\0 ⟨⟨ \ud83d /- «\n```"),
}


@ROUTES
@pytest.mark.parametrize("rule", ["direct", "agent"])
async def test_a_fault_costs_one_attempt_at_most(pool, tmp_path, model, route, rule):
    for name, fault in FAULTS.items():
        model.says(fault, GOOD)
        done = await ask(pool, tmp_path, EASY, model=route, rules=(rule,), attempts=2)
        assert (done.statuses, done.models.usage.calls) == (["proved"], 2), name
        assert done.text.endswith("omega\n"), name


@ROUTES
async def test_a_server_that_keeps_failing_leaves_the_goal_open(pool, tmp_path, model, route):
    model.says(FAULTS["529"])
    done = await ask(pool, tmp_path, EASY, model=route)
    assert (done.statuses, len(model.requests)) == (["open"], 4)
    assert "529: overloaded" in done.reason
    assert (done.models.usage.tokens.total, done.models.usage.cost) == (0, 0)


async def test_a_server_that_is_not_there(pool, tmp_path, model, monkeypatch):
    with socket.socket() as ours:  # Bound, so that no one else has the port, but not listening.
        ours.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{ours.getsockname()[1]}")
        done = await ask(pool, tmp_path, EASY)
    assert "cannot be reached" in done.reason


@pytest.mark.parametrize(
    ("route", "said", "before", "after"),
    [
        ("claude-haiku-5-5", "adaptive thinking is not supported", "thinking", "model"),
        ("claude-haiku-5-5", "no effort parameter here", "output_config", "thinking"),
        ("openai:o", "use 'max_completion_tokens'", "max_tokens", "max_completion_tokens"),
        ("openai:o", "o does not support tools", "tools", "max_tokens"),
    ],
)
async def test_a_refused_parameter_is_left_out(pool, tmp_path, model, route, said, before, after):
    model.says(lambda request: refusal(said) if before in request else GOOD)
    two = EASY + EASY.replace("t (", "u (")
    done = await ask(pool, tmp_path, two, model=route, rules=("agent",), effort="low")
    assert (done.statuses, len(model.requests)) == (["proved", "proved"], 3)
    assert after in model.requests[-1]


async def test_a_refused_request_is_not_repeated(pool, tmp_path, model):
    model.says(refusal("prompt is too long"))
    done = await ask(pool, tmp_path, EASY)
    assert (len(model.requests), "prompt is too long" in done.reason) == (1, True)


@ROUTES
def test_a_bad_key_stops_the_job_once(tmp_path, model, route, monkeypatch):
    monkeypatch.setenv("SIDELEMMA_RULES", "direct,agent")
    monkeypatch.setenv("SIDELEMMA_PROOF_SAMPLES", "1")
    model.says(refusal(f"Incorrect key: {KEY}", 401))
    for name in "AB":
        write(tmp_path / f"{name}.lean", EASY + EASY.replace("t (", "u ("))
    flags = ["--model", route, "--log=run.jsonl", "--no-cache", "--format=json"]
    run = sidelemma("prove", ".", *flags, cwd=tmp_path)
    assert (run.code, len(model.requests)) == (2, 1)
    assert run.statuses == ["open", "open", "error"] * 2
    assert run.stderr.count("_API_KEY to a valid key") == 1
    assert KEY not in run.stdout + run.stderr + (tmp_path / "run.jsonl").read_text()


@pytest.mark.parametrize(
    ("route", "answer"),
    [
        ("claude-opus-5-5", refusal("Your credit balance is too low to access the API.")),
        ("openai:own", Http(429, {"error": {"message": "No.", "code": "insufficient_quota"}})),
    ],
)
def test_an_account_with_no_credit_stops_the_job(tmp_path, model, monkeypatch, route, answer):
    monkeypatch.setenv("SIDELEMMA_RULES", "direct")
    monkeypatch.setenv("SIDELEMMA_PROOF_SAMPLES", "1")
    model.says(answer)
    run, _ = prove(tmp_path, EASY + EASY.replace("t (", "u ("), "--model", route)
    assert (run.code, len(model.requests), "Add credit" in run.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    ("variable", "value"),
    [("ANTHROPIC_API_KEY", KEY + "\r"), ("ANTHROPIC_API_KEY", "“k”"), ("ANTHROPIC_BASE_URL", "x")],
)
def test_a_mistyped_variable_is_named(tmp_path, model, monkeypatch, variable, value):
    monkeypatch.setenv("SIDELEMMA_RULES", "direct")
    monkeypatch.setenv(variable, value)
    run, _ = prove(tmp_path, EASY)
    assert (run.code, variable in run.stderr, model.requests) == (2, True, [])


@ROUTES
async def test_cancelling_closes_the_stream(pool, tmp_path, model, route):
    model.says(Say("Thinking", ending="never"))
    job = asyncio.create_task(ask(pool, tmp_path, EASY, model=route))
    assert await asyncio.to_thread(model.is_streaming.wait, 60)
    job.cancel()
    with pytest.raises(asyncio.CancelledError):
        await job
    assert await asyncio.to_thread(model.was_hung_up.wait, 10)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("import Nowhere\n" + EASY, "error"),
        ("theorem t (a b : Nat) : a - b + b = a := sorry", "refuted"),
        ("theorem t : nonsense.x = 1 := sorry", "error"),
        ("def n : Nat := sorry", "skipped"),
        (EASY, "proved"),
    ],
)
def test_no_call_where_none_could_help(tmp_path, model, text, status):
    run, _ = prove(tmp_path, text)
    assert (run.statuses, model.requests) == ([status], [])
    assert "usage" not in run.json


async def test_what_each_api_is_sent(pool, tmp_path, model):
    model.says("No.", Say(calls=[("diagnostics", {})]), GOOD)
    roles = {"prover": "openai:qwen:7b"}
    await ask(pool, tmp_path, EASY, rules=("direct", "agent"), attempts=1, role_models=roles)
    chat, first, second = model.requests
    assert (chat["model"], chat["stream"], chat["max_tokens"]) == ("qwen:7b", True, 16_000)
    assert (first["model"], first["thinking"]) == ("claude-opus-5-5", {"type": "adaptive"})
    assert [first[key] for key in ("system", "tools")] == [second["system"], second["tools"]]
    assert second["messages"][0] == first["messages"][0]
    assert json.dumps(second).count("cache_control") == 3
    assert '"pattern": "' not in json.dumps(first["tools"]) and "maxLength" not in str(first)
    thought, use = second["messages"][1]["content"]
    assert thought == {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    assert second["messages"][2]["content"][0]["tool_use_id"] == use["id"]


@ROUTES
async def test_a_reply_with_no_end_is_cut_off(pool, tmp_path, model, route):
    model.says(Say("word " * 5000, ending="never"), GOOD)
    done = await ask(pool, tmp_path, EASY, model=route, rules=("direct",), reply_tokens=1000)
    assert done.statuses == ["proved"] and "`reply_tokens`" in model.shown()
    assert model.was_hung_up.wait(30)
