"""What can become of a step, a solution and a problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from sidelemma_lean.source.text import Span

State = Literal["unneeded", "unformalized", "proved", "unproved", "refuted"]
STATES: tuple[State, ...] = get_args(State)


@dataclass(frozen=True)
class Exercise:
    problem: str
    solutions: Sequence[str | Sequence[str]] = ()
    """Each a text, or its steps. With none, a model writes `samples` of them."""
    scores: Sequence[float] | None = None
    """A prospective score for each solution, from 0 to 1."""


@dataclass(frozen=True)
class Step:
    """`proved` and `refuted` are Lean's verdicts on the statement, a reading of the text."""

    text: str
    state: State
    statement: str | None = None
    stated_by: Literal["rule", "model"] | None = None
    remark: str = ""
    span: Span | None = None
    """In the solution, if that was given as one text."""
    number: int | None = None
    """That of the item in which it stands, if the text numbers its steps."""


@dataclass(frozen=True, kw_only=True)
class Solution:
    steps: tuple[Step, ...]
    answer: str | None
    """In a form that is equal for equal numbers."""
    retrospective: float
    prospective: float | None
    score: float
    """Those two combined, and pooled with the solutions that have the same answer."""


@dataclass(frozen=True)
class Ranking:
    solutions: tuple[Solution, ...]
    best: int
    setback: str | None = None
    """Why a model left some of its work undone."""
