"""Prove this sorry."""

from collections.abc import Iterator, Sequence

from sidelemma.api import Span
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.filling import fill_near


def title_for(holes: Sequence[Span]) -> str:
    return f"Prove these {len(holes)} sorries" if len(holes) > 1 else ACTION.title


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if holes := document.goals_near(selection):
        yield Offer(Span(holes[0].start, holes[-1].stop), title_for(holes))


ACTION = Action("sidelemma.prove", "Prove this sorry", _offers, fill_near)
