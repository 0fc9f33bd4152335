"""Rules from the providers' own docs, each against a server that enforces it."""

import uuid

import pytest

from model_harness import EASY, ROUTES, SUMS, ask
from scripted import Http, Say, call, lean
from sidelemma import api
from sidelemma.jobs.common.journal import StoredJournal

pytestmark = pytest.mark.warm

AGENT = {"rules": ("agent",), "time": 1e-9}
LOOK, PROVE = call("diagnostics"), call("check_proof", code="omega")


def refusal(text):
    return Http(400, {"error": {"message": text}})


def thoughts(request):
    blocks = (block for message in request["messages"] for block in message["content"])
    return [block for block in blocks if block["type"] == "thinking"]


async def test_a_resumed_agent_sends_no_thought_from_another_history(pool, tmp_path, model):
    text = EASY.replace("theorem t", f"theorem t{uuid.uuid4().hex}")
    settings = api.Settings(**AGENT, agent_calls=1)

    async def statuses(text, settings):
        snapshot = api.Snapshot(tmp_path / "A.lean", text)
        async with api.Models(settings, StoredJournal(text[:40])) as models:
            return [r.status async for r in api.prove(pool, snapshot, settings, models=models)]

    model.says(LOOK)
    assert await statuses(text, settings) == ["open"]
    invalid = refusal("Invalid `signature` in `thinking` block")
    model.says(lambda request: invalid if thoughts(request) else PROVE)
    assert await statuses(text, api.Settings(**AGENT, avoid_tactics=("grind",))) == ["proved"]
    assert [len(request["messages"]) for request in model.requests] == [1, 3]


async def test_thoughts_go_back_until_a_signature_is_refused(pool, tmp_path, model):
    invalid = refusal("Invalid `signature` in `thinking` block")
    model.says(LOOK, LOOK, lambda request: invalid if thoughts(request) else PROVE)
    assert (await ask(pool, tmp_path, EASY, **AGENT)).statuses == ["proved"]
    assert [len(thoughts(request)) for request in model.requests] == [0, 1, 2, 0]


async def test_tools_outlast_a_refusal_of_effort_with_tools(pool, tmp_path, model):
    said = "Function tools with reasoning_effort are not supported; set reasoning_effort to 'none'."
    model.says(lambda r: PROVE if r.get("reasoning_effort") == "none" else refusal(said))
    done = await ask(pool, tmp_path, EASY, model="openai:local", effort="high", **AGENT)
    assert (done.statuses, ["tools" in r for r in model.requests]) == (["proved"], [True, True])
    assert "the agent did not reason" in done.models.account


async def test_gemini_gets_its_signatures_back_and_is_paid_for_thinking(pool, tmp_path, model):
    signature = {"google": {"thought_signature": "abc"}}

    def checked(request):
        (sent,) = request["messages"][2]["tool_calls"]
        is_signed = sent.get("extra_content") == signature
        return PROVE if is_signed else refusal("Function call is missing a thought_signature")

    model.says(Say(calls=LOOK.calls, signature=signature, tokens=(1000, 10, 3000)), checked)
    prices = {"gemini": {"input": 0, "output": 10}}
    done = await ask(pool, tmp_path, EASY, model="openai:gemini", prices=prices, **AGENT)
    assert (done.statuses, len(model.requests)) == (["proved"], 2)
    assert done.models.usage.cost == pytest.approx((2000 + 100) * 10 / 1e6)


async def test_a_server_that_cuts_the_prompt_is_found_out(pool, tmp_path, model):
    text = "".join(f"def filler{n} : Nat := {n} + {n} * {n}\n" for n in range(200)) + EASY
    model.says(Say("No idea.", tokens=(1024, 10), fingerprint="fp_ollama"))
    with pytest.raises(api.ModelUnusable, match=r"read only 1,024 tokens.*OLLAMA_CONTEXT_LENGTH"):
        await ask(pool, tmp_path, text, model="openai:qwen", time=1e-9)
    assert len(model.requests) == 1


def sent_reasoning(request):
    return [m.get("reasoning_content") for m in request["messages"] if m["role"] == "assistant"]


@pytest.mark.parametrize(
    "said",
    [
        "The `reasoning_content` in the thinking mode must be passed back to the API.",
        "thinking is enabled but reasoning_content is missing in assistant tool call message at 2",
    ],
)
async def test_deepseek_and_kimi_get_their_reasoning_back(pool, tmp_path, model, said):
    def then(step):
        return lambda request: step if all(sent_reasoning(request)) else refusal(said)

    model.says(Say(calls=LOOK.calls, reasoning="Look first."), then(LOOK), then(PROVE))
    done = await ask(pool, tmp_path, EASY, model="openai:own", **AGENT)
    assert done.statuses == ["proved"] and all("tools" in request for request in model.requests)
    # The second reply had none, so the server's complaint is met with a placeholder.
    assert [*map(sent_reasoning, model.requests)] == [
        [],
        ["Look first."],
        ["Look first.", None],
        ["Look first.", "…"],
    ]


async def test_reasoning_stays_behind_if_the_server_will_not_have_it(pool, tmp_path, model):
    said = refusal("messages.2: property 'reasoning_content' is unsupported")
    thoughtful = Say(calls=LOOK.calls, reasoning="Look first.")
    model.says(thoughtful, lambda request: said if any(sent_reasoning(request)) else PROVE)
    done = await ask(pool, tmp_path, EASY, model="openai:own", **AGENT)
    assert (done.statuses, "tools" in model.requests[-1]) == (["proved"], True)


NO_TOOLS = [
    (400, "library/gemma:2b does not support tools"),
    (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
    (400, "`tool calling` is not supported with this model"),
    (400, "Function calling is not enabled for this model"),
    (400, "Unrecognized request argument supplied: tools"),
    (422, "tools: Extra inputs are not permitted"),
    (404, "No endpoints found that support tool use."),
    (500, "tools param requires --jinja flag"),
    (500, "Unsupported param: tools"),
]
OTHER_FAULTS = [
    "An assistant message with 'tool_calls' must be followed by tool messages",
    "messages.2: `tool_use` ids were found without `tool_result` blocks immediately after",
    "Unexpected role 'user' after role 'tool'",
    "Invalid 'messages[3].tool_calls': unsupported type",
    "tools.0.input_schema: `oneOf` is not supported",
    "The context is exceeded: 900 tokens in the messages, 4000 in the tools",
    "Failed to parse tool call arguments as JSON",
]


@ROUTES
async def test_only_a_refusal_of_tools_costs_the_tools(pool, tmp_path, model, route):
    for status, said in NO_TOOLS:
        fault = Http(status, {"error": {"message": said}})
        model.says(lambda request, fault=fault: fault if "tools" in request else lean("omega"))
        done = await ask(pool, tmp_path, EASY, model=route, **AGENT)
        assert (done.statuses, "refuses `tools`" in done.models.account) == (["proved"], True), said
    for said in OTHER_FAULTS:
        model.says(refusal(said), lean("omega"))
        done = await ask(pool, tmp_path, EASY, model=route, **AGENT)
        assert (said in done.reason, "refuses" in done.models.account) == (True, False), said


@pytest.mark.parametrize("preset", ["goedel-prover", "deepseek-prover", "kimina-prover"])
async def test_an_open_prover_completes_a_file_several_times(pool, tmp_path, model, preset):
    flags = {"preset": preset, "model": "openai:prover", "cache": False, "rules": ["direct"]}
    settings = api.load_settings(flags=flags | {"time": 1e-9, "attempts": 1})
    outline, proof = (lean(EASY.replace("sorry", text)) for text in ("sorry", "omega"))
    model.says("No.", "No.", "No.", f"<think>{outline}</think>{outline}\n### Proof\n{proof}")
    done = await ask(pool, tmp_path, EASY, **vars(settings))
    assert (done.statuses, len(model.requests)) == (["proved"], 4)
    ((message,), longest) = model.requests[0]["messages"], model.requests[0]["max_tokens"]
    assert f"```lean4\n{EASY}```" in message["content"]
    assert longest == settings.reply_tokens < settings.context_tokens


def marked_prefixes(request):
    """The text up to each block, and whether the block is marked for the cache."""
    blocks = [*request["system"], *(b for m in request["messages"] for b in m["content"])]
    texts = [block["text"] for block in blocks]
    return [(tuple(texts[: n + 1]), "cache_control" in b) for n, b in enumerate(blocks)]


async def test_ten_holes_share_a_cached_prefix(pool, tmp_path, model):
    claims = (f"theorem t{n} (n : Nat) : sumTo n ≤ cubesTo n + {n} := sorry\n" for n in range(10))
    model.says("No idea.")
    await ask(pool, tmp_path, SUMS + "".join(claims), attempts=1, time=1e-9)
    cached, read, sent = set(), [], []
    for prefixes in map(marked_prefixes, model.requests):
        assert sum(is_marked for _, is_marked in prefixes) <= 4
        read.append(max((len("".join(p)) for p, _ in prefixes if p in cached), default=0))
        sent.append(len("".join(prefixes[-1][0])))
        cached |= {prefix for prefix, is_marked in prefixes if is_marked}
    assert len(sent) == 10 and sum(read) >= 0.6 * sum(sent[1:])
