"""Training a scorer on some labelled problems, and choosing α on the others."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from sidelemma.jobs.steps.scoring.choice import Method
from sidelemma.jobs.steps.scoring.scorer import Labelled, Scorer
from sidelemma_lean.errors import SidelemmaError

_HELD_OUT = 5
"""One problem in this many."""
_ALPHAS = sorted((tenths / 10 for tenths in range(11)), key=lambda alpha: abs(alpha - 0.5))


@dataclass(frozen=True)
class Trained:
    scorer: Scorer
    alpha: float | None
    training: int
    validation: int
    accuracy: dict[str, float]
    """Of each way to choose, on the validation problems."""


def credit(scores: Sequence[float], labels: Sequence[bool]) -> float:
    """The chance that the top score is a right solution's, whatever their order."""
    top = max(scores)
    return fmean(label for score, label in zip(scores, labels, strict=True) if score == top)


def accuracy(
    problems: Sequence[Labelled], retrospective: Sequence[Sequence[float]], method: Method
) -> float:
    return fmean(
        credit(method.scores(own, p.prospective, [t.answer for t in p.traces]), p.labels)
        for p, own in zip(problems, retrospective, strict=True)
    )


def _split(problems: Sequence[Labelled], seed: int) -> tuple[list[Labelled], list[Labelled]]:
    """Rows with the same problem stay together."""
    keys = [problem.traces[0].problem or str(at) for at, problem in enumerate(problems)]
    distinct = sorted(set(keys))
    held = set(random.Random(seed).sample(distinct, len(distinct) // _HELD_OUT))
    rows = [*zip(keys, problems, strict=True)]
    return [p for key, p in rows if key not in held], [p for key, p in rows if key in held]


def train(
    problems: Sequence[Labelled],
    fit: Callable[[Sequence[Labelled]], Scorer],
    method: Method,
    seed: int = 0,
) -> Trained:
    training, validation = _split(problems, seed)
    if not (validation and any(len(set(problem.labels)) == 2 for problem in training)):
        raise SidelemmaError(
            f"training needs {_HELD_OUT} labelled problems or more, and some with both a right "
            "and a wrong solution. Give more runs."
        )
    scorer = fit(training)
    scores = [scorer.scores(problem.traces) for problem in validation]

    def measured(alpha: float) -> float:
        return accuracy(validation, scores, Method(method.combination, alpha, method.pools))

    has_prospects = any(problem.prospective for problem in validation)
    alpha = max(_ALPHAS, key=measured) if has_prospects else None
    equal = [[1.0] * len(problem.traces) for problem in validation]
    found = {
        "scorer": measured(method.alpha if alpha is None else alpha),
        "majority": accuracy(validation, equal, Method("retrospective")),
        "random": fmean(fmean(problem.labels) for problem in validation),
        "perfect": fmean(any(problem.labels) for problem in validation),
    }
    return Trained(scorer, alpha, len(training), len(validation), found)
