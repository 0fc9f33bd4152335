"""How far one call has got."""

from dataclasses import dataclass, field
from pathlib import Path

from sidelemma.api import events


@dataclass
class Progress:
    results: list[object] = field(default_factory=list)
    """The entries of the answer that are known already."""
    best: str = ""
    """A proof that Lean accepts but for its sorries."""
    activity: str = "starting"
    _place: str = ""

    def listen(self, event: events.Event) -> None:
        match event:
            case events.Loading():
                self.activity = "loading"
            case events.HoleStarted(_, declaration, line, number, total):
                self._place = f"sorry {number} of {total}, in {declaration} on line {line}: "
            case events.Trying(_, activity):
                self.activity = self._place + activity

    def notice(self, text: str) -> None:
        self.activity = text

    def finish(self, path: Path) -> None:
        self._place = ""

    def note_best(self, text: str) -> None:
        self.best = text
