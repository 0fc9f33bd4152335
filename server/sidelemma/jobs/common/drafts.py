"""What a model wrote that may be of use again: for another hole, or in another run."""

from collections.abc import Sequence

from sidelemma.jobs.common import store
from sidelemma_lean.backend import Hole
from sidelemma_lean.source.commands import command_at

_ANSWERS_KEPT = 3


def _best_key(hole: Hole) -> str:
    opening = hole.snapshot.text[hole.command.start : hole.span.start]
    return store.key_of("draft", hole.declaration, opening)


def _answers_key(hole: Hole) -> str:
    """By the statement, which stays as it is while the holes are filled."""
    text = hole.snapshot[hole.command]
    value = command_at(text, 0).value
    return store.key_of("answers", hole.parent, text[: value.span.start] if value else "")


class StoredDrafts:
    def __init__(self, is_read: bool) -> None:
        """What this job itself has kept is always read."""
        self._is_read = is_read
        self._own: dict[str, list[list[str]]] = {}

    def _get(self, key: str) -> list[list[str]]:
        return self._own.get(key) or (self._is_read and store.recall(key)) or []

    def _set(self, key: str, texts: list[list[str]]) -> None:
        self._own[key] = texts
        store.remember(key, texts)

    def recall(self, hole: Hole) -> list[list[str]]:
        return [*self._get(_answers_key(hole))[::-1], *self._get(_best_key(hole))]

    def keep_best(self, hole: Hole, blocks: Sequence[str]) -> None:
        self._set(_best_key(hole), [list(blocks)])

    def keep_answer(self, hole: Hole, blocks: Sequence[str]) -> None:
        if list(blocks) not in (known := self._get(key := _answers_key(hole))):
            self._set(key, [*known, list(blocks)][-_ANSWERS_KEPT:])
