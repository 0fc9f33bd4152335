"""Finding a pattern near an error, and rewriting the text around it."""

import re
from collections.abc import Callable

from sidelemma.edits.repairs.site import Site
from sidelemma_lean.source.comments import outside_comments
from sidelemma_lean.source.text import Edit, Span

NAME = r"[^\W\d][\w'!?]*"


def finding(site: Site, pattern: str, within: Span) -> list[re.Match[str]]:
    """The matches, nearest to the error first."""
    found = re.compile(pattern).finditer(site.snapshot.text, within.start, within.stop)
    return sorted(found, key=lambda match: abs(match.start() - site.problem.offset))


def replacing(match: re.Match[str], text: str, group: int = 0) -> Edit:
    return Edit(Span(*match.span(group)), text)


def rewritten(site: Site, change: Callable[[str], str]) -> Edit:
    """The whole body, but for its comments."""
    text = outside_comments(site.snapshot[site.body].replace("\r\n", "\n"), change)
    return Edit(site.body, text.replace("\n", site.newline))
