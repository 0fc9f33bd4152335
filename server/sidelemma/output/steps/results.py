"""Checked solutions, as JSON and as text."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sidelemma.api import Ranking, Solution, Step
from sidelemma.jobs.steps.results import STATES
from sidelemma.output.steps.sources import Row
from sidelemma_lean.words import plural

_MARKS = {
    "unneeded": ("·", "no check", "dim"),
    "unformalized": ("?", "not formalised", ""),
    "proved": ("✓", "proved", "green"),
    "unproved": ("!", "unproved", "yellow"),
    "refuted": ("✗", "REFUTED", "bold red"),
}
_MARGIN = " " * 23
CAVEAT = (
    "Lean's verdict is on the statement under each step, which may not say all that the step does."
)


def _step(step: Step, row: Row, index: int) -> dict[str, Any]:
    content = {key: getattr(step, key) for key in ("text", "state", "statement", "stated_by")}
    content["reason"] = step.remark or None
    if row.source and step.span:
        position = row.source.position(row.starts[index] + step.span.start)
        content |= {"line": position.line, "column": position.column}
    return content


def as_json(row: Row, ranking: Ranking) -> dict[str, Any]:
    # The language server imports this module, and should start without a parser for arithmetic.
    from sidelemma.jobs.steps.scoring.answers import comparable

    solutions = []
    for index, solution in enumerate(ranking.solutions):
        keys = ("score", "retrospective", "prospective", "answer")
        content = {key: getattr(solution, key) for key in keys}
        if row.correct:
            content["correct"] = row.correct[index]
        elif row.answer and (wanted := comparable(row.answer)):
            content["correct"] = solution.answer == wanted
        solutions.append(content | {"steps": [_step(s, row, index) for s in solution.steps]})
    result = {"problem": row.exercise.problem, "best": ranking.best, "solutions": solutions}
    extras = {"id": row.id, "setback": ranking.setback}
    return {key: value for key, value in extras.items() if value is not None} | result


def why(state: str, remark: str) -> str:
    """What Lean did with a step's statement."""
    lead = {"refuted": "Lean proves this false", "unproved": "Not proved"}.get(state)
    return ": ".join(filter(None, [lead, remark]))


def _indented(text: str) -> str:
    return textwrap.indent(text, _MARGIN)


def _numbers(solution: Solution) -> list[int | None]:
    """As the text has them. If it has none, the steps are counted."""
    own = [step.number for step in solution.steps]
    return own if any(number is not None for number in own) else [*range(1, len(own) + 1)]


def _step_lines(number: int | None, step: Step) -> Iterator[tuple[str, str]]:
    mark, word, style = _MARKS[step.state]
    yield (
        f"{'' if number is None else number:>4} {mark} {word:<15} {_indented(step.text).lstrip()}",
        style,
    )
    if step.statement:
        by_model = "\n(as a model states it)" if step.stated_by == "model" else ""
        yield _indented(step.statement + by_model), "dim"
    if reason := why(step.state, step.remark):
        yield _indented(reason), style.removeprefix("bold ") or "dim"


def _verdict(solution: Solution) -> str:
    states = [step.state for step in solution.steps]
    if "refuted" in states:
        first = states.index("refuted")
        if (number := _numbers(solution)[first]) is not None:
            return f"step {number} fails"
        return (
            f"the step “{textwrap.shorten(solution.steps[first].text, 60, placeholder=' …')}” fails"
        )
    if "proved" not in states:
        return "no step could be verified"
    if unknown := states.count("unformalized") + states.count("unproved"):
        return f"no step is refuted, but {unknown} of {len(states)} could not be verified"
    return "no step is refuted"


def conclusion(ranking: Ranking) -> str:
    best = ranking.solutions[ranking.best]
    if len(ranking.solutions) == 1:
        verdict = _verdict(best)
        return f"{verdict[0].upper()}{verdict[1:]}."
    answer = "" if best.answer is None else f", with the answer {best.answer}"
    return f"Best: solution {ranking.best + 1}{answer}; {_verdict(best)}."


def lines(row: Row, ranking: Ranking) -> Iterator[tuple[str, str]]:
    """Each with its style."""
    problem, is_many = " ".join(row.exercise.problem.split()), len(ranking.solutions) > 1
    shown = f"{problem[:200]}…" if len(problem) > 200 else problem
    yield f"{row.where}: {shown}".removesuffix(": "), "bold"
    for index, solution in enumerate(ranking.solutions):
        if is_many:
            answer = "" if solution.answer is None else f", answer {solution.answer}"
            yield f"\nSolution {index + 1} (score {solution.score:.3f}{answer})", "bold"
        for number, step in zip(_numbers(solution), solution.steps, strict=True):
            yield from _step_lines(number, step)
        failed = (_step(step, row, index) for step in solution.steps if step.state == "refuted")
        line = next(failed, {}).get("line")
        place = f" (line {line})" if line else ""
        yield f"   → {_verdict(solution)}{place}", "bold"
    if is_many:
        yield f"\n{conclusion(ranking)}", "bold"
    if ranking.setback:
        yield f"The model's work is incomplete: {ranking.setback}.", "yellow"
    yield "", ""


class Tally:
    def __init__(self) -> None:
        self.counts = Counter(dict.fromkeys(("problems", "solutions", "steps", *STATES), 0))

    def add(self, result: Mapping[str, Any]) -> None:
        states = [step["state"] for one in result["solutions"] for step in one["steps"]]
        self.counts.update(
            states, problems=1, solutions=len(result["solutions"]), steps=len(states)
        )
        if (is_right := result["solutions"][result["best"]].get("correct")) is not None:
            self.counts.update(labelled=1, best_correct=int(is_right))
        if "setback" in result:
            self.counts.update(incomplete=1)

    @property
    def has_findings(self) -> bool:
        return any(self.counts[key] for key in ("refuted", "unproved", "incomplete"))

    def __str__(self) -> str:
        counts = self.counts
        parts = [f"{counts[s]:,} {_MARKS[s][1].lower()}" for s in _MARKS if counts[s]]
        text = f"{counts['steps']:,} {plural('step', counts['steps'])}: {', '.join(parts)}"
        text = text.removesuffix(": ") + "."
        if counts["labelled"]:
            text += (
                f" The choice is right for {counts['best_correct']:,} of {counts['labelled']:,}."
            )
        return text
