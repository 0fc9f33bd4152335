"""`sidelemma mcp`, through the MCP SDK's own client over standard input and output."""

import asyncio
import json

import psutil
import pytest
from mcp import MCPError

from harness import is_running, lake_project, wait_until, write
from mcp_harness import FALSE, connected
from model_harness import EASY, HARD, HARD_PROOF, ask
from scripted import lean


async def test_the_tools_are_the_agents_and_the_jobs(pool, tmp_path, model):
    await ask(pool, tmp_path, EASY, rules=("agent",), attempts=1)
    agents = {tool["name"]: tool for tool in model.requests[0]["tools"]}
    async with connected(tmp_path) as (client, _):
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert listed.keys() - agents.keys() == {
        "prove",
        "refute",
        "verify",
        "blueprint",
        "explain",
        "repair",
        "shorten",
        "solve",
        "steps",
        "check",
        "run_code",
        "wait",
    }
    for name, tool in agents.items():
        assert listed[name].description == tool["description"]
        shared = {k: v for k, v in tool["input_schema"]["properties"].items() if k != "hole"}
        assert shared.items() <= listed[name].input_schema["properties"].items()
    for tool in listed.values():
        assert all("type" in field for field in tool.input_schema["properties"].values())


async def test_a_tool_that_can_write_or_spend_is_not_read_only(tmp_path, server, monkeypatch):
    monkeypatch.setenv("SIDELEMMA_LOOGLE", server.address)
    async with connected(tmp_path) as (client, _):
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
    writing = {"prove", "blueprint", "explain", "repair", "shorten", "check_proof", "run_code"}
    spending = {"prove", "blueprint", "solve", "steps"}
    assert {name for name, hint in hints.items() if not hint.read_only_hint} == writing | spending
    assert {name for name, hint in hints.items() if hint.destructive_hint} == writing
    reaching = spending | {"loogle", "run_code"}
    assert {name for name, hint in hints.items() if hint.open_world_hint} == reaching


async def test_documents_are_read_and_huge_files_are_not(tmp_path):
    write(lake_project(tmp_path, {}) / "Notes.md", "The plan.")
    with (tmp_path / "A.lean").open("wb") as file:
        file.truncate(2**40)
    async with connected(tmp_path) as (_, use):
        assert "The plan." in await use("read_file", path="Notes.md")
        for name in ("prove", "repair", "diagnostics"):
            assert "`max_file_size`" in await use(name, file="A.lean")
        assert "cannot be opened" in await use("read_file", path="A.lean")


async def test_jobs(tmp_path, unchosen):
    model = unchosen
    file = write(tmp_path / "A.lean", EASY + FALSE)
    write(tmp_path / "Before.lean", EASY + FALSE)
    write(tmp_path / "Hard.lean", HARD)
    model.says(lean(HARD_PROOF))

    async def statuses(name, **arguments):
        return [r["status"] for r in json.loads(await use(name, **arguments))["results"]]

    async with connected(tmp_path) as (_, use):
        assert await statuses("prove", file="A.lean") == ["proved", "refuted"]
        assert file.read_text() == EASY + FALSE
        assert await statuses("refute", file="A.lean", declaration="f") == ["refuted"]
        assert await statuses("prove", file=str(file), line=2, write=True) == ["proved"]
        verdicts = json.loads(await use("verify", file="A.lean", against="Before.lean"))
        assert [r["accepted"] for r in verdicts["results"]] == [True, False]
        assert (await statuses("prove", file="Hard.lean", time=0.3), model.requests) == (
            ["open"],
            [],
        )
        assert await statuses("prove", file="Hard.lean", time=0.3, use_model=True) == ["proved"]


async def test_explain_and_solve(tmp_path, model):
    text = EASY.replace("sorry", "ring") + FALSE.replace("sorry", "by omega")
    file = write(tmp_path / "A.lean", text)
    statement = "def answer : Nat := 4\ntheorem p : 2 + 2 = answer := sorry"
    model.says("Answer: 4", lean(statement), "Verdict: accept")
    async with connected(tmp_path) as (_, use):
        results = json.loads(await use("explain", file="A.lean", write=True))["results"]
        assert [(r["kind"], r["basis"]) for r in results] == [
            ("syntax", "certified"),
            ("math", "certified"),
        ]
        assert ("ring" in file.read_text(), model.requests) == (False, [])
        (solved,) = json.loads(await use("solve", problem="What is 2 + 2?"))["results"]
    assert (solved["status"], solved["answer"]) == ("certified", "4")


async def test_repair_and_shorten(tmp_path):
    statement = "theorem t (a b : Nat) : a + b = b + a :="
    file = write(tmp_path / "A.lean", f"{statement} by\n  skip\n  exact Nat.add_com a b\n")
    async with connected(tmp_path) as (_, use):
        for tool, status in (("repair", "repaired"), ("shorten", "shortened")):
            (one,) = json.loads(await use(tool, file="A.lean", write=True))["results"]
            assert one["status"] == status
    assert file.read_text() == f"{statement} Nat.add_comm a b\n"


async def test_lean_tools(tmp_path):
    write(tmp_path / "A.lean", HARD + "theorem u : 1 = 2 := by\n  simp only []\n  rfl\n")
    write(tmp_path / "Easy.lean", EASY)
    async with connected(tmp_path) as (_, use):
        assert "⊢ ∃ k, cubesTo n = k * k" in await use("goal", file="A.lean", line=10)
        assert "⊢ 1 = 2" in await use("goal", file="A.lean", line=12)
        found = await use("diagnostics", file="A.lean")
        assert ": error: " in found.split("\n")[0] and found.endswith("to prove: 10.")
        checked = await use("check_proof", file="A.lean", code=HARD_PROOF)
        assert checked.startswith("The proof is certified.\nAbove the declaration:")
        assert "1. closes" in await use("try_tactics", file="Easy.lean", tactics=["omega"])
        assert await use("run_automation", file="Easy.lean") == "Found:\nomega"
        assert "cubesTo" in await use("search_by_name", file="A.lean", words="cubesto")
        assert "cubes (n" in await use("search_by_type", file="A.lean", pattern="cubesTo _")
        assert "| 0 => 0" in await use("print_definition", file="A.lean", name="sumTo")
        assert await use("list_files") == "A.lean\nEasy.lean"


async def test_bad_calls_and_cancellation_leave_it_working(tmp_path):
    write(tmp_path / "in" / "A.lean", HARD)
    write(tmp_path / "in" / "Broken.lean", "import Nowhere\n" + EASY)
    write(tmp_path / "Outside.lean", EASY)
    earlier = set(psutil.Process().children(recursive=True))
    async with connected(tmp_path / "in") as (_, use):
        assert "outside the project" in await use("prove", file="../Outside.lean")
        assert (await use("prove", file="B.lean")).startswith("! There is no file")
        assert (await use("prove", file="A.lean", line=1)).startswith("! There is no sorry")
        assert (await use("prove", line=0)).startswith("! Bad arguments")
        assert (await use("goal", file="Broken.lean", line=3)).startswith("! the imports")
        with pytest.raises(MCPError, match="Unknown tool"):
            await use("nothing")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(use("refute", file="A.lean", time=3000), 3)
        assert "⊢" in await asyncio.wait_for(use("goal", file="A.lean", line=10), 60)
        started = set(psutil.Process().children(recursive=True)) - earlier
        assert started
    wait_until(lambda: not any(map(is_running, started)))


async def test_steps(tmp_path, model):
    async with connected(tmp_path) as (_, use):
        said = await use("steps", solutions=["So it is odd. 6 * 7 = 43", ["6 * 7 = 42"]])
        assert "needs a model" in await use("steps", problem="What is 6 * 7?", solutions=[])
    (result,) = json.loads(said)["results"]
    assert [step["state"] for step in result["solutions"][0]["steps"]] == [
        "unformalized",
        "refuted",
    ]
    assert (result["best"], model.requests) == (1, [])


@pytest.mark.slow
async def test_under_mathlib(in_mathlib):
    write(in_mathlib / "A.lean", "import Mathlib\nexample (x : ℝ) : x < x + 1 / 2 := sorry\n")
    async with connected(in_mathlib) as (_, use):
        assert "proved" in await use("prove", file=f"{in_mathlib.name}/A.lean")
