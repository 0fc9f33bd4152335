"""What every action is made of."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass

from sidelemma.api import Span
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob
from sidelemma.lsp.scan import declaration_from, theorem_keyword


@dataclass(frozen=True)
class Offer:
    """An entry in the list of code actions."""

    span: Span
    title: str | None = None
    """If it differs from the action's."""
    is_preferred: bool = False


@dataclass(frozen=True)
class Action:
    command: str
    title: str
    offers: Callable[[Document, Span], Iterable[Offer]]
    """Runs at every move of the cursor, so it asks neither Lean nor the disk."""
    run: Callable[[EditorJob, Span], Awaitable[None]]
    """The span is a selection in the text as it is when the call starts."""
    is_for_errors: bool = False
    """It is also offered wherever the editor shows an error of another server's."""
    is_for_prose: bool = False
    """It also works in a document that is not Lean."""
    is_for_declaration: bool = True
    """Its messages are about the declaration at the cursor."""
    is_for_latex: bool = False

    def suits(self, document: Document) -> bool:
        return (
            not document.is_prose or self.is_for_prose or (self.is_for_latex and document.is_latex)
        )


@dataclass(frozen=True)
class Theorem:
    """One that begins on the cursor's line, as far as the text tells."""

    offer: Offer
    is_named: bool
    holes: list[Span]


def theorem_at(document: Document, selection: Span) -> Theorem | None:
    snapshot = document.current.snapshot
    line = snapshot.line(snapshot.position(selection.start).line)
    if not (keyword := theorem_keyword(snapshot[line])):
        return None
    holes = document.current.holes_touching(declaration_from(snapshot.text, line))
    return Theorem(Offer(Span(line.stop, line.stop)), keyword != "example", holes)


def on_named_theorem(document: Document, selection: Span) -> Iterator[Offer]:
    if (theorem := theorem_at(document, selection)) and theorem.is_named:
        yield theorem.offer
