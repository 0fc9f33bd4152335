"""What the rest of sidelemma asks of Lean. A back end reports; only `certify` gives verdicts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

from sidelemma_lean.assistance import Contents, Fault, Original, Outlined, Problem, Setting
from sidelemma_lean.changes import CompiledCommand, Reach
from sidelemma_lean.declarations import Declaration, Vertex
from sidelemma_lean.source.text import Edit, Position, Snapshot, Span

Role = Literal["proof", "data", "statement", "unreached", "broken", "admitted"]


@dataclass(frozen=True)
class Message:
    position: Position
    text: str
    severity: Literal["error", "warning", "information"] = "error"

    @property
    def headline(self) -> str:
        return self.text.partition("\n")[0]


@dataclass(frozen=True)
class Hole:
    """A `sorry` or `admit`, as Lean's parser and elaborator see it."""

    snapshot: Snapshot
    span: Span
    command: Span
    """The whole declaration, with its docstring, attributes and `... in` prefixes."""
    declaration: str
    parent: str
    """The declaration itself, or the one whose `where` or `let rec` declares it."""
    is_tactic: bool
    role: Role
    goals: int
    """One hole can stand for several goals, as in `constructor <;> sorry`."""
    cause: Message | None
    """The error that makes a hole `broken`."""
    is_in_grind: bool = False
    """It stands among the steps of `grind =>`, which has tactics of its own."""


@dataclass(frozen=True)
class Goal:
    hole: Hole
    index: int = 0


@dataclass(frozen=True)
class Policy:
    """What a proof may use."""

    allow_native: bool = False
    avoid_tactics: tuple[str, ...] = ()
    avoid_rules: tuple[str, ...] = ()
    """Rules of the search."""
    is_blueprint: bool = False
    """New declarations may be definitions, and theorems whose proofs have holes."""


@dataclass(frozen=True)
class Limits:
    seconds: float
    heartbeats: int = 100_000
    """In thousands, like `maxHeartbeats`: half of Lean's default, so proofs keep some slack."""
    leeway: float = math.inf
    """Seconds after which the request is over, even if Lean's process has to be ended for that."""


@dataclass(frozen=True)
class Closed:
    pass


@dataclass(frozen=True)
class GoalsLeft:
    goals: tuple[str, ...]


@dataclass(frozen=True)
class Failed:
    reason: str


Attempt = Closed | GoalsLeft | Failed


@dataclass(frozen=True)
class Description:
    text: str
    pinned: str | None
    """The goal's statement, if in place it has unknowns that only later text determines."""
    tactics: tuple[str, ...]
    """Those of the tactics asked about that exist here."""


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
    is_ladder: bool = False
    """Only single tactics, and only on the goal itself."""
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
class Explored:
    stop: Literal["solved", "exhausted", "outOfTime", "needsIndex", "crashed"]
    proofs: tuple[FoundProof, ...] = ()
    """Versions of one proof, the tidiest first."""
    culprit: str = ""
    """After a crash, which loses the search: the tactic that was being tried, if any."""
    trace: tuple[Tried, ...] = ()
    goals: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class Case:
    """Where a stuck goal came from."""

    tags: tuple[str, ...]
    owner: str | None
    """The lemma of which it is a case, if not of the hole's goal."""


@dataclass(frozen=True)
class Lifted:
    """A proof whose lemmas may have `sorry` as their script: stuck cases, and conjectures."""

    proof: FoundProof
    cases: Mapping[str, Case]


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


@dataclass(frozen=True)
class Fill:
    """Text for a hole, and whole new theorems to stand before its declaration."""

    hole: Hole
    edit: Edit
    lemmas: str = ""

    @property
    def edits(self) -> tuple[Edit, ...]:
        before = Span(self.hole.command.start, self.hole.command.start)
        return (Edit(before, self.lemmas), self.edit) if self.lemmas else (self.edit,)

    @cached_property
    def result(self) -> Snapshot:
        return self.hole.snapshot.apply(self.edits)


@dataclass(frozen=True)
class Assumptions:
    """What a term rests on."""

    axioms: frozenset[str]
    native: frozenset[str]
    """Axioms that record the result of running compiled code."""
    sorries: frozenset[str]
    """Declarations that still hold a `sorry`, or whose proof failed."""


@dataclass(frozen=True)
class Evidence:
    """A fill passed the gate, elaborated, was replayed by the kernel and changed no constant."""

    assumptions: Assumptions
    gained: Assumptions
    """What the surrounding declaration now rests on, and did not before."""
    warnings: tuple[str, ...]
    reach: Reach
    refuted: frozenset[str] = frozenset()
    """Those of the sorried declarations beneath the fill that fail a test."""
    is_replayed: bool = True
    """The stand-in cannot replay, and counts on the check that Lean made as it elaborated."""


@dataclass(frozen=True)
class Mended:
    """A rewritten declaration has no error, and was replayed by the kernel."""

    assumptions: Assumptions
    is_same: bool
    """It means what the original did. Otherwise there was nothing to compare it with."""
    reach: Reach
    has_hole: bool = False
    gained_sorries: tuple[str, ...] = ()
    """Other unfinished declarations that it rests on. The original did not, nor, if it was
    broken, did any declaration that it named or that has replaced one of those."""


@dataclass(frozen=True)
class Negation:
    """The kernel accepted a proof of this negated claim."""

    text: str
    assumptions: Assumptions
    is_classical: bool = False
    """The text needs the namespace `Classical` open."""


@dataclass(frozen=True)
class Evaluated:
    """The kernel accepted a proof, by evaluation, of a closed proposition or of its negation."""

    holds: bool
    assumptions: Assumptions


@dataclass(frozen=True)
class Rejection:
    reason: str
    misfit: bool = False
    """The text did not parse as one proof in its place; another layout of it may."""


@dataclass(frozen=True)
class Comparison:
    """One declaration of a candidate file, beside the original's."""

    name: str
    line: int | None
    """In the original; None for a declaration that the candidate added."""
    was_open: bool
    is_unsafe: bool
    change: str | None
    before: Assumptions
    after: Assumptions


@dataclass(frozen=True)
class Tactic:
    span: Span
    goals: int
    """How many it meets; 0 if it never runs."""
    is_term: bool = False
    """It is no tactic, but a whole proof, or one alternative of it."""


@dataclass(frozen=True)
class SyntaxNode:
    span: Span
    kind: str
    """The last part of its name; or `null`, `ident` or `atom`."""
    depth: int
    is_proof: bool


@dataclass(frozen=True)
class Citation:
    span: Span
    name: str
    is_theorem: bool
    """Otherwise it is a definition."""


@dataclass(frozen=True)
class Anatomy:
    """Of a finished proof."""

    blocks: tuple[tuple[Tactic, ...], ...]
    """The outer ones first."""
    citations: tuple[Citation, ...]
    nodes: tuple[SyntaxNode, ...]
    """In preorder."""
    heartbeats: int
    """In thousands, like `maxHeartbeats`."""
    warnings: tuple[Problem, ...]
    assumptions: Assumptions
    unused: tuple[str, ...]
    """Hypotheses."""


@dataclass(frozen=True)
class Trial:
    """Of tactics that ran with no error."""

    goals: int
    """How many remain."""
    state: str
    """A hash of those."""
    is_warned: bool
    heartbeats: int
    assumptions: Assumptions
    said: tuple[str, ...]


@dataclass(frozen=True)
class Judgement:
    """The kernel accepted all of a candidate file's constants; this is how they compare."""

    declarations: tuple[Comparison, ...]
    new_axioms: frozenset[str]
    is_replayed: bool = True


class Backend(Protocol):
    """Lean, with one set of imports loaded. Any call may raise `SidelemmaError`.

    Calls carry the text that they are about, so a back end may restart between any two.
    """

    async def release(self) -> None:
        """Others may have the process until the next request. A paused search may be lost."""

    async def holes(self, snapshot: Snapshot, within: Span | None = None) -> list[Hole]:
        """The holes that touch `within`, or all, in the order of the file."""

    async def inspect(self, snapshot: Snapshot, within: Span) -> list[Declaration]:
        """At least the declarations that touch `within`, each replayed through the kernel."""

    async def dependencies(
        self, snapshot: Snapshot, root: str | int, own: Sequence[str]
    ) -> list[Vertex]:
        """A declaration, by name or offset, then all beneath it in the file and these modules."""

    async def finished_proofs(self, snapshot: Snapshot) -> list[Span]:
        """The proof of each finished theorem that declares nothing else, from its `:=` on."""

    async def describe(self, goal: Goal, tactics: Sequence[str] = ()) -> Description: ...

    async def attempt(
        self, goal: Goal, tactic: str, policy: Policy, limits: Limits, explain: bool = False
    ) -> Attempt:
        """Try a tactic. A hang or crash is a failure. Goals and errors are blank unless asked."""

    async def search_library(self, goal: Goal, limits: Limits) -> list[str]:
        """Scripts that may close the goal with one known lemma."""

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

    async def lifted(
        self, goal: Goal, exploration: Exploration, stem: str, is_whole: bool
    ) -> Lifted | None:
        """That line with its ends as lemmas; or the whole goal as one. `stem` begins each name."""

    async def fingerprints(self, goal: Goal, names: Sequence[str] = ()) -> Fingerprints: ...

    async def load_premises(self, snapshot: Snapshot) -> None:
        """Index the theorems of the imports, for a search that stopped with `needsIndex`."""

    async def find_counterexample(
        self, goal: Goal, seconds: float, trials: int, leeway: float = math.inf
    ) -> Counterexample | None: ...

    async def audit_negation(
        self, goal: Goal, scope: Scope, script: str, policy: Policy
    ) -> Negation | Rejection: ...

    async def decide(
        self, goal: Goal, propositions: Sequence[str], policy: Policy
    ) -> list[Evaluated | Rejection]:
        """`decide +kernel` on each, or on its negation. They use the imports, and not the goal."""

    async def is_vacuous(self, goal: Goal) -> bool:
        """Whether Lean proves that the hypotheses of the goal's theorem contradict each other."""

    async def audit(self, fill: Fill, policy: Policy) -> Evidence | Rejection: ...

    async def elaborate(self, snapshot: Snapshot, save_to: Path | None = None) -> list[Message]:
        """The errors of the whole file. Its constants can be saved for `judge`."""

    async def compile(self, snapshot: Snapshot, save_to: Path | None) -> list[CompiledCommand]:
        """The whole file. It can be saved as an `.olean` file, whatever errors it has."""

    async def contents(self, snapshot: Snapshot, other: Snapshot) -> Contents:
        """Of `other`, parsed with the syntax that `snapshot` imports. Nothing is run."""

    async def judge(self, original: Snapshot, candidate: Path) -> Judgement | Rejection: ...

    async def outline(self, hole: Hole, text: str) -> list[Outlined]:
        """The declarations in `text`, parsed with the syntax in force at the hole. None is run."""

    async def examine(self, fill: Fill, policy: Policy, seconds: float) -> list[Problem]:
        """With no problem, the fill has passed the gate but for its holes, and elaborates."""

    async def setting(self, goal: Goal, tactics: Sequence[str] = ()) -> Setting: ...

    async def lookup(
        self, scope: Goal | Snapshot, query: str, by_type: bool, count: int
    ) -> list[str]:
        """Signatures, by parts of their name or by a term. A file's scope is that at its end."""

    async def show(self, scope: Goal | Snapshot, name: str) -> list[str]:
        """Each declaration that the name can mean."""

    async def goals_at(self, snapshot: Snapshot, offset: int) -> list[str]: ...

    async def messages(self, snapshot: Snapshot, within: Span) -> list[Message]: ...

    async def faults(
        self, snapshot: Snapshot, within: Span, policy: Policy, or_deprecations: bool = False
    ) -> list[Fault]:
        """The commands with errors that touch `within`, in the order of the file."""

    async def audit_repair(
        self, fault: Original, repaired: Snapshot, policy: Policy, successors: Sequence[str] = ()
    ) -> Mended | Rejection:
        """`repaired` differs from the fault's text only within its span."""

    async def rescue(self, goal: Goal, scope: Scope) -> str | None:
        """A simple hypothesis with which a false claim passes its tests."""

    async def near_names(
        self, snapshot: Snapshot, offset: int, name: str, is_known: bool = False
    ) -> list[str]:
        """The declarations at that place whose names are most like this one, which may exist."""

    async def fitting(self, goal: Goal, is_for_simp: bool) -> list[str]:
        """Theorems that a broken step on this goal may need. For `simp`, none that it has."""

    async def backward_options(self, snapshot: Snapshot, offset: int) -> list[str]:
        """Each switch for an older behaviour with its other value, as `set_option` takes them."""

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
