"""Problems and solutions in text or Markdown, told apart by labels such as `Solution 2:`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sidelemma.api import Exercise, Span

_LABEL = re.compile(
    r"(?im)^[ \t\u00a0]*(?P<heading>#{1,6}[ \t]+)?[*_]{0,2}"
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


def _divided(text: str, span: Span) -> Passage:
    """Where the solution has no label, the problem is the first paragraph, or the first line."""
    start = span.stop - len(text[span.start : span.stop].lstrip())
    stop = start + len(text[start : span.stop].rstrip())
    gaps = (re.compile(gap).search(text, start, stop) for gap in (r"\n\s*\n", r"\?\s*\n", r"\n"))
    if gap := min(filter(None, [next(gaps), next(gaps)]), key=re.Match.start, default=next(gaps)):
        return Passage(Span(start, gap.end()), [Span(gap.end(), stop)])
    return Passage(span)


def passages(text: str) -> list[Passage]:
    labels = list(_labels(text))
    stops = [*(label.start() for label in labels), len(text)]
    opening = text[: stops[0]]
    is_work = "=" in opening and "?" not in opening
    if not labels or (is_work and len(labels) == 1):
        return [Passage(solutions=[Span(0, len(text))])]
    found = []
    if not labels[0]["problem"]:
        found.append(Passage(Span(0, stops[0])))
    elif is_work:
        found.append(Passage(solutions=[Span(0, stops[0])]))
    for label, stop in zip(labels, stops[1:], strict=True):
        if label["problem"]:
            found.append(Passage(Span(label.end(), stop)))
        else:
            found[-1].solutions.append(Span(label.end(), stop))
    return [one if one.solutions else _divided(text, one.problem) for one in found]
