"""Earlier results, to spare a second search. Nothing here is believed: hits are certified again."""

import hashlib
import json
import sqlite3
from contextlib import closing, suppress
from typing import Any

from sidelemma_lean.cache import cache_folder

_FILE = "results-v1.sqlite"
_ROWS_KEPT = 50_000


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


def _run(*statements: tuple[str, tuple[object, ...]]) -> Any:
    """The first row of the last statement. A store that cannot be used is an empty one."""
    path = cache_folder() / _FILE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=1)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS results (key PRIMARY KEY, value)")
            return [database.execute(*statement).fetchone() for statement in statements][-1]
    except (sqlite3.OperationalError, OSError):  # locked, read-only or full
        return None
    except sqlite3.DatabaseError:  # corrupt
        with suppress(OSError):
            path.unlink()
        return None


def recall(key: str) -> Any:
    row = _run(("SELECT value FROM results WHERE key = ?", (key,)))
    with suppress(ValueError, TypeError):  # There is none, or it is damaged.
        return json.loads(row[0])
    return None


def remember(key: str, value: object) -> None:
    _run(
        ("REPLACE INTO results VALUES (?, ?)", (key, json.dumps(value))),
        ("DELETE FROM results WHERE rowid <= last_insert_rowid() - ?", (_ROWS_KEPT,)),
    )


def forget_from(prefix: str) -> None:
    _run(("DELETE FROM results WHERE key >= ? AND key < ?", (prefix, prefix + "~")))
