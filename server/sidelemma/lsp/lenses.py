"""A code lens on each declaration that has a sorry."""

from collections.abc import Iterator

from lsprotocol import types

from sidelemma.api import Refuted, Span
from sidelemma.lsp import wording
from sidelemma.lsp.actions import insert, prove, refute
from sidelemma.lsp.commands import command
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor


def _open_declarations(document: Document) -> dict[Span, list[Span]]:
    """Holes, by the place of their lens. One that no check has placed yet has its own."""
    places = {hole: hole for hole in document.goals_among(document.current.holes)}
    known = [(c.extent.now, c.name.now) for c in document.findings.checked]
    # The outermost comes last and wins, so a helper under `where` counts for its parent.
    for extent, name in sorted(((e, n) for e, n in known if e and n), reverse=True):
        places |= {hole: name for hole in document.current.holes_touching(extent) if hole in places}
    groups: dict[Span, list[Span]] = {}
    for hole, place in places.items():
        groups.setdefault(place, []).append(hole)
    return groups


def lenses(editor: Editor, document: Document) -> Iterator[types.CodeLens]:
    attempts = {attempt.hole.now: attempt for attempt in document.findings.attempts}
    for place, holes in _open_declarations(document).items():
        name, title = prove.ACTION.command, prove.title_for(holes)
        if len(holes) == 1 and (attempt := attempts.get(holes[0])):
            if isinstance(outcome := attempt.result.outcome, Refuted) and attempt.holds_for(
                document.current
            ):
                name, title = refute.ACTION.command, wording.of_counterexample(outcome)
            if attempt.proof and attempt.result.status == "proved":
                name = insert.ACTION.command
                title = f"Insert proof: {wording.short_proof(attempt.proof)}"
        run = command(editor, name, title, document, Span(holes[0].start, holes[-1].stop))
        yield types.CodeLens(range=editor.range(document.current.snapshot, place), command=run)
