"""Labelled runs: what `sidelemma steps --format json` printed, read back for training."""

import json
from pathlib import Path
from typing import Any

from sidelemma.api import SidelemmaError, Step
from sidelemma.jobs.steps.results import STATES
from sidelemma.jobs.steps.scoring.scorer import Labelled
from sidelemma.jobs.steps.scoring.signs import Trace
from sidelemma.output.report import SCHEMA


def _trace(problem: str, solution: dict[str, Any]) -> Trace:
    steps = [Step(str(s["text"]), STATES[STATES.index(s["state"])]) for s in solution["steps"]]
    return Trace(problem, steps, None if solution["answer"] is None else str(solution["answer"]))


def labelled(result: dict[str, Any]) -> Labelled:
    """Without the solutions that have no label or no step."""
    kept = [one for one in result["solutions"] if "correct" in one and one["steps"]]
    scores = [one["prospective"] for one in kept]
    if not all(
        one["correct"] in (True, False) and 0 <= (one["prospective"] or 0) <= 1 for one in kept
    ):
        raise ValueError
    traces = [_trace(str(result["problem"]), one) for one in kept]
    return Labelled(
        traces, [bool(one["correct"]) for one in kept], None if None in scores else scores
    )


def labelled_in(path: Path) -> list[Labelled]:
    try:
        run = json.loads(path.read_bytes())
        if run["schema"] != SCHEMA:
            raise ValueError
        problems = [problem for problem in map(labelled, run["results"]) if problem.traces]
    except OSError as error:
        raise SidelemmaError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise SidelemmaError(
            f"{path} is not a run in version {SCHEMA} of sidelemma's format. Make one with "
            "`sidelemma steps FILE --format json > RUN.json`."
        ) from error
    if not problems:
        raise SidelemmaError(
            f'{path} has no labels. Give each row its "answer" or "correct", and run '
            "`sidelemma steps` again."
        )
    return problems
