"""Caps, costs, the run log and replay."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import CASES, prove, write
from model_harness import EASY, HARD, HARD_PROOF, ROUTES, ask, assert_compiles
from scripted import KEY, Http, Say, call, lean
from sidelemma import api
from sidelemma.core.purse import OverBudget, Price, Purse, Tokens
from sidelemma.models.routes import Route

pytestmark = pytest.mark.warm

THREE = "".join(EASY.replace("t (", f"t{n} (") for n in range(3))


@pytest.mark.parametrize(
    ("limit", "calls"),
    [
        ({"max_calls": 5}, 5),
        ({"max_tokens": 25_000}, 3),
        ({"max_cost": 0.25}, 3),
        ({"max_cost": 0}, 0),
    ],
)
async def test_a_cap_is_for_the_whole_job(pool, tmp_path, model, limit, calls):
    model.says(Say("No.", tokens=(5000, 3000)))
    done = await ask(pool, tmp_path, THREE, attempts=2, **limit)
    assert (done.statuses, len(model.requests)) == (["open"] * 3, calls)
    assert f"`{next(iter(limit))}`" in done.reason
    assert done.models.usage.cost == pytest.approx(0.08 * calls)


async def test_a_reply_is_limited_to_what_is_left(pool, tmp_path, model):
    model.says("No.")
    await ask(pool, tmp_path, EASY, attempts=1, max_cost=0.1)
    assert 4000 < model.requests[0]["max_tokens"] < 5000


@pytest.mark.parametrize("name", ["claude-of-next-year", "openai:gpt-9", "openai:big:cloud"])
async def test_a_paid_model_with_no_price_is_refused(pool, tmp_path, model, name):
    with pytest.raises(api.ModelUnusable, match=r"price of .* is unknown.*prices = "):
        await ask(pool, tmp_path, EASY, model=name, max_cost=0.05)
    assert model.requests == []


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]", "example.invalid", "10.0.0.1"])
def test_only_a_server_on_this_machine_is_free(monkeypatch, host):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{host}:8080/v1")
    assert Route.of("openai:qwen").is_on_this_machine == (host[0] in "l[" or "127" in host)


async def test_a_free_server_with_no_count_is_bound_by_tokens(pool, tmp_path, model):
    model.says(Say("No. " * 500, tokens=None))
    done = await ask(pool, tmp_path, EASY, model="openai:own", attempts=50, max_tokens=12_000)
    assert "`max_tokens`" in done.reason and 1 < len(model.requests) < 8
    assert str(done.models.usage).endswith("$0.0000")


@ROUTES
@pytest.mark.parametrize(
    "uncounted",
    [Say(ending="dropped"), Say(ending="never"), Say("No.", tokens=None), Http(504, "too slow")],
)
async def test_a_call_with_no_count_is_charged_in_full(pool, tmp_path, model, route, uncounted):
    model.says(uncounted)
    prices = {route.removeprefix("openai:"): {"input": 0, "output": 10}}
    limits = {"max_cost": 0.2, "reply_tokens": 10_000, "attempts": 9, "model_time": 5}
    usage = (await ask(pool, tmp_path, EASY, model=route, prices=prices, **limits)).models.usage
    assert usage.cost == pytest.approx(0.1 * len(model.requests)) and len(model.requests) <= 2
    assert "at most" in str(usage)


async def test_thinking_that_only_the_total_shows_is_charged(pool, tmp_path, model):
    model.says(Say(lean("omega"), tokens=(1000, 100, 9100)))
    done = await ask(pool, tmp_path, EASY, model="openai:own")
    assert done.models.usage.tokens.output == 8100


async def test_the_users_own_price(pool, tmp_path, model):
    model.says(lean("omega"))
    prices = {"mine": {"input": 1, "output": 10}}
    done = await ask(pool, tmp_path, EASY, model="openai:mine", prices=prices)
    assert str(done.models.usage) == "1 model call, 1,100 tokens, $0.0020"


@pytest.mark.parametrize("stall", [Say(ending="never"), Http(429, "", {"retry-after": "9999"})])
async def test_time_ends_a_call_or_a_wait(pool, tmp_path, model, stall):
    model.says(stall)
    done = await ask(pool, tmp_path, EASY, model_time=3)
    assert "3 s (`model_time`)" in done.reason


@given(st.lists(st.tuples(st.integers(0, 30_000), st.floats(0, 1), st.booleans()), max_size=30))
def test_no_order_of_calls_passes_a_cap(calls):
    purse, price = Purse(20, 150_000, 1.0), Price(4, 20, 0.2, 5)
    for prompt, share, is_counted in calls:
        with suppress(OverBudget):
            charge = purse.hold(price, prompt, 16_000)
            if is_counted:
                charge.settle(Tokens(prompt, int(share * charge.tokens.output)))
        usage = purse.usage
        assert usage.calls <= 20 and usage.tokens.total <= 150_000 and usage.cost <= 1 + 1e-9


def test_a_run_is_reported_logged_and_replayed(tmp_path, model, monkeypatch):
    model.says(f"My key is {KEY}.", lean(HARD_PROOF))
    run, written = prove(tmp_path, HARD, "--time=1")
    assert (run.code, run.statuses) == (0, ["proved"])
    assert "2 model calls, 2,200 tokens, $0.0120" in run.stderr
    assert_compiles(tmp_path, written)
    log = (tmp_path / run.json["usage"]["log"]).read_text("utf-8")
    records = [json.loads(line) for line in log.splitlines()]
    kinds = ["start", "prompt", "reply", "prompt", "reply", "check", "verdict"]
    assert [record["kind"] for record in records] == kinds
    assert "\n".join(records[3]["parts"]) == model.shown().replace(KEY, "[key]") and KEY not in log

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    again, replayed = prove(tmp_path, HARD, "--time=1", "--replay", run.json["usage"]["log"])
    assert (replayed, again.json["usage"]["calls"], len(model.requests)) == (written, 0, 2)


async def test_an_agents_run_is_replayed(pool, tmp_path, model):
    model.says(call("diagnostics"), call("check_proof", code="omega"))
    log = str(tmp_path / "run.jsonl")
    first = await ask(pool, tmp_path, EASY, rules=("agent",), log=log)
    second = await ask(
        pool, tmp_path, EASY + "example : 1 = 1 := sorry", rules=("agent",), replay=log
    )
    assert second.text.startswith(first.text) and len(model.requests) == 2
    assert (second.statuses, "no further reply" in second.reason) == (["proved", "open"], True)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text + '{"kind": "rep',
    ],
)
async def test_a_log_in_version_1_of_the_format(pool, tmp_path, save):
    log = tmp_path / "run.jsonl"
    log.write_bytes(save((CASES / "run-v1.jsonl").read_text("utf-8")).encode())
    done = await ask(pool, tmp_path, EASY, replay=str(log))
    assert done.text == EASY.replace("sorry", "exact Nat.add_comm a b")


@pytest.mark.parametrize(
    "content", ["", "hello\n", "[1]\n", '{"kind":"start","format":"sidelemma-run","version":2}\n']
)
def test_what_is_no_log_is_refused(tmp_path, content):
    with pytest.raises(api.SidelemmaError, match=r"run\.jsonl:1 is no line of a run log"):
        api.Models(api.Settings(replay=str(write(tmp_path / "run.jsonl", content))))


def test_with_no_key_one_line_says_what_a_model_would_add(tmp_path):
    run, _ = prove(tmp_path, HARD, "--time=0.5")
    assert (run.code, run.stderr.count("\n"), "ANTHROPIC_API_KEY" in run.stderr) == (1, 1, True)
    assert prove(tmp_path, HARD, "--time=0.5", "--no-model")[0].stderr == ""


def test_no_model_means_no_call(tmp_path, model):
    run, _ = prove(tmp_path, HARD, "--time=0.5", "--no-model")
    assert (run.statuses, model.requests) == (["open"], [])
