"""Which declarations each `\\lean` means."""

from collections.abc import Sequence

from sidelemma.jobs.document.findings import Finding, Rewrite
from sidelemma.jobs.document.latex.document import Document, Item, Statement
from sidelemma.jobs.document.project import Declarations
from sidelemma.jobs.document.successors import NameSuccessors
from sidelemma_lean.backend.declarations import Vertex
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.words import quoted


def guess_text(guesses: Sequence[str]) -> str:
    return f"; did you mean {quoted(guesses).replace(', ', ' or ')}?" if guesses else ""


class Names:
    def __init__(self, document: Document, declarations: Declarations) -> None:
        self._declarations, self._successors = declarations, NameSuccessors(declarations)
        self.findings: list[Finding] = []
        self.meant: dict[Statement, list[Vertex]] = {}
        """Of the statements that have a `\\lean`. A successor stands for a name that is gone."""
        self.lost: dict[Statement, Item] = {}
        """Those with a name that has no successor."""
        for statement in document.statements:
            if found := [*filter(None, (self._resolved(statement, n) for n in statement.names))]:
                self.meant[statement] = found

    def _report(self, statement: Statement, name: Item, reason: str, new: Vertex | None) -> None:
        mends = (Rewrite(name, new.name),) if new else ()
        self.findings.append(Finding("name", name.place, statement.title, reason, mends))

    def _resolved(self, statement: Statement, name: Item) -> Vertex | None:
        by_name = self._declarations.by_name
        if vertex := by_name.get(name.text) or self._declarations.by_id.get(name.text):
            if not (new := by_name.get(vertex.successor or "")):
                return vertex
            self._report(statement, name, f"`{name.text}` is deprecated for `{new.name}`", new)
            return new
        if unbuilt := self._declarations.unbuilt:
            raise SidelemmaError(
                f"`{name.text}` cannot be looked up, since {unbuilt[0]} has errors. "
                "Fix those, so that `lake build` succeeds."
            )
        new, guesses = self._successors.of(name.text)
        if new:
            self._report(statement, name, f"`{name.text}` is now `{new.name}`", new)
        else:
            self._report(statement, name, f"Lean has no `{name.text}`{guess_text(guesses)}", None)
            self.lost[statement] = name
        return new
