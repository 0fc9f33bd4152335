"""Keeping what searches did, for `scripts/fit_prices.py`, if `SIDELEMMA_RECORD_DIR` is set."""

import json
import os
from pathlib import Path
from typing import Any

from sidelemma_lean.cache import digest


def folder() -> Path | None:
    name = os.environ.get("SIDELEMMA_RECORD_DIR")
    return Path(name) if name else None


def keep(into: Path, token: str, records: Any) -> None:
    """One file for each search, and one line for each stretch of it."""
    into.mkdir(parents=True, exist_ok=True)
    with (into / f"{digest(token, str(os.getpid()))}.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps(records) + "\n")
