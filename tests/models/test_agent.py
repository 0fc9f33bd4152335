"""The agent rule and its tools."""

import re

import pytest

from harness import lake_project, write
from model_harness import EASY, HARD, HELPER, ROUTES, ask, assert_compiles
from scripted import Http, Say, ScriptedServer, call, lean
from sidelemma import api

pytestmark = pytest.mark.warm

AGENT = {"rules": ("agent",)}
SKETCH = f"""{HELPER}
theorem cubes (n : Nat) : ∃ k, cubesTo n = k * k := by
  have square : ∀ m, ∃ k, cubesTo m = k * k := by
    intro m
    sorry
  exact square n
"""
STEP = """refine ⟨sumTo m, ?_⟩
induction m with
| zero => rfl
| succ m ih =>
  have := twice_sumTo m
  simp only [sumTo, cubesTo]
  grind"""


def open_line(model):
    return int(re.search(r"sorry on line (\d+) is open", model.shown(1))[1])


@ROUTES
async def test_sketch_then_fill_step_by_step(pool, tmp_path, model, route):
    def look(_):
        line = open_line(model)
        tactics = ["rfl", "refine ⟨sumTo m, ?_⟩", "run_tac pure ()"]
        return Say(
            calls=[
                ("goal", {"line": line - 1}),
                ("try_tactics", {"tactics": tactics}),
                ("read_file", {"path": "A.lean", "start": line, "count": 1}),
                ("diagnostics", {}),
                ("print_definition", {"name": "twice_sumTo"}),
            ]
        )

    model.says(
        call("check_proof", code=SKETCH),
        look,
        lambda _: call("check_proof", code=STEP, line=open_line(model)),
    )
    done = await ask(pool, tmp_path, HARD, model=route, time=0.4, **AGENT)
    assert (done.statuses, len(model.requests)) == (["proved"], 3)
    seen, line = model.shown(), open_line(model)
    assert "⊢ ∀ (m : Nat), ∃ k, cubesTo m = k * k" in seen
    assert re.search(
        r"1\. fails.*2\. leaves.*⊢ cubesTo m = sumTo m \* sumTo m.*3\. fails", seen, re.S
    )
    assert f"{line}\t    sorry" in seen and f"sorry to prove: {line}." in seen
    assert "twice_sumTo (n : Nat) : 2 * sumTo n = n * (n + 1)" in seen
    assert "have square" in done.text
    assert_compiles(tmp_path, done.text)


async def answers(pool, folder, model, *calls, text=HARD, **settings):
    """What the agent is told, for each of these calls."""
    model.says(Say(calls=list(calls)), "I give up.")
    await ask(pool, folder, text, attempts=1, **AGENT, **settings)
    results = model.requests[-1]["messages"][-1]["content"]
    return [("! " if result["is_error"] else "") + result["content"] for result in results]


async def test_looking_things_up(pool, tmp_path, model):
    by_name, by_type, unknown, own, imported, type_, missing = await answers(
        pool,
        tmp_path,
        model,
        ("search_by_name", {"words": "LE length filter"}),
        ("search_by_type", {"pattern": "List.reverse (_ ++ _)"}),
        ("search_by_type", {"pattern": "List.nonsense _"}),
        ("print_definition", {"name": "sumTo"}),
        ("print_definition", {"name": "List.filter"}),
        ("print_definition", {"name": "Option"}),
        ("print_definition", {"name": "nothing"}),
    )
    assert "List.length_filter_le" in by_name
    assert by_type.startswith("List.reverse_append")
    assert unknown.startswith("! ") and "List.nonsense" in unknown
    assert own == HARD.partition("\n\n")[0]
    assert "match p a with" in imported and "brecOn" not in imported
    assert "| Option.some" in type_
    assert missing.startswith("! Unknown constant")


async def test_a_false_step_and_bad_calls_are_told(pool, tmp_path, model):
    _, false, nowhere, unknown, wrong = await answers(
        pool,
        tmp_path,
        model,
        ("check_proof", {"code": "refine ⟨sumTo n + 1, ?_⟩\nsorry"}),
        ("find_counterexample", {}),
        ("run_automation", {"line": 1}),
        ("write_file", {}),
        ("goal", {"line": "first", "colour": 1}),
    )
    assert "this step is false for n = 0" in false
    assert nowhere.startswith("! There is no sorry to prove there. The lines that have one: 12.")
    assert unknown.startswith("! No such tool")
    assert wrong.startswith("! Bad arguments") and "line:" in wrong and "colour:" in wrong


async def test_automation_as_a_tool_ends_the_run(pool, tmp_path, model):
    model.says(call("run_automation"))
    done = await ask(pool, tmp_path, EASY, **AGENT)
    assert (done.statuses, len(model.requests)) == (["proved"], 1)


async def test_files_are_read_inside_the_project_only(pool, tmp_path, model):
    project = lake_project(tmp_path / "project", {"B": "def b := 1\n"})
    hidden = [".env", ".git/A.lean", "secrets.md", "key.pem", "../outside.lean"]
    for name in hidden:
        write(project / name, "hunter2")
    (project / "Link.lean").symlink_to(tmp_path / "outside.lean")
    hidden += ["Link.lean", str(tmp_path / "outside.lean"), "a\0b.lean"]
    refused = await answers(pool, project, model, *[("read_file", {"path": p}) for p in hidden])
    assert [text[:2] for text in refused] == ["! "] * 8 and "hunter2" not in str(model.requests)
    listing, above, content, long = await answers(
        pool,
        project,
        model,
        ("list_files", {}),
        ("list_files", {"path": ".."}),
        ("read_file", {"path": "Demo/B.lean"}),
        ("read_file", {"path": "x" * 5000 + ".lean"}),
    )
    assert listing.split() == ["Demo/", "Link.lean"]
    assert (above[:2], content, long[:2]) == ("! ", "1\tdef b := 1\n(1 lines in all)", "! ")


async def test_documents_are_sent_only_if_the_user_allows_it(pool, tmp_path, model):
    lake_project(tmp_path, {})
    names = ["Notes.md", "paper.tex", "secrets.md"]
    for name in names:
        write(tmp_path / name, "unpublished")
    (tmp_path / "Link.lean").symlink_to("Notes.md")
    calls = [("read_file", {"path": name}) for name in (*names, "Link.lean", "lakefile.toml")]
    refused = await answers(pool, tmp_path, model, *calls)
    assert refused == ["! Only Lean files can be opened."] * 5
    allowed = await answers(pool, tmp_path, model, *calls, agent_documents=True)
    assert [text.startswith("1\t") for text in allowed] == [True, True, False, True, True]


async def test_remote_search_is_opt_in_and_never_fatal(pool, tmp_path, model):
    hit = {
        "name": "Nat.add_comm",
        "type": " (n m : ℕ) : n + m = m + n",
        "module": "Init",
        "doc": None,
    }
    found = {
        "result": {"name": ["Nat", "mul_comm"], "type": "∀ n m, n * m = m * n"},
        "distance": 0.2,
    }
    loogle, leansearch = ("loogle", {"query": "_ + _ & x"}), ("leansearch", {"query": "swap"})
    assert (await answers(pool, tmp_path, model, loogle))[0].startswith("! No such tool")
    remote = ScriptedServer()
    try:
        remote.says(
            Http(200, {"count": 1, "header": "Found", "hits": [hit]}),
            Http(200, [[found]]),
            Http(200, {"error": "unknown identifier", "suggestions": ["Nat.add"]}),
            Http(429),
            Http(200, "<html>"),
            Http(200, {}),
        )
        calls = [loogle, leansearch, loogle, loogle, leansearch, leansearch]
        addresses = {"loogle": remote.address + "/json", "leansearch": remote.address + "/search"}
        said = await answers(pool, tmp_path, model, *calls, **addresses)
    finally:
        remote.close()
    assert remote.requests[:2] == [
        {"path": "/json?q=_+%2B+_+%26+x"},
        {"query": ["swap"], "num_results": 12},
    ]
    assert said[:3] == [
        "Nat.add_comm (n m : ℕ) : n + m = m + n -- Init",
        "Nat.mul_comm : ∀ n m, n * m = m * n",
        "unknown identifier\nTry: Nat.add",
    ]
    assert all(text.startswith("! The service gave no answer") for text in said[3:])


async def test_the_verifier_has_the_last_word(pool, tmp_path, model):
    model.says(call("check_proof", code="exact ⟨0, sorry⟩"), "Done: it is proved.", "Really.")
    done = await ask(pool, tmp_path, HARD, attempts=2, time=0.4, **AGENT)
    assert (done.statuses, done.text, len(model.requests)) == (["open"], HARD, 3)
    assert model.shown().startswith("The verifier does not accept")


async def test_a_long_run_stays_bounded(pool, tmp_path, model):
    text = f"/-\n{(' '.join(['word'] * 50) + chr(10)) * 200}-/\n{HARD}"
    sketch = call("check_proof", code="have marker : 1 = 1 := rfl\nsorry")
    model.says(sketch, Say("Still reading.", [("read_file", {"path": "A.lean", "count": 200})]))
    done = await ask(pool, tmp_path, text, agent_calls=12, time=0.4, **AGENT)
    assert (len(model.requests), "`agent_calls`" in done.reason) == (12, True)
    assert max(len(str(request)) for request in model.requests) < 200_000
    restart = next(n for n, r in enumerate(model.requests) if n and len(r["messages"]) == 1)
    assert "have marker" in model.shown(restart) and "Still reading." in model.shown(restart)


@pytest.mark.parametrize("tools", [True, False])
async def test_the_papers_preset_and_its_ablation(pool, tmp_path, model, tools):
    settings = api.load_settings(
        flags={"preset": "ax-prover", "agent_tools": tools, "cache": False}
    )
    assert (settings.agent_calls, settings.model_time) == (200, 25 * 60)
    model.says(lean("omega"))
    done = await ask(pool, tmp_path, EASY, **vars(settings))
    assert (done.statuses, "tools" in model.requests[0]) == (["proved"], tools)
