"""What the search tried, line by line and summed for each rule."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sidelemma.core import events
from sidelemma_lean.backend import Tried

_OUTCOMES = {
    "outOfEffort": "out of effort",
    "leftFalseGoal": "left a false goal",
    "nothingNew": "nothing new",
}


@dataclass
class RuleFigures:
    proofs: int = 0
    tries: int = 0
    seconds: float = 0
    """For listing its moves and for making them."""


@dataclass
class RuleTally:
    """A proof counts for its rules once the caller has seen it certified."""

    rules: defaultdict[str, RuleFigures] = field(default_factory=lambda: defaultdict(RuleFigures))
    _found: dict[Path, list[str]] = field(default_factory=dict)

    def listen(self, event: events.Event) -> None:
        if isinstance(event, events.HoleStarted):
            self._found.pop(event.path, None)
        elif isinstance(event, events.Searched):
            for tried in event.trace:
                self.rules[tried.rule].tries += bool(tried.tactic)
                self.rules[tried.rule].seconds += tried.seconds
            if event.rules:
                self._found[event.path] = list(event.rules)

    def count_proof(self, path: Path) -> list[str]:
        """Gives the rules that found it."""
        found = self._found.pop(path, [])
        for rule in found:
            self.rules[rule].proofs += 1
        return found

    def _dearest_first(self) -> list[tuple[str, RuleFigures]]:
        return sorted(self.rules.items(), key=lambda item: -item[1].seconds)

    def as_json(self) -> list[dict[str, object]]:
        return [
            {
                "rule": rule,
                "proofs": one.proofs,
                "tries": one.tries,
                "seconds": round(one.seconds, 3),
            }
            for rule, one in self._dearest_first()
        ]

    def table(self) -> Iterator[str]:
        used = [(rule, one) for rule, one in self._dearest_first() if one.tries]
        width = max((len(rule) for rule, _ in used), default=0)
        if used:
            yield f"{'rule':{width}}  proofs   tries  seconds"
        for rule, one in used:
            yield f"{rule:{width}}  {one.proofs:6}  {one.tries:6}  {one.seconds:7.2f}"


def _line(tried: Tried) -> str:
    outcome = _OUTCOMES.get(tried.outcome, tried.outcome)
    if tried.outcome == "progress":
        outcome = "→ " + " ".join(f"#{goal}" for goal in tried.subgoals)
    tactic = (
        re.sub(r"\n *", "; ", re.sub(r"<;>\n *", "<;> ", tried.tactic)) or "(listing its moves)"
    )
    return f"  {tried.seconds * 1000:7.1f} ms  {tried.rule:18} {outcome:17} {tactic}"


def trace_lines(event: events.Event) -> Iterator[str]:
    """Listing a rule's moves gets a line only if it took a noticeable time."""
    if isinstance(event, events.HoleStarted):
        yield f"{event.path}:{event.line}: {event.declaration}"
    elif isinstance(event, events.Searched):
        goal = None
        for tried in (one for one in event.trace if one.tactic or one.seconds >= 0.01):
            if goal != (goal := tried.goal):
                yield f"#{goal} ⊢ {event.goals.get(goal, '')}"
            yield _line(tried)
