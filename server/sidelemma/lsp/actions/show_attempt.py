"""See how far it got: after a search that failed."""

from collections.abc import Iterator

from sidelemma.api import Span
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.furthest import partial_near, show_attempt


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if found := partial_near(document, selection):
        yield Offer(found[0])


ACTION = Action("sidelemma.showAttempt", "See how far it got", _offers, show_attempt)
