"""Reading a solutions file. JSON Lines are read one at a time, so their number has no limit."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sidelemma.api import Exercise, SidelemmaError, Snapshot
from sidelemma.jobs.steps.job import fault_in
from sidelemma.output.reading import json_rows, lines_of, text_of
from sidelemma.output.steps.prose import passages

_SHAPE = '{"problem": TEXT, "solutions": [TEXT or [STEP, ...], ...]}'
_OTHER_FORMATS = (".csv", ".tsv", ".rtf", ".html", ".htm", ".ipynb", ".lean", ".yaml", ".yml")


@dataclass(frozen=True)
class Row:
    exercise: Exercise
    where: str
    id: object = None
    answer: str | None = None
    """The right one."""
    correct: Sequence[bool] | None = None
    source: Snapshot | None = None
    starts: Sequence[int] = ()
    """Of the solutions in `source`."""


def _text(value: str, where: str) -> str:
    """In JSON, the `\\t` of an undoubled `\\times` is a tab, and the formula would be misread."""
    if found := re.search(r"\t(?=imes|ext\b)|\f(?=rac)|\x08(?=oxed)", value):
        command = json.dumps(found[0])[1:-1] + re.split(r"\W", value[found.end() :])[0]
        raise SidelemmaError(f"{where}: the backslash of {command} must be doubled in JSON.")
    return value.encode(errors="replace").decode()


def _solution(value: object, where: str) -> str | list[str]:
    if isinstance(value, str):
        return re.sub(r"\r\n?", "\n", _text(value, where))
    if isinstance(value, list) and all(isinstance(step, str) for step in value):
        return [_text(step, where) for step in value]
    raise SidelemmaError(
        f"{where}: each solution must be a text, or a list of texts for its steps."
    )


def _score(value: object, where: str) -> float:
    """Of scores for each step, the lowest."""
    scores: list[Any] = value if isinstance(value, list) and value else [value]
    if not all(type(score) in (int, float) and 0 <= score <= 1 for score in scores):
        raise SidelemmaError(
            f'{where}: each of "scores" must be a number from 0 to 1, or a list of those. Put a '
            "reward model's logits through a sigmoid first."
        )
    return float(min(scores))


def _for_each(row: dict[str, Any], key: str, where: str) -> list[Any] | None:
    values = row.get(key)
    if values is None or (
        isinstance(values, list) and len(values) == len(row.get("solutions", ()))
    ):
        return values
    raise SidelemmaError(f'{where}: "{key}" must be a list with one entry for each solution.')


def row_from(row: object, where: str) -> Row:
    if not isinstance(row, dict):
        raise SidelemmaError(f"{where} is no object. A row is {_SHAPE}.")
    problem, solutions = row.get("problem", row.get("question")), row.get("solutions", [])
    if not isinstance(problem, str):
        raise SidelemmaError(f'{where} has no text as its "problem". A row is {_SHAPE}.')
    if not isinstance(solutions, list):
        raise SidelemmaError(f'{where}: "solutions" must be a list. A row is {_SHAPE}.')
    scores, correct = _for_each(row, "scores", where), _for_each(row, "correct", where)
    if any(label not in (True, False) for label in correct or ()):
        raise SidelemmaError(f'{where}: each of "correct" must be true or false.')
    exercise = Exercise(
        _text(problem, where),
        [_solution(solution, where) for solution in solutions],
        [_score(score, where) for score in scores] if scores else None,
    )
    answer = None if row.get("answer") is None else str(row["answer"])
    name = row.get("id") if isinstance(row.get("id"), str | int) else None
    return Row(exercise, where, name, answer, [*map(bool, correct)] if correct else None)


def rows_of_text(source: Snapshot) -> Iterator[Row]:
    for passage in passages(source.text):
        starts = [span.start for span in passage.solutions]
        line = source.position(passage.problem.start).line
        where = f"{source.path}:{line}"
        yield Row(passage.exercise(source.text), where, source=source, starts=starts)


def _rows(path: Path, samples: bool) -> Iterator[Row]:
    start = next((line.strip() for line in lines_of(path) if line.strip()), "")
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS or start.startswith(("{\\rtf", "%PDF")):
        raise SidelemmaError(f"{path} is not plain text, Markdown or JSON Lines. Save it as one.")
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\[?\s*\{\s*["“]|[\[{]$', start):
        yield from (row_from(value, where) for where, value in json_rows(path, _SHAPE))
    elif start and samples:
        yield Row(Exercise(text_of(path).strip()), str(path))
    elif start:
        yield from rows_of_text(Snapshot(path, text_of(path)))


def checked(row: Row, samples: bool = False) -> Row:
    if not (row.exercise.solutions or samples):
        raise SidelemmaError(
            f'{row.where}: the problem has no solution. Give "solutions" in JSON, or a line '
            "`Solution:` in text; or have a model write some with --sample."
        )
    if fault := fault_in(row.exercise):
        raise SidelemmaError(f"{row.where}: {fault}.")
    return row


def rows_in(path: Path, samples: bool = False) -> Iterator[Row]:
    """With `samples`, a problem needs no solution, and a text is only a problem."""
    row = None
    for row in _rows(path, samples):
        yield checked(row, samples)
    if row is None:
        raise SidelemmaError(f"{path} is empty. Write a solution in it, and save it.")
