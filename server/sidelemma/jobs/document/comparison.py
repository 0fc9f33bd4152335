"""A document beside its project: where they differ, and how far each statement has come."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sidelemma.jobs.document.claims import claim_findings, is_stated
from sidelemma.jobs.document.edges import Edges
from sidelemma.jobs.document.facts import facts_of
from sidelemma.jobs.document.findings import Finding
from sidelemma.jobs.document.latex.document import Document, Place, Statement
from sidelemma.jobs.document.mending import mended
from sidelemma.jobs.document.names import Names
from sidelemma.jobs.document.order import Reach
from sidelemma.jobs.document.project import Declarations
from sidelemma_lean.source.text import Snapshot


@dataclass(frozen=True)
class Ready:
    statement: Statement
    work: Literal["state", "prove"]
    unblocks: int
    """How many unfinished statements rest on it, directly or not."""


class Comparison:
    """Progress is as Lean has it. Only a statement with no `\\lean` is taken at its word."""

    def __init__(self, document: Document, declarations: Declarations) -> None:
        self.document, self.declarations = document, declarations
        self._files = {source.path: number for number, source in enumerate(document.sources)}
        names = Names(document, declarations)
        self._lost = names.lost
        self.facts = facts_of(names.meant, declarations)
        edges = Edges(document, self.facts)
        self.statement_uses: defaultdict[Statement, list[Statement]] = defaultdict(list)
        self.uses: dict[Statement, list[Statement]] = {one: [] for one in document.statements}
        """Of the statement and of its proof. There is no cycle."""
        for edge in edges.kept:
            self.uses[edge.user].append(edge.used)
            if edge.block is edge.user:
                self.statement_uses[edge.user].append(edge.used)
        found = names.findings + edges.findings
        for statement in document.statements:
            found += claim_findings(statement, self.facts.get(statement), names.lost.get(statement))
        self.findings: Sequence[Finding] = sorted(
            (finding for finding in found if self._covers(finding.place)),
            key=lambda one: (self._files[one.place.source.path], one.place.span.start),
        )
        self.nodes = [s for s in document.statements if s.is_node and self._covers(s.place)]

    def _covers(self, place: Place) -> bool:
        return place.source.path in self._files

    def mended(self) -> list[tuple[Snapshot, Snapshot]]:
        return mended(mend for one in self.findings if one.can_be_mended for mend in one.mends)

    @property
    def unchecked(self) -> list[Statement]:
        """They claim to be formalised, and do not say where."""
        return [one for one in self.nodes if one.claims and not one.names]

    def is_stated(self, statement: Statement) -> bool:
        if not statement.names or statement in self._lost:
            return not statement.names and bool(statement.claims)
        facts = self.facts[statement]
        is_placeholder = statement.all("notready") and not (statement.claims or facts.is_finished)
        return is_stated(statement, facts) and not is_placeholder

    def is_done(self, statement: Statement) -> bool:
        """Nothing is left to do in it, though there may be in what it uses."""
        if not self.is_stated(statement):
            return False
        if facts := self.facts.get(statement):
            return not facts.gaps
        if statement.proof:
            return bool(statement.proof.claims)
        return statement.is_definition or bool(statement.all("mathlibok"))

    def _work_on(self, statement: Statement) -> Literal["state", "prove"] | None:
        """As leanblueprint has it, a proof can be begun once all that it uses is stated."""
        if self.is_done(statement) or statement.all("notready"):
            return None
        if self.is_stated(statement):
            return "prove" if all(map(self.is_stated, self.uses[statement])) else None
        return "state" if all(map(self.is_stated, self.statement_uses[statement])) else None

    def ready(self) -> list[Ready]:
        """Those that unblock the most come first."""
        users: defaultdict[Statement, list[Statement]] = defaultdict(list)
        for user, used in self.uses.items():
            for one in used:
                users[one].append(user)
        reach = Reach(users)
        waiting = reach.bits(one for one in self.uses if one.is_node and not self.is_done(one))
        found = [
            Ready(statement, work, (reach.beyond([statement]) & waiting).bit_count())
            for statement in self.nodes
            if (work := self._work_on(statement))
        ]
        return sorted(found, key=lambda one: -one.unblocks)
