"""The default scorer: Lean's refutations first, then a weight for each sign of trouble.

A refuted solution scores far below every other. The others score from a half to one, so two that
agree outvote any one: the signs are statistics of one kind of problem, and only break ties.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import mul

from sidelemma.jobs.steps.scoring.scorer import FORMAT, FORMAT_VERSION, Labelled, checked_alpha
from sidelemma.jobs.steps.scoring.signs import SIGNS, Trace, signs

_REFUTED = 0.02
_PRIOR, _ROUNDS, _RATE = 1.0, 400, 4.0
"""A sign keeps the prior as its weight unless the data says otherwise."""


@dataclass(frozen=True)
class Weights:
    weights: Mapping[str, float]
    alpha: float | None = None

    def scores(self, traces: Sequence[Trace]) -> list[float]:
        return [self._score(trace) for trace in traces]

    def _score(self, trace: Trace) -> float:
        trust = math.exp(-sum(self.weights[name] * x for name, x in signs(trace).items()))
        return (1 + trust) / 2 * (_REFUTED if "refuted" in trace.states else 1)

    def saved(self, alpha: float | None) -> bytes:
        content = {"format": FORMAT, "version": FORMAT_VERSION, "alpha": alpha}
        return json.dumps(content | {"weights": self.weights}, indent=2).encode() + b"\n"


def loaded(content: bytes) -> Weights:
    """Raises `ValueError`."""
    match json.loads(content):
        case {"format": name, "version": version, "alpha": alpha, "weights": dict(weights)} if (
            (name, version) == (FORMAT, FORMAT_VERSION)
            and weights.keys() == set(SIGNS)
            and all(isinstance(w, int | float) and 0 <= w < math.inf for w in weights.values())
        ):
            return Weights(weights, checked_alpha(alpha))
    raise ValueError


def _differences(problem: Labelled) -> list[list[float]]:
    """Of each wrong solution's signs from each right one's."""
    rows = [
        (list(signs(trace).values()), is_right)
        for trace, is_right in zip(problem.traces, problem.labels, strict=True)
        if "refuted" not in trace.states
    ]
    right, wrong = ([row for row, label in rows if label is wanted] for wanted in (True, False))
    return [[w - r for w, r in zip(bad, good, strict=True)] for good in right for bad in wrong]


def fitted(problems: Sequence[Labelled]) -> Weights:
    """Logistic regression on pairs from one problem, by projected gradient descent."""
    pairs = [pair for problem in problems for pair in _differences(problem)]
    columns = [[pair[at] for pair in pairs] for at in range(len(SIGNS))]
    weights, rate = [_PRIOR] * len(SIGNS), _RATE / (len(pairs) + 20)
    for _ in range(_ROUNDS):
        doubts = [(1 - math.tanh(sum(map(mul, weights, pair)) / 2)) / 2 for pair in pairs]
        weights = [
            max(0.0, weight + rate * (sum(map(mul, column, doubts)) - (weight - _PRIOR)))
            for weight, column in zip(weights, columns, strict=True)
        ]
    return Weights({name: round(w, 2) for name, w in zip(SIGNS, weights, strict=True)})
