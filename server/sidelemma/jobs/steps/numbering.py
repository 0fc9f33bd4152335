"""The numbers that a solution's own text gives to its steps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sidelemma.jobs.steps.results import Step
from sidelemma.jobs.steps.split import without_marker
from sidelemma_lean.source.text import Span

_NAMED = re.compile(r"[>#*_\s]*(?:[-+][*_\s]+)?step\s*(\d{1,3})\b", re.IGNORECASE)
_LISTED = re.compile(r"[>#\s]*\(?(\d{1,3})[.)]\s")
_AFTER_LIST = re.compile(r"\n[ \t\r]*\n(?=[^\s$\\])")
"""A paragraph that is neither indented nor a formula."""


def _items(text: str) -> Iterator[tuple[Span, int]]:
    """Each runs to the end of the text, unless it is in a list that ends sooner."""
    lines = [*re.finditer(r"(?m)^[^\n]+", text)]
    if named := [(line, found) for line in lines if (found := _NAMED.match(line[0]))]:
        yield from ((Span(line.start(), len(text)), int(found[1])) for line, found in named)
        return
    written, number, indent = None, 0, len(text)
    for line in lines:
        found, words = _LISTED.match(line[0]), line[0].lstrip()
        depth = len(line[0]) - len(words)
        if not found or without_marker(words) == words or depth > indent + 1:
            continue
        # Markdown counts on where every item says `1.`
        number = number + 1 if int(found[1]) == written else int(found[1])
        written, indent = int(found[1]), depth
        end = None if "#" in found[0] else _AFTER_LIST.search(text, line.start())
        yield Span(line.start(), end.start() if end else len(text)), number


def numbered(steps: Sequence[Step], text: str) -> Iterator[Step]:
    items, passed = [*_items(text)], 0
    for step in steps:
        start = step.span.start if step.span else -1
        while passed < len(items) and items[passed][0].start <= start:
            passed += 1
        is_inside = passed and start < items[passed - 1][0].stop
        yield replace(step, number=items[passed - 1][1]) if is_inside else step
