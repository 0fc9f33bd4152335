"""The graph and the search, on rules that are plain tables."""

import asyncio
from unittest.mock import AsyncMock, Mock

from hypothesis import given
from hypothesis import strategies as st

from sidelemma.core.budget import Budget
from sidelemma.core.events import ignore
from sidelemma.core.graph import Lemma, Reduction
from sidelemma.core.search import Task, search
from sidelemma.core.turns import Turns

TABLES = st.dictionaries(
    st.sampled_from([None, *"abcde"]), st.lists(st.text("abcde", max_size=3), max_size=3)
)


def solve(table, seconds=1000, width=1):
    """`table` maps a lemma (None for the root) to the lemmas of each of its reductions."""
    visits, working = [], []

    async def rule(task):
        key = task.lemma and task.lemma.name
        visits.append(key)
        for needs in table.get(key, []):
            async with task.turns.lent():  # as for a model's call
                for _ in needs:
                    await asyncio.sleep(0)
            working.append(key)
            await asyncio.sleep(0)  # as for Lean
            assert (working.pop(), working) == (key, [])
            lemmas = tuple(Lemma(name, f"{name} by\n  sorry", hole=Mock()) for name in needs)
            task.graph.check_invariants()
            yield Reduction(f"[{needs}]", lemmas)

    async def first():
        task = Task(AsyncMock(), None, None, Budget(seconds), ignore, turns=Turns(width))
        found = await asyncio.wait_for(anext(search(task, [rule]), None), 60)
        task.graph.check_invariants()
        return found and task.graph.solution(found)

    return asyncio.run(first()), visits


def test_backtracks_and_shares_lemmas():
    table = {None: ["ab", "ac"], "a": [""], "b": ["x"], "c": ["a"]}
    solution, visits = solve(table)
    assert solution.lemmas == ("a by\n  []", "c by\n  [a]")
    assert visits == [None, "a", "b", "x", "c"]


def test_a_cycle_proves_nothing():
    assert solve({None: ["a"], "a": ["b"], "b": ["a"]})[0] is None


def test_a_spent_budget_starts_no_rule():
    assert solve({None: [""]}, seconds=0) == (None, [])


@given(TABLES, st.integers(1, 3))
def test_every_solution_is_well_founded(table, width):
    solution, visits = solve(table, width=width)
    assert len(visits) == len(set(visits))
    if solution:
        proved = set()
        for text in (*solution.lemmas, solution.script):
            assert set(text.partition("[")[2][:-1]) <= proved and "sorry" not in text
            proved.add(text[0])


@given(TABLES, st.integers(1, 3))
def test_without_cycles_search_finds_whatever_is_provable(table, width):
    table = {k: [n for n in v if all(one > (k or "") for one in n)] for k, v in table.items()}

    def provable(key):
        return any(all(map(provable, needs)) for needs in table.get(key, []))

    assert (solve(table, width=width)[0] is not None) == provable(None)


def test_the_leeway_ends_after_the_overtime_whatever_a_share_holds_back():
    now = [0.0]
    budget = Budget(10, lambda: now[0], overtime=1)
    budget.charge(2)
    with budget.at_most(1), budget.paused():
        now[0] += 100
    now[0] += 8.5
    assert (budget.remaining, budget.leeway) == (0, 0.5)


def test_budget_shares_and_pauses():
    now = [0.0]
    budget = Budget(10, lambda: now[0])
    with budget.at_most(2):
        now[0] += 1
        assert budget.remaining == 1
    with budget.paused():
        now[0] += 100
    assert budget.remaining == 9
