"""Search longer: after a search that failed."""

from collections.abc import Iterator

from sidelemma.api import Span
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.filling import search_longer


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    attempt = document.attempt_near(selection)
    if attempt and attempt.was_asked_for and attempt.may_go_on and (hole := attempt.hole.now):
        yield Offer(hole)


ACTION = Action("sidelemma.searchLonger", "Search longer", _offers, search_longer)
