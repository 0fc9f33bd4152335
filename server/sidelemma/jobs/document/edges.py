"""Holding each `\\uses` against Lean, and the labels against each other.

A theorem that Lean cites has to be listed. For a definition it is enough that the listed statements
lead to it, since nearly every statement needs the basic ones.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sidelemma.jobs.document.facts import Facts, Use, namers
from sidelemma.jobs.document.findings import Cite, Finding, Mend, Rewrite, Uncite
from sidelemma.jobs.document.latex.document import Block, Document, Item, Statement
from sidelemma.jobs.document.names import guess_text
from sidelemma.jobs.document.order import Acyclic, Reach
from sidelemma.jobs.document.successors import LabelSuccessors

_LONGEST_CYCLE_SHOWN = 8


@dataclass(frozen=True)
class Edge:
    user: Statement
    block: Block
    used: Statement
    item: Item | None = None
    """Where the document has it."""
    use: Use | None = None
    """How Lean has it."""


def _cycle_text(cycle: Sequence[Statement]) -> str:
    titles = [f"`{statement.title}`" for statement in cycle]
    if len(titles) > _LONGEST_CYCLE_SHOWN:
        titles[_LONGEST_CYCLE_SHOWN - 2 : -2] = ["…"]
    return " → ".join(titles)


class Edges:
    def __init__(self, document: Document, facts: Mapping[Statement, Facts]) -> None:
        self._document, self._facts, self._namers = document, facts, namers(facts)
        self._successors = LabelSuccessors(document.labels)
        self._graph = Acyclic[Statement]()
        self.findings: list[Finding] = []
        self.kept: list[Edge] = []
        """Those of the document and of Lean, but for any that would close a cycle."""
        self._check_labels()
        every = [edge for statement in document.statements for edge in self._edges_of(statement)]
        self._admit(sorted(every, key=self._weakness))
        self.findings += self._missing()

    def _is_finished(self, statement: Statement) -> bool:
        """Then Lean has the last word on what it uses."""
        return statement in self._facts and self._facts[statement].is_finished

    def _label_meant(self, subject: str, item: Item, otherwise: Sequence[Mend] = ()) -> str | None:
        if item.text in self._document.labels:
            return item.text
        new, guesses = self._successors.of(item.text)
        reason = f"no label is `{item.text}`" + (
            f"; it is now `{new}`" if new else guess_text(guesses)
        )
        mends = (Rewrite(item, new),) if new else tuple(otherwise)
        self.findings.append(Finding("label", item.place, subject, reason, mends))
        return new

    def _check_labels(self) -> None:
        for proof in self._document.proofs:
            for item in (item for mark in proof.all("proves") for item in mark.items):
                self._label_meant("proof", item)
        for statement in self._document.statements:
            for item in statement.labels:
                if self._document.labels[item.text] is not statement:
                    reason = f"`{item.text}` is used again further on, and means that. Rename one"
                    self.findings.append(Finding("label", item.place, statement.title, reason))

    def _written(self, statement: Statement) -> Iterator[tuple[Block, Item, Statement]]:
        for block in statement.blocks:
            for item in block.uses:
                removal = [Uncite(block, item)] if self._is_finished(statement) else []
                label = self._label_meant(statement.title, item, removal)
                if used := self._document.labels.get(label or ""):
                    yield block, item, used

    def _overridden(self, statement: Statement) -> Iterator[tuple[Block, Statement]]:
        for block in statement.blocks:
            for item in (item for mark in block.all("uses")[:-1] for item in mark.items):
                if used := self._document.labels.get(item.text):
                    yield block, used

    def _can_be_cited(self, statement: Statement) -> bool:
        return statement.is_node and self._document.labels.get(statement.label or "") is statement

    def _true(
        self, statement: Statement, listed: set[Statement]
    ) -> Iterator[tuple[Block, Use, Statement]]:
        """Of several statements that name a declaration, one that is listed will do."""
        if not (statement.is_node and (facts := self._facts.get(statement))):
            return
        parts = (statement, facts.statement_uses), (statement.proof or statement, facts.proof_uses)
        for block, uses in parts:
            for use in uses:
                options = [*filter(self._can_be_cited, self._namers[use.used.id])]
                for used in sorted(options, key=lambda one: one not in listed)[:1]:
                    yield block, use, used

    def _edges_of(self, statement: Statement) -> Iterator[Edge]:
        written = [*self._written(statement)]
        listed = {used for _, _, used in written}
        true = {used: (block, use) for block, use, used in [*self._true(statement, listed)][::-1]}
        for block, item, used in written:
            yield Edge(statement, block, used, item, true[used][1] if used in true else None)
        for used, (block, use) in reversed(true.items()):
            if used not in listed:
                yield Edge(statement, block, used, use=use)
        for block, used in dict.fromkeys(self._overridden(statement)):
            if used not in listed and used not in true:
                yield Edge(statement, block, used)

    def _weakness(self, edge: Edge) -> int:
        """Of the edges of a cycle, the weakest is blamed. What people have planned is strong."""
        if edge.item and edge.use:
            return 0
        if edge.item and not self._is_finished(edge.user):
            return 1
        return 2 if edge.use else 3 if edge.item else 4

    def _admit(self, edges: Sequence[Edge]) -> None:
        true = {(edge.user, edge.used) for edge in edges if edge.use}
        for edge in edges:
            if not (cycle := self._graph.add(edge.user, edge.used)):
                self.kept.append(edge)
            elif edge.item:
                is_wrong = self._is_finished(edge.user) and not edge.use
                mends = (Uncite(edge.block, edge.item),) if is_wrong else ()
                reason = f"it rests on itself: {_cycle_text(cycle)}"
                reason += f"; in Lean it does not use `{edge.used.title}`" if is_wrong else ""
                self.findings.append(
                    Finding("cycle", edge.item.place, edge.user.title, reason, mends)
                )
            # Statements with several names can use each other, and no document could say that.
            elif edge.use and not true.issuperset(pairwise(cycle)):
                reason = (
                    f"in Lean it uses `{edge.used.title}`, which the document plans to rest on it: "
                    + _cycle_text(cycle)
                )
                self.findings.append(Finding("cycle", edge.block.place, edge.user.title, reason))

    def _missing(self) -> Iterator[Finding]:
        reach, stated = Reach(self._graph.uses), defaultdict[Statement, list[Statement]](list)
        for edge in self.kept:
            if edge.block is edge.user:
                stated[edge.user].append(edge.used)
        for edge in (edge for edge in self.kept if not edge.item):
            listed = (stated if edge.block is edge.user else self._graph.uses)[edge.user]
            is_basic = edge.use and (edge.used.is_definition or edge.use.used.kind == "definition")
            if not (is_basic and reach.beyond(listed) & reach.bits([edge.used])):
                yield _missing_use(edge)


def _missing_use(edge: Edge) -> Finding:
    label, marks = edge.used.title, edge.block.all("uses")
    part = "statement" if edge.block is edge.user else "proof"
    if not edge.use:
        why = "only the last `\\uses` of an environment counts"
    elif edge.use.through:
        why = f"in Lean it uses `{edge.use.used.name}`, through `{edge.use.through.name}`"
    else:
        why = f"in Lean it uses `{edge.use.used.name}`"
    place = marks[-1].place if marks else edge.block.place
    reason = f"the {part} lacks `\\uses{{{label}}}`: {why}"
    return Finding("missing_uses", place, edge.user.title, reason, (Cite(edge.block, label),))
