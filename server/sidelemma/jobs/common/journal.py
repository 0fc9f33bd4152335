"""The replies that a run has paid for, kept until it finishes, so that a killed one can resume."""

import os
from collections import Counter
from dataclasses import asdict

from sidelemma.core.purse import Tokens
from sidelemma.jobs.common import store
from sidelemma.models.protocol import THINKING, Reply, ToolCall
from sidelemma_lean.backend import Hole


class StoredJournal:
    """Replies go by hole, role and order: prompts vary with how far search got."""

    def __init__(self, is_read: bool) -> None:
        self._is_read = is_read
        self._taken: Counter[str] = Counter()

    def _thread(self, hole: Hole, role: str, model: str) -> str:
        opening = hole.snapshot.text[hole.command.start : hole.span.start]
        file = os.path.realpath(hole.snapshot.path)
        return store.key_of("journal", file, hole.declaration, opening, role, model)

    def next(self, hole: Hole, role: str, model: str) -> Reply | None:
        thread = self._thread(hole, role, model)
        if not (self._is_read and (said := store.recall(f"{thread} {self._taken[thread]}"))):
            return None
        self._taken[thread] += 1
        calls = tuple(ToolCall(**call) for call in said["calls"])
        blocks = tuple(block for block in said["blocks"] if block.get("type") not in THINKING)
        return Reply(said["text"], calls, said["stop"], Tokens(), blocks)

    def add(self, hole: Hole, role: str, model: str, reply: Reply) -> None:
        thread = self._thread(hole, role, model)
        store.remember(f"{thread} {self._taken[thread]}", asdict(reply))
        self._taken[thread] += 1

    def clear(self) -> None:
        """The next run is a new attempt, and gets new replies."""
        for thread in self._taken:
            store.forget_from(f"{thread} ")
