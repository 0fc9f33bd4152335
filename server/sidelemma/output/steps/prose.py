"""Problems and solutions in text or Markdown, told apart by labels such as `Solution 2:`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sidelemma.api import Exercise, Span
from sidelemma.jobs.steps.split import split
from sidelemma.output.steps import working

_LABEL = re.compile(
    r"(?im)^[ \t\u00a0]*(?P<heading>#{1,6}[ \t\u00a0]+)?[*_]{0,2}"
    r"(?:(?P<problem>problem|question|exercise|q(?=:))|(?P<answer>answer|a(?=:))"
    r"|solution|attempt|candidate)(?:[ \t\u00a0]*#?\d{1,4}|[ \t](?-i:[A-Z])\b)?"
    r"(?:[ \t]\([^()\n]{1,40}\))?[*_]{0,2}"
    r"(?:[ \t]?(?:[:：]|\.(?!\d))[*_]{0,2}|[ \t\r]*$|(?(heading)[ \t][-–—].*|(?!)))"
)


@dataclass
class Passage:
    """One problem with its solutions, as places in a text."""

    problem: Span = field(default_factory=lambda: Span(0, 0))
    solutions: list[Span] = field(default_factory=list)

    def exercise(self, text: str) -> Exercise:
        problem = text[self.problem.start : self.problem.stop].strip()
        return Exercise(problem, [text[span.start : span.stop] for span in self.solutions])


def _labels(text: str) -> Iterator[re.Match[str]]:
    """`Answer:` opens a solution only straight after a problem. Elsewhere it ends one."""
    is_after_problem = False
    for label in _LABEL.finditer(text):
        if is_after_problem or not label["answer"]:
            yield label
            is_after_problem = bool(label["problem"])


def _divided(text: str, passage: Passage, label: re.Match[str] | None) -> Passage:
    """What stands under a problem's heading can be its working. `label` is the first solution's."""
    whole = passage.problem
    if label is None:
        if (start := working.likely_start(text, whole)) is None:
            return passage
        return Passage(Span(whole.start, start), [Span(start, whole.stop)])
    if (start := working.evident_start(text, whole)) is None:
        return passage
    problem, (first, *others) = Span(whole.start, start), passage.solutions
    if re.search(r"(?<!\d)2\b|[ \t]B\b", label[0]):  # The first has no label.
        return Passage(problem, [Span(start, whole.stop), first, *others])
    is_worked = working.has_calculation(text, Span(start, whole.stop))
    is_result = len(split(text[first.start : first.stop])) <= 1
    if (label["answer"] and is_worked) or (is_result and not working.has_calculation(text, first)):
        return Passage(problem, [Span(start, first.stop), *others])
    return passage


def passages(text: str) -> list[Passage]:
    labels = list(_labels(text))
    stops = [*(label.start() for label in labels), len(text)]
    opening = text[: stops[0]]
    is_work = "=" in opening and "?" not in opening
    if not labels or (is_work and len(labels) == 1):
        return [Passage(solutions=[Span(0, len(text))])]
    found: list[Passage] = []
    first_labels: dict[int, re.Match[str]] = {}
    if not labels[0]["problem"]:
        found.append(Passage(Span(0, stops[0])))
    elif is_work or working.has_calculation(text, Span(0, stops[0])):
        found.append(Passage(solutions=[Span(0, stops[0])]))
    for label, stop in zip(labels, stops[1:], strict=True):
        if label["problem"]:
            found.append(Passage(Span(label.end(), stop)))
        else:
            first_labels.setdefault(len(found) - 1, label)
            found[-1].solutions.append(Span(label.end(), stop))
    divided = [_divided(text, one, first_labels.get(at)) for at, one in enumerate(found)]
    # A heading with nothing under it, as in `Exercise 3` above `Question:`, is no problem.
    return [one for one in divided if one.solutions or one.exercise(text).problem] or divided
