"""One stream of what a job is doing, for progress displays and logs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean.backend import Tried


@dataclass(frozen=True)
class Loading:
    path: Path


@dataclass(frozen=True)
class HoleStarted:
    path: Path
    declaration: str
    line: int
    number: int
    total: int


@dataclass(frozen=True)
class Trying:
    """A rule, or certification, has begun on the current hole."""

    path: Path
    activity: str


@dataclass(frozen=True)
class Searched:
    """What the search on the current hole has tried since the last such event."""

    path: Path
    trace: Sequence[Tried]
    goals: Mapping[int, str]
    """By number, if the job is traced."""
    rules: Sequence[str]
    """Those of the proof that it found, if any."""


@dataclass(frozen=True)
class LemmaProved:
    """On the way to a proof of the current hole. It is certified only with that proof."""

    path: Path
    name: str


@dataclass(frozen=True)
class Logged:
    """Something for the run log: a prompt, a reply or a verdict."""

    path: Path
    kind: str
    facts: Mapping[str, object]


Event = Loading | HoleStarted | Trying | Searched | LemmaProved | Logged
Listener = Callable[[Event], None]


def ignore(_: Event) -> None:
    pass
