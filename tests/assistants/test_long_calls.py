"""No call outlasts a client's patience, and no answer floods its context."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client

from harness import write
from mcp_harness import FALSE, connected, server_in
from model_harness import EASY, HARD, HARD_PROOF
from sidelemma.mcp.pages import pages_of
from sidelemma.output.report import envelope


def running(text):
    answer = json.loads(text) if text.startswith("{") else {}
    return answer if answer.get("status") == "running" else None


async def finished(use, name, /, **arguments):
    text = await use(name, **arguments)
    while answer := running(text):
        text = await use("wait", handle=answer["handle"])
    return text


async def test_a_long_call_answers_with_a_handle(tmp_path):
    write(tmp_path / "A.lean", FALSE + "theorem t (a b : Nat) : a + b = b + a := sorry\n")
    file = write(tmp_path / "Easy.lean", EASY)
    write(tmp_path / "Long.lean", f"-- {'λ' * 250}\n" * 200)
    async with connected(tmp_path, answer_time=0.05) as (client, use):
        answer = running(await use("refute", file="A.lean", time=3600))
        while not answer["results"]:
            answer = running(await use("wait", handle=answer["handle"]))
        assert [result["status"] for result in answer["results"]] == ["refuted"]
        told = asyncio.Event()

        async def listen(*_):
            told.set()

        await client.call_tool("wait", {"handle": answer["handle"]}, progress_callback=listen)
        await asyncio.wait_for(told.wait(), 60)
        assert answer["handle"] in await use("wait", handle="unknown")
        stopped = json.loads(await use("wait", handle=answer["handle"], cancel=True))
        assert (stopped["status"], stopped["results"]) == ("cancelled", answer["results"])

        (result,) = json.loads(await finished(use, "prove", file=file.name, write=True))["results"]
        assert result["status"] == "proved" and "sorry" not in file.read_text()
        assert (await finished(use, "prove", file=file.name, line=1)).startswith("! There is no")

        first = await finished(use, "read_file", path="Long.lean", count=200)
        assert len(first.encode()) <= 25_000 and "(Page 1 of 5." in first
        handle = first.rpartition("the handle `")[2].partition("`")[0]
        assert (await use("wait", handle=handle, page=5)).endswith("(200 lines in all)")
        assert await use("wait", handle=handle, page=6) == "! The last page is 5."


@given(st.text(alphabet="aλ𝔽 \n", max_size=3000), st.integers(400, 1000))
def test_the_pages_of_a_text_fit_and_lose_nothing(text, size):
    pages = pages_of(text, size, "abc123")
    assert all(len(page.encode()) <= size for page in pages)
    assert "".join(page.partition("\n(Page ")[0] for page in pages) == text


ENTRIES = st.lists(st.fixed_dictionaries({"goal": st.text('a⊢"\n', max_size=400)}), max_size=20)


@given(ENTRIES, ENTRIES, st.integers(500, 2000))
def test_each_page_of_json_is_json_and_the_first_always_fits(nodes, results, size):
    texts = pages_of(envelope(accepted=False, nodes=nodes, results=results), size, "abc123")
    pages = [json.loads(text) for text in texts]
    assert len(texts[0].encode()) <= size
    for text, page in zip(texts, pages, strict=True):
        assert len(text.encode()) <= size or len(page["nodes"] + page["results"]) == 1
        assert (page["accepted"], "next" in page) == (False, page is not pages[-1])
    assert [entry for page in pages for entry in page["nodes"]] == nodes
    assert [entry for page in pages for entry in page["results"]] == results


@pytest.mark.slow
async def test_a_clients_limits_hold_from_an_empty_cache(tmp_path):
    """Ten seconds to start, and sixty for a call."""
    write(tmp_path / "in" / "Easy.lean", EASY)
    write(tmp_path / "in" / "Hard.lean", HARD)
    empty = {"SIDELEMMA_CACHE_DIR": str(tmp_path / "cache"), "SIDELEMMA_BACKEND": ""}
    async with AsyncExitStack() as stack:
        async with asyncio.timeout(10):
            client = await stack.enter_async_context(Client(server_in(tmp_path / "in", **empty)))
            await client.list_tools()
        activities = []

        async def use(name, /, **arguments):
            result = await client.call_tool(name, arguments, read_timeout_seconds=60)
            activities.append((running(text := result.content[0].text) or {}).get("activity"))
            return text

        assert '"status": "proved"' in await finished(use, "prove", file="Easy.lean")
        said = await finished(use, "check_proof", file="Hard.lean", code=HARD_PROOF)
    assert said.startswith("The proof is certified.")
    assert "compiling the Lean worker (once; it takes a minute or two)" in activities
