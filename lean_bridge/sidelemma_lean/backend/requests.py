"""What the rest of sidelemma asks of Lean, by subject. Any request may raise `SidelemmaError`.

Each carries the text that it is about, so a back end may restart between any two.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from sidelemma_lean.backend.anatomy import Anatomy, SyntaxNode, Tactic, Trial
from sidelemma_lean.backend.assistance import (
    Contents,
    Fault,
    LemmaUser,
    Original,
    Outlined,
    Problem,
    Setting,
)
from sidelemma_lean.backend.changes import CompiledCommand
from sidelemma_lean.backend.declarations import Declaration, Vertex
from sidelemma_lean.backend.evidence import (
    Evaluated,
    Evidence,
    Judgement,
    Mended,
    Negation,
    Rejection,
)
from sidelemma_lean.backend.goals import (
    Attempt,
    Description,
    Fill,
    Goal,
    Hole,
    Limits,
    Message,
    NameScope,
    Policy,
)
from sidelemma_lean.backend.searching import (
    Counterexample,
    Diagnosis,
    Exploration,
    Explored,
    Fingerprints,
    FoundProof,
    Partial,
    Scope,
    Suggestion,
)
from sidelemma_lean.source.text import Snapshot, Span


class Reading(Protocol):
    """What a file has."""

    async def holes(self, snapshot: Snapshot, within: Span | None = None) -> list[Hole]:
        """The holes that touch `within`, or all, in the order of the file."""

    async def finished_proofs(self, snapshot: Snapshot, keywords: Sequence[str]) -> list[Span]:
        """From the `:=` on, in each such command that is finished and declares nothing else."""

    async def inspect(self, snapshot: Snapshot, within: Span) -> list[Declaration]:
        """At least the declarations that touch `within`, each replayed through the kernel."""

    async def dependencies(
        self, snapshot: Snapshot, root: str | int, own: Sequence[str]
    ) -> list[Vertex]:
        """A declaration, by name or offset, then all beneath it in the file and these modules."""

    async def messages(self, snapshot: Snapshot, within: Span) -> list[Message]: ...

    async def goals_at(self, snapshot: Snapshot, offset: int) -> list[str]: ...

    async def contents(self, snapshot: Snapshot, other: Snapshot) -> Contents:
        """Of `other`, parsed with the syntax that `snapshot` imports. Nothing is run."""


class Searching(Protocol):
    """Looking for a proof of a goal, or for a counterexample. Nothing that it finds is trusted."""

    async def describe(self, goal: Goal, tactics: Sequence[str] = ()) -> Description: ...

    async def attempt(
        self, goal: Goal, tactic: str, policy: Policy, limits: Limits, explain: bool = False
    ) -> Attempt:
        """Try a tactic. A hang or crash is a failure. Goals and errors are blank unless asked."""

    async def search_library(self, goal: Goal, limits: Limits) -> list[str]:
        """Scripts that may close the goal with one known lemma."""

    async def load_premises(self, snapshot: Snapshot) -> None:
        """Index the theorems of the imports, for a search that stopped with `needsIndex`."""

    async def explore(
        self,
        goal: Goal,
        exploration: Exploration,
        seconds: float,
        at_most: float,
        leeway: float = math.inf,
    ) -> Explored:
        """Search for `seconds`. A tactic under way then may finish, within `at_most` in all.

        Tidying comes on top of that. Here and below, `leeway` is as in `Limits`.
        """

    async def furthest(
        self, goal: Goal, exploration: Exploration, leeway: float = math.inf
    ) -> Partial | None:
        """The most promising line of the search that was last run."""

    async def diagnose(
        self, goal: Goal, exploration: Exploration, leeway: float = math.inf
    ) -> Diagnosis | None: ...

    async def planned(
        self, goal: Goal, exploration: Exploration, seconds: float
    ) -> FoundProof | None:
        """The best line, after the search has gone on for so long with its conjectures assumed.

        Its script may have sorries, and its lemmas may have `sorry` as their script.
        """

    async def lifted(self, goal: Goal, exploration: Exploration, stem: str) -> FoundProof | None:
        """From the goal itself as a lemma, whose name begins with `stem`."""

    async def suggestions(
        self, goal: Goal, exploration: Exploration, rules: Sequence[str], count: int
    ) -> list[Suggestion]:
        """The first `count` moves that these rules would make on the goal."""

    async def fingerprints(self, goal: Goal, names: Sequence[str] = ()) -> Fingerprints: ...

    async def find_counterexample(
        self, goal: Goal, seconds: float, trials: int, leeway: float = math.inf
    ) -> Counterexample | None: ...

    async def rescue(self, goal: Goal, scope: Scope) -> str | None:
        """A simple hypothesis with which a false claim passes its tests."""

    async def is_vacuous(self, goal: Goal) -> bool:
        """Whether Lean proves that the hypotheses of the goal's theorem contradict each other."""


class Auditing(Protocol):
    """The evidence that `certify` and the guard judge."""

    async def audit(self, fill: Fill, policy: Policy) -> Evidence | Rejection: ...

    async def audit_repair(
        self, fault: Original, repaired: Snapshot, policy: Policy, successors: Sequence[str] = ()
    ) -> Mended | Rejection:
        """`repaired` differs from the fault's text only within its span."""

    async def audit_negation(
        self, goal: Goal, scope: Scope, script: str, policy: Policy
    ) -> Negation | Rejection: ...

    async def decide(
        self, goal: Goal, propositions: Sequence[str], policy: Policy
    ) -> list[Evaluated | Rejection]:
        """`decide +kernel` on each, or on its negation. They use the imports, and not the goal."""

    async def elaborate(self, snapshot: Snapshot, save_to: Path | None = None) -> list[Message]:
        """The errors of the whole file. Its constants can be saved for `judge`."""

    async def judge(self, original: Snapshot, candidate: Path) -> Judgement | Rejection: ...

    async def compile(self, snapshot: Snapshot, save_to: Path | None) -> list[CompiledCommand]:
        """The whole file. It can be saved as an `.olean` file, whatever errors it has."""


class Assisting(Protocol):
    """For a model, or anyone else who writes proofs as text."""

    async def outline(self, hole: Hole, text: str) -> list[Outlined]:
        """The declarations in `text`, parsed with the syntax in force at the hole. None is run."""

    async def examine(self, fill: Fill, policy: Policy, seconds: float) -> list[Problem]:
        """With no problem, the fill has passed the gate but for its holes, and elaborates."""

    async def setting(self, goal: Goal, tactics: Sequence[str] = ()) -> Setting: ...

    async def relevant(self, goal: Goal, count: int) -> list[str]:
        """The signatures of the theorems that its proof is likeliest to use, the best first."""

    async def lookup(self, scope: NameScope, query: str, by_type: bool, count: int) -> list[str]:
        """Signatures, by parts of their name or by a term. A sorry is noted after each."""

    async def show(self, scope: NameScope, name: str) -> list[str]:
        """Each declaration that the name can mean."""


class Mending(Protocol):
    """A file's errors, and what may repair one."""

    async def faults(
        self, snapshot: Snapshot, within: Span, policy: Policy, or_deprecations: bool = False
    ) -> list[Fault]:
        """The commands with errors that touch `within`, in the order of the file."""

    async def tree(self, snapshot: Snapshot, offset: int) -> list[SyntaxNode]:
        """The syntax of the command at that place, in preorder, as far as it parses."""

    async def parse(self, snapshot: Snapshot, offset: int, tactics: Snapshot) -> list[SyntaxNode]:
        """Other text, with the notation that holds at that place. None if it does not parse."""

    async def near_names(
        self, snapshot: Snapshot, offset: int, name: str, is_known: bool = False
    ) -> list[str]:
        """The declarations at that place whose names are most like this one, which may exist."""

    async def fitting(self, goal: Goal, user: LemmaUser) -> list[str]:
        """Theorems that a broken step on this goal may need. None that the tactic has built in."""

    async def backward_options(self, snapshot: Snapshot, offset: int) -> list[str]:
        """Each switch for an older behaviour with its other value, as `set_option` takes them."""

    async def unfolded(self, snapshot: Snapshot, offset: int) -> list[str]:
        """The definitions that Lean unfolds in the command there, but for reducible ones."""


class Dissecting(Protocol):
    """Finished proofs, step by step."""

    async def declaring(self, snapshot: Snapshot, name: str, policy: Policy) -> list[Original]:
        """The commands, finished or not, that declare a name with the same last part."""

    async def theorems(self, snapshot: Snapshot, within: Span, policy: Policy) -> list[Original]:
        """Those that touch `within`, have no hole, and declare nothing else."""

    async def anatomy(self, theorem: Original) -> Anatomy | None:
        """None if it has an error."""

    async def blocks(self, command: Original) -> list[list[Tactic]]:
        """As in an `Anatomy`, but the command may have errors."""

    async def instead(
        self, snapshot: Snapshot, step: Tactic, text: str, limits: Limits
    ) -> list[Trial]:
        """`text` on the goals of a step, for each time that the step runs. None if one fails."""


class Backend(Reading, Searching, Auditing, Assisting, Mending, Dissecting, Protocol):
    """Lean, with one set of imports loaded."""

    async def release(self) -> None:
        """Others may have the process until the next request. A paused search may be lost."""
