"""Stored results spare a search, and are never believed."""

import json
import sqlite3

import pytest

from sidelemma import api
from sidelemma.core.events import Trying
from sidelemma.jobs.common import store

TRUE = "def n := 1\ntheorem t : n = 1 := sorry\n"


@pytest.fixture
def run(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "cache_folder", lambda: tmp_path)

    async def run(text, **settings):
        """The status, and whether any rule was tried."""
        events = []
        snapshot = api.Snapshot(tmp_path / "A.lean", text)
        results = api.prove(pool, snapshot, api.Settings(**settings), listener=events.append)
        (result,) = [result async for result in results]
        return result.status, any(isinstance(event, Trying) for event in events)

    return run


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (TRUE, "proved"),
        ("theorem t (n : Nat) : n < 3 := sorry", "refuted"),
        ("opaque p : Prop\ntheorem t : p := sorry", "open"),
    ],
)
async def test_a_second_run_does_not_search(run, text, status):
    assert await run(text, time=3) == (status, True)
    assert await run(text, time=3) == (status, False)
    assert await run(text, time=3, cache=False) == (status, True)


async def test_more_time_searches_again(run):
    text = "opaque p : Prop\ntheorem t : p := sorry"
    await run(text, time=0.5)
    assert await run(text, time=1) == ("open", True)


async def test_a_proof_that_no_longer_holds_is_not_used(run):
    await run(TRUE)
    assert await run(TRUE.replace(":= 1", ":= 2")) == ("refuted", True)


async def test_a_tampered_entry_is_not_believed(run, tmp_path):
    await run(TRUE)
    with sqlite3.connect(tmp_path / "results-v1.sqlite") as database:
        database.execute(
            "UPDATE results SET value = ?", (json.dumps({"script": "admit", "lemmas": []}),)
        )
    database.close()
    assert await run(TRUE) == ("proved", True)


async def test_a_corrupt_store_is_replaced(run, tmp_path):
    (tmp_path / "results-v1.sqlite").write_bytes(b"not a database" * 100)
    assert await run(TRUE) == ("proved", True)
    assert await run(TRUE) == ("proved", False)
