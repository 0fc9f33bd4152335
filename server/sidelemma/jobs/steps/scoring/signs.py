"""Signs that a solution has gone wrong, in its states and in how its figures reach the answer."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sidelemma.jobs.steps.arithmetic.notation import plain
from sidelemma.jobs.steps.arithmetic.reader import LONGEST_STEP, without_notes
from sidelemma.jobs.steps.arithmetic.tokens import numbers_in
from sidelemma.jobs.steps.results import State, Step

_SPELT = {
    word: Fraction(value)
    for value, words in {
        2: "two twice double doubled half",
        3: "three thrice triple tripled third thirds",
        4: "four quarter fourth",
        5: "five fifth",
        6: "six",
        7: "seven",
        8: "eight",
        9: "nine",
        10: "ten",
        11: "eleven",
        12: "twelve dozen",
        15: "fifteen",
        20: "twenty",
        30: "thirty",
        40: "forty",
        50: "fifty",
    }.items()
    for word in words.split()
}
_EQUATION = re.compile(r"(?:^|(?<=[=≈]))([^=≈]*)[=≈](?=([^=≈]*))")

SIGNS = (
    *("unproved_step", "nothing_proved"),
    *("no_answer", "negative_answer", "zero_answer", "decimal_answer", "negative_result"),
    *("unused_figure", "unused_number_word", "unmentioned_figure"),
    *("idle_results", "empty_calculation", "one_calculation", "brevity"),
)

_Calculation = tuple[set[Fraction], set[Fraction]]
"""The figures that go in, and those that come out."""


@dataclass(frozen=True)
class Trace:
    """A checked solution, as scorers see it."""

    problem: str
    steps: Sequence[Step]
    answer: str | None

    @property
    def states(self) -> list[State]:
        return [step.state for step in self.steps]


@functools.lru_cache(maxsize=1024)
def _forms(figure: Fraction) -> set[Fraction]:
    """In which it may enter a calculation."""
    share = figure / 100
    return {figure, share, 1 + share, 1 - share, figure * 100, 1 / figure if figure else figure}


def _calculations(steps: Sequence[str]) -> Iterator[_Calculation]:
    for step in steps:
        for found in _EQUATION.finditer(step):
            if operands := set(numbers_in(found[1])):
                yield operands, set(numbers_in(found[2])[:1])


def _idle(calculations: Sequence[_Calculation]) -> set[Fraction]:
    """Results that no later calculation uses."""
    idle: set[Fraction] = set()
    for operands, results in calculations:
        idle -= operands
        idle |= results
    return idle


def signs(trace: Trace) -> dict[str, float]:
    """Each of `SIGNS`, from 0 if it is absent to 1."""
    problem, answer = plain(trace.problem), trace.answer or ""
    texts = [plain(without_notes(step.text[:LONGEST_STEP])) for step in trace.steps]
    calculations = list(_calculations(texts))
    given = set(numbers_in(problem))
    spelt = {_SPELT[word] for word in re.findall("[a-z]+", problem.lower()) if word in _SPELT}
    used = {figure for operands, _ in calculations for figure in operands}
    written = {figure for text in texts for figure in numbers_in(text)}
    found = {
        "unproved_step": "unproved" in trace.states,
        "nothing_proved": "proved" not in trace.states,
        "no_answer": not answer,
        "negative_answer": answer.startswith("-"),
        "zero_answer": answer == "0",
        "decimal_answer": bool(re.fullmatch(r"-?\d+\.\d+", answer)),
        "negative_result": any(re.search(r"= ?\$?-", text) for text in texts),
        "unused_figure": any(not _forms(figure) & used for figure in given),
        "unused_number_word": any(not _forms(figure) & used for figure in spelt),
        "unmentioned_figure": any(not _forms(figure) & written for figure in given),
        "idle_results": min(len(_idle(calculations) - set(numbers_in(answer))), 2) / 2,
        "empty_calculation": any(operands == results for operands, results in calculations),
        "one_calculation": len(calculations) < 2,
        "brevity": 1 - min(len(calculations), 10) / 10,
    }
    return {name: float(found[name]) for name in SIGNS}
