"""An error, and the text around it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from sidelemma_lean.assistance import Fault, Problem
from sidelemma_lean.backend import Backend
from sidelemma_lean.source.comments import outside_comments
from sidelemma_lean.source.text import Edit, Snapshot, Span

NAME = r"[^\W\d][\w'!?]*"


@dataclass(frozen=True)
class Guess:
    diagnosis: str
    """What was wrong if it works, as a clause."""
    edit: Edit
    is_translation: bool = False
    """It only puts into Lean 4 what the text says, so it is kept even where the step then fails."""


@dataclass(frozen=True)
class Site:
    backend: Backend
    fault: Fault
    problem: Problem

    @property
    def snapshot(self) -> Snapshot:
        return self.fault.snapshot

    @property
    def body(self) -> Span:
        """The proof or the value; or the whole declaration, if the error comes before that."""
        value = self.fault.value
        start = (
            value if value is not None and value <= self.problem.offset else self.fault.span.start
        )
        return Span(start, self.fault.stop)

    def line(self, shift: int = 0) -> Span:
        number = self.snapshot.position(self.problem.offset).line + shift
        last = self.snapshot.position(self.fault.stop).line
        return self.snapshot.line(max(1, min(number, last)))

    @property
    def newline(self) -> str:
        return self.snapshot.newline_at(self.problem.offset)

    def finding(self, pattern: str, within: Span) -> list[re.Match[str]]:
        """The matches, nearest to the error first."""
        found = re.compile(pattern).finditer(self.snapshot.text, within.start, within.stop)
        return sorted(found, key=lambda match: abs(match.start() - self.problem.offset))

    def rewritten(self, change: Callable[[str], str]) -> Edit:
        text = outside_comments(self.snapshot[self.body].replace("\r\n", "\n"), change)
        return Edit(self.body, text.replace("\n", self.newline))


def replacing(match: re.Match[str], text: str, group: int = 0) -> Edit:
    return Edit(Span(*match.span(group)), text)
