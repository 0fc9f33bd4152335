"""What a search for a proof, or for a counterexample, is given and finds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

from sidelemma_lean.backend.goals import Policy

watcher: ContextVar[Callable[[str], None] | None] = ContextVar("watcher", default=None)
"""Hears of each tactic that a search begins, while somebody is watching the job."""


@dataclass(frozen=True)
class Partial:
    """The furthest that a search got: a script with sorries, and the goals that they stand for."""

    script: str
    goals: tuple[str, ...]
    lemmas: tuple[str, ...] = ()
    """New theorems that the script uses. They may have sorries too."""

    @property
    def text(self) -> str:
        return proof_text(self.lemmas, self.script)


def proof_text(lemmas: Sequence[str], script: str) -> str:
    if not lemmas:
        return script
    return "\n\n".join([*lemmas, f"-- in place of the sorry:\n{script}"])


@dataclass(frozen=True)
class Exploration:
    """A search over proof states. It can be resumed for as long as the same one is passed."""

    token: str
    policy: Policy
    tactics: tuple[str, ...]
    """The project's own, to try on every goal."""
    seconds: float
    """For the whole search, which is the wider the more it has."""
    outright: bool
    """Use nothing that rests on a sorry."""
    reserved: tuple[str, ...]
    """Names that no new lemma may take."""
    banned: tuple[str, ...] = ()
    """Tactics that are not to be tried, on one line each."""
    is_quick: bool = False
    """Only single tactics on the goal itself, and one short test."""
    is_tested: bool = True
    """The goal may be false, so it is tried on values too."""
    shows_goals: bool = False
    """The trace comes with the text of its goals."""


@dataclass(frozen=True)
class FoundLemma:
    name: str
    signature: str
    script: str
    prefix: str = ""
    """Lines such as `open Classical in`."""


@dataclass(frozen=True)
class FoundProof:
    script: str
    lemmas: tuple[FoundLemma, ...]
    """Each after the lemmas that it uses."""
    rules: tuple[str, ...] = ()
    """Those that found it."""


@dataclass(frozen=True)
class Tried:
    """One line of a search's trace. Goals are numbered from 0, the hole's own."""

    goal: int
    rule: str
    tactic: str
    """Empty where the rule only listed its moves."""
    seconds: float
    outcome: Literal[
        "listed", "closed", "progress", "failed", "outOfEffort", "leftFalseGoal", "nothingNew"
    ]
    subgoals: tuple[int, ...] = ()


@dataclass(frozen=True)
class Trials:
    """The size of a search for a counterexample."""

    count: int
    ms: int


@dataclass(frozen=True)
class Explored:
    stop: Literal["solved", "exhausted", "outOfTime", "needsIndex", "wantsTest", "crashed"]
    proofs: tuple[FoundProof, ...] = ()
    """Versions of one proof, the tidiest first."""
    culprit: str = ""
    """After a crash, which loses the search: the tactic that was being tried, if any."""
    trace: tuple[Tried, ...] = ()
    goals: tuple[tuple[int, str], ...] = ()
    test: Trials | None = None
    """The one that it wants. The goal has looked false in it, or the back end has made none."""


@dataclass(frozen=True)
class Diagnosis:
    """What can be said of a goal that the search has left open."""

    is_tested: bool
    """It could be evaluated on values that meet its hypotheses."""
    needs_native: bool
    """A tactic that is refused without `allow_native` closes it."""


@dataclass(frozen=True)
class Suggestion:
    """A move that a rule of the search proposes."""

    tactic: str
    runs: bool
    """Lean accepts it on the goal, which it need not close."""


@dataclass(frozen=True)
class Fingerprints:
    """Equal for statements that differ only in the names or the order of their variables."""

    goal: str
    statement: str | None
    """Of the theorem around the goal."""
    named: Mapping[str, str]


Scope = Literal["statement", "step"]


@dataclass(frozen=True)
class Counterexample:
    """Values on which evaluation finds a claim false. Until it is certified, that is a guess."""

    scope: Scope
    """The claim is the theorem's whole statement, or only the goal of this hole."""
    values: tuple[tuple[str, str], ...]
    script: str | None
    """Tactics for the claim's negation, if any were found."""
    is_approximate: bool = False
    """A quantifier was tried on a few values only."""
    sides: tuple[str, ...] = ()
    """What the claim's left and right side come to, if it has sides."""

    def __str__(self) -> str:
        return falsity(self.scope, self.values)


def falsity(scope: Scope, values: Iterable[tuple[str, str]]) -> str:
    claim = "the statement" if scope == "statement" else "this step"
    given = ", ".join(f"{name} = {value}" for name, value in values)
    return f"{claim} is false" + (f" for {given}" if given else "")
