"""What gives the retrospective score, and what it is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sidelemma.jobs.steps.scoring.signs import Trace

FORMAT, FORMAT_VERSION = "sidelemma-scorer", 1


class Scorer(Protocol):
    @property
    def alpha(self) -> float | None:
        """As chosen on validation data, if that had prospective scores."""

    def scores(self, traces: Sequence[Trace]) -> list[float]:
        """From 0 to 1. Every trace has a step."""

    def saved(self, alpha: float | None) -> bytes: ...


@dataclass(frozen=True)
class Labelled:
    """The checked solutions of one problem, and which of them are right."""

    traces: Sequence[Trace]
    labels: Sequence[bool]
    prospective: Sequence[float] | None = None


def checked_alpha(stored: object) -> float | None:
    if stored is None or (isinstance(stored, int | float) and 0 <= stored <= 1):
        return stored
    raise ValueError
