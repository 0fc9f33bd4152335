"""An error, and the syntax around it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sidelemma.edits.listings import listings
from sidelemma.edits.syntax import Node, command_tree
from sidelemma_lean.backend import Backend, Goal, Policy
from sidelemma_lean.backend.assistance import Fault, LemmaUser, Problem
from sidelemma_lean.source.text import Edit, Snapshot, Span


@dataclass(frozen=True)
class Guess:
    diagnosis: str
    """What was wrong if it works, as a clause."""
    edit: Edit
    is_translation: bool = False
    """It only puts into Lean 4 what the text says, so it is kept even where the step then fails."""
    again: "Kind | None" = None
    """Makes the same change at another place."""
    is_known: bool = False
    """It has worked before, or other evidence speaks for it. If it helps, no other is tried."""
    successor: str | None = None
    """The name that it puts in, if that is known to have the statement of the one that is gone."""


Kind = Callable[["Site"], Iterable[Guess]]


@dataclass
class Precedents:
    """What is known of a project's errors. The files of one run share it."""

    successors: Callable[[str], Sequence[str]] = lambda _: ()
    """What the declaration with this last part of its name is called now."""
    fixes: dict[str, Kind] = field(default_factory=dict)
    """Those that have worked, by diagnosis."""
    options: list[str] = field(default_factory=list)


def reach(problem: Problem) -> int:
    """How far Lean got. It reports unsolved goals at the start of their block."""
    is_at_end = problem.kind == "unsolved goals"
    return problem.mend.span.start if is_at_end and problem.mend else problem.offset


@dataclass(frozen=True)
class Site:
    backend: Backend
    fault: Fault
    problem: Problem
    tree: Node
    """Of the command. It ends where the text stops parsing, and the stand-in gives none."""
    precedents: Precedents

    @classmethod
    async def of(
        cls, backend: Backend, fault: Fault, problem: Problem, precedents: Precedents
    ) -> "Site":
        tree = await command_tree(backend, fault.snapshot, fault.span.start)
        return cls(backend, fault, problem, tree, precedents)

    @property
    def snapshot(self) -> Snapshot:
        return self.fault.snapshot

    @cached_property
    def body(self) -> Span:
        """The proof or the value; or the whole declaration, if the error comes before that."""
        value = self.fault.value
        start = (
            value if value is not None and value <= self.problem.offset else self.fault.span.start
        )
        return Span(start, self.fault.stop)

    def line(self, shift: int = 0) -> Span:
        number = self.snapshot.position(self.problem.offset).line + shift
        last = self.snapshot.position(self.fault.stop).line
        return self.snapshot.line(max(1, min(number, last)))

    @property
    def newline(self) -> str:
        return self.snapshot.newline_at(self.problem.offset)

    def new_line_at(self, offset: int) -> str:
        """Ends a line, and indents the next one as far as that place."""
        return self.newline + " " * (self.snapshot.position(offset).column - 1)

    def steps_after(self, step: Node, *tactics: str) -> Edit:
        """Each on a line of its own, unless the block is part of a line."""
        block = next(one for one in step.ancestors() if one.kind != "null")
        lead = self.snapshot.text[: block.span.start].rpartition("\n")[2]
        is_inline = lead.strip(" ·.") and "\n" not in block.text
        gap = "; " if is_inline else self.new_line_at(block.span.start)
        return inserting(step.span.stop, "".join(gap + tactic for tactic in tactics))

    def nearest(self, *kinds: str, before: int | None = None) -> list[Node]:
        """Those of the body, and perhaps only those that start before a place."""
        found = [node for node in self.tree.find(*kinds) if self.body.covers(node.span)]
        found = [node for node in found if before is None or node.span.start < before]
        return sorted(found, key=lambda node: abs(node.span.start - self.problem.offset))

    def around(self, *kinds: str) -> list[Node]:
        """Those that hold the start of the error, the innermost first."""
        at = self.problem.offset
        found = reversed(self.tree.find(*kinds))
        return [node for node in found if node.span.start <= at < node.span.stop]

    async def errors_after(self, *edits: Edit) -> list[int]:
        """How far Lean gets at each error of the command, in the text that these edits give."""
        text = self.snapshot.apply(edits)
        faults = await self.backend.faults(text, self.fault.span_in(text), Policy())
        return [reach(problem) for fault in faults for problem in fault.problems]

    def _hole(self) -> Edit | None:
        """In a rewrite, the rules before the one that fails have held."""
        if not (mend := self.problem.mend) or "sorry" not in mend.text:
            return None
        for call in listings(self.tree):
            done = [item.text for item in call.items if item.span.stop < self.problem.offset]
            is_at_error = (
                call.name.start == mend.span.start and self.problem.offset < call.place.stop
            )
            if call.tactic == "rw" and done and is_at_error and mend.text == "sorry":
                return Edit(mend.span, f"{call.head} [{', '.join(done)}]; sorry")
        return mend

    async def fitting(self, user: LemmaUser) -> list[str]:
        """The theorems that suit the goal of the failing step."""
        if not (mend := self._hole()):
            return []
        written = Span(mend.span.start, mend.span.start + len(mend.text))
        holes = await self.backend.holes(self.snapshot.apply([mend]), written)
        hole = next((hole for hole in holes if hole.role == "proof"), None)
        return await self.backend.fitting(Goal(hole), user) if hole else []


def inserting(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def as_one(snapshot: Snapshot, edits: Sequence[Edit]) -> Edit:
    """From the first of them to the last."""
    span = Span(min(e.span.start for e in edits), max(e.span.stop for e in edits))
    return Edit(span, snapshot.until(span.stop).apply(edits).text[span.start :])


def placing(nodes: Sequence[Node], order: Iterable[int]) -> Edit:
    """The nodes change places, and what stands between them stays."""
    moved = [Edit(node.span, nodes[at].text) for node, at in zip(nodes, order, strict=True)]
    return as_one(nodes[0].source, moved)
