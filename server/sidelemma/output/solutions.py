"""Solved problems, as JSON and as text."""

import itertools
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sidelemma.api import Solved
from sidelemma.jobs.solve.answers import are_equal


def caveat(is_judged: bool) -> str:
    if is_judged:
        return "That the statement says what the problem does is a model's judgement; read it."
    return "Nothing has checked that the statement says what the problem does; read it."


def free_path(wanted: Path) -> Path:
    options = (wanted.with_stem(f"{wanted.stem}_{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], options) if not path.exists())


def as_json(solved: Solved) -> dict[str, Any]:
    return {
        "status": "certified" if solved.certificate else "uncertified",
        "answer": solved.answer,
        "reasoning": solved.reasoning,
        "statement": solved.statement,
        "faithfulness": "judged" if solved.is_judged else "unjudged",
        "lean": solved.certificate.result.text if solved.certificate else None,
        "reason": solved.reason,
        "rounds": solved.rounds,
    }


def is_correct(result: Mapping[str, Any], reference: str | None) -> bool | None:
    return None if reference is None else are_equal(result["answer"] or "", reference)


def summary(results: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """False certification is counted among the verified problems that have a reference answer."""
    verified = [result for result in results if result["status"] == "certified"]
    compared = [result["correct"] for result in verified if result["correct"] is not None]
    costs = [result["cost"] for result in results]
    return {
        "problems": len(results),
        "verified": len(verified),
        "verified_correct": sum(compared) if compared else None,
        "false_certification": 1 - sum(compared) / len(compared) if compared else None,
        "rounds": sum(result["rounds"] for result in results),
        "calls": sum(result["calls"] for result in results),
        "cost": None if None in costs else round(sum(costs), 6),
    }


def lines(result: Mapping[str, Any], is_brief: bool) -> Iterator[tuple[str, str]]:
    """Each with its style."""
    if not is_brief and result["reasoning"]:
        yield result["reasoning"] + "\n", ""
    answer = f"the answer is {result['answer']}" if result["answer"] else "it is proved"
    name = f"{result['name']}: " if is_brief else ""
    if result["status"] == "certified":
        wrong = ", which is not the reference answer" if result["correct"] is False else ""
        yield f"{name}CERTIFIED: {answer}{wrong} ({result['file']})", "red" if wrong else "green"
    else:
        yield f"{name}UNCERTIFIED: {result['reason']}", "yellow"
    if statement := result["statement"]:
        yield textwrap.indent(statement.removesuffix(" := by\n  sorry"), "    "), ""
