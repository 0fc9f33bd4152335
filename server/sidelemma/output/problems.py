"""Problem files, and the record that lets a set of problems be resumed."""

import hashlib
import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sidelemma.api import SidelemmaError
from sidelemma.jobs.solve.job import LONGEST_PROBLEM
from sidelemma.output.reading import json_rows, lines_of, text_of

FORMAT, FORMAT_VERSION = "sidelemma-solved", 1


@dataclass(frozen=True)
class WordProblem:
    name: str
    text: str
    reference: str | None = None

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.name}\0{self.text}".encode()).hexdigest()[:32]


def _checked(text: str, where: str) -> str:
    lines = (line.rstrip() for line in text.replace("\r\n", "\n").split("\n"))
    text = "\n".join(lines).strip().encode(errors="replace").decode()
    if not 0 < len(text) <= LONGEST_PROBLEM:
        raise SidelemmaError(
            f"{where}: a problem must have from 1 to {LONGEST_PROBLEM:,} characters."
        )
    return text


def is_set(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json")


def problems_in(path: Path) -> list[WordProblem]:
    """The whole file is checked before any problem is paid for."""
    if not is_set(path):
        return [WordProblem(path.stem, _checked(text_of(path), str(path)))]
    problems: list[WordProblem] = []
    taken: Counter[str] = Counter()
    for where, row in json_rows(path, '{"problem": TEXT}', parse_float=str, parse_int=str):
        text = row.get("problem", row.get("question")) if isinstance(row, dict) else None
        if not isinstance(text, str) or not isinstance(answer := row.get("answer"), str | None):
            raise SidelemmaError(
                f'{where} must be an object with "problem" as text, and perhaps "answer" as text '
                "or a number."
            )
        name = "p_" + re.sub(r"[^A-Za-z0-9]+", "_", str(row.get("id", len(problems) + 1)))[:60]
        taken[name.lower()] += 1
        if taken[name.lower()] > 1:
            name += f"-{taken[name.lower()]}"
        problems.append(WordProblem(name, _checked(text, where), (answer or "").strip() or None))
    if not problems:
        raise SidelemmaError(f"{path} holds no problem. A set has one object on each line.")
    return problems


class Record:
    """A set's finished problems, one line each, written as they finish."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.done: dict[str, dict[str, Any]] = {}
        for line in lines_of(path) if path.exists() else ():
            with suppress(ValueError):  # A killed run can leave half a line.
                self._take(json.loads(line))

    def _take(self, row: Any) -> None:
        match row:
            case {
                "format": str(name),
                "version": int(version),
                "key": str(key),
                "result": dict(result),
            } if (name, version) == (FORMAT, FORMAT_VERSION):
                self.done[key] = result
            case _:
                raise SidelemmaError(
                    f"{self._path} is not in version {FORMAT_VERSION} of sidelemma's format. "
                    "Name another folder with --out, or upgrade sidelemma."
                )

    def keep(self, problem: WordProblem, result: dict[str, Any]) -> None:
        row = {"format": FORMAT, "version": FORMAT_VERSION, "key": problem.key, "result": result}
        with self._path.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(row)}")
