"""Fit the prices of the search's moves on records of searches, and write them to `prices.json`.

    SIDELEMMA_RECORD_DIR=records/batteries sidelemma eval --blank --sample 5 FILE...
    python scripts/fit_prices.py records/*

Each folder holds the searches of one project or suite. With `--adjust`, the weights start from what
they are, and move only as far as these records warrant. `--only` does that for just some of them.
"""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import GammaRegressor

from sidelemma_lean.worker_sources import PRICES

Action = dict[str, Any]
Weights = dict[str, dict[str, float]]
"""By rule and feature. The rule "" has the general weights, and the feature "" is always there."""

# A chance is that of proving a true goal. A goal that stayed open may be false, and one
# that was solved beside the proof is mostly trivial, so what was done there counts for less.
_IN_PROOF, _SOLVED, _OPEN = 1.0, 0.3, 0.04
_MOST_OF_ONE_SEARCH = 400.0
"""So that a few long searches do not outweigh all others."""
_LEAST_MS = 0.3
"""What the loop itself spends on an action."""
_LEAST_SEARCHES = 3
"""A weight that fewer searches speak for is left out."""
_RULE_SCALE, _GENERAL_SCALE = 3.0, 30.0
"""A rule's own constant, and that of all rules, are shrunk this much less than other weights."""
_OWN_SCALE = 0.6
"""What a feature means for one rule is shrunk more, since few searches speak for it."""
_CHANCE_PENALTY, _COST_PENALTY = 4.0, 60.0


@dataclass(frozen=True)
class Example:
    search: Path
    kind: str
    rule: str
    features: dict[str, float]
    ms: float
    led_to_proof: bool
    weight: float
    exposure: float
    """The chance that a proof would have been found by now, if there is one this way."""


def _winners(actions: Sequence[Action], solved: set[int]) -> dict[int, Action]:
    """The action by which each goal was solved first. A line that leads back to it is not one."""
    done = solved - {action["goal"] for action in actions}
    winners: dict[int, Action] = {}
    waiting: dict[int, list[Action]] = defaultdict(list)
    for latest in actions:
        if latest["needs"] is None:
            continue
        for need in latest["needs"]:
            waiting[need].append(latest)
        ready = [latest]
        for action in ready:
            if action["goal"] not in done and done.issuperset(action["needs"]):
                done.add(action["goal"])
                winners[action["goal"]] = action
                ready += waiting[action["goal"]]
    return winners


def _first_parents(actions: Sequence[Action]) -> dict[int, int]:
    lines = [action for action in actions if action["needs"]]
    return {
        need: line["goal"] for line in lines[::-1] for need in line["needs"] if need > line["goal"]
    }


def _ms_below(actions: Sequence[Action], parents: dict[int, int]) -> dict[int, float]:
    """What was spent on each goal, and on the goals that it was the first to lead to."""
    spent: dict[int, float] = defaultdict(float)
    for action in actions:
        spent[action["goal"]] += action["ms"]
    for goal in sorted(parents, reverse=True):
        spent[parents[goal]] += spent[goal]
    return spent


def _exposure(ms: float) -> float:
    """As in `Schedule.goingOn`: what a proof takes is spread evenly over eight factors of e."""
    return min(1, math.log1p(ms / 4) / 8)


def _goals_of_proof(winners: dict[int, Action]) -> set[int]:
    found = [0] if 0 in winners else []
    for goal in found:
        found += [need for need in winners[goal]["needs"] if need in winners and need not in found]
    return set(found)


def _with_first_moves(examples: Sequence[tuple[int, Example]]) -> list[Example]:
    """Asking a rule costs its first move too, and leads to a proof if any of its moves does."""
    found = [example for _, example in examples]
    asked: dict[tuple[int, str], int] = {}
    has_moved = set()
    for place, (goal, example) in enumerate(examples):
        if example.kind == "ask":
            asked[goal, example.rule] = place
        elif example.kind == "move" and (ask := asked.get((goal, example.rule))) is not None:
            ms = found[ask].ms + (0 if ask in has_moved else example.ms)
            led_to_proof = found[ask].led_to_proof or example.led_to_proof
            found[ask] = replace(found[ask], ms=ms, led_to_proof=led_to_proof)
            has_moved.add(ask)
    return found


def examples_in(search: Path) -> list[Example]:
    stretches = [json.loads(line) for line in search.read_text("utf-8").splitlines()]
    actions = [action for stretch in stretches for action in stretch["actions"]]
    winners = _winners(actions, set(stretches[-1]["solved"]))
    needless, parents = set(stretches[-1]["needless"]), _first_parents(actions)
    spent = _ms_below(actions, parents)

    def helped(action: Action) -> bool:
        """A cheap step that changes nothing of note is often part of a proof, by coming first."""
        goal, needs = action["goal"], action["needs"]
        is_winner = goal in winners and winners[goal]["needs"] == needs
        return is_winner and not (needs and goal in needless)

    def exposure(action: Action) -> float:
        """A line that was hardly worked on has not failed, or a low price would confirm itself."""
        pending = [spent[need] for need in action["needs"] or () if need not in winners]
        return _exposure(max(pending)) if pending and action["kind"] == "line" else 1

    def is_solved_below(goal: int) -> bool:
        """And not only by leading to a goal that the search had come to in another way."""
        needs = winners[goal]["needs"]
        own = [need for need in needs if parents.get(need) == goal and need in winners]
        return not needs or any(map(is_solved_below, own))

    by_goal = dict.fromkeys(filter(is_solved_below, winners), _SOLVED)
    by_goal |= dict.fromkeys(_goals_of_proof(winners), _IN_PROOF)
    weights = [by_goal.get(action["goal"], _OPEN) for action in actions]
    share = min(1, _MOST_OF_ONE_SEARCH / max(1, sum(weights)))
    examples = [
        Example(
            search=search,
            kind=action["kind"],
            rule=action["rule"],
            features=dict(action["features"]),
            ms=action["ms"] + _LEAST_MS,
            led_to_proof=helped(action),
            weight=weight * share,
            exposure=exposure(action),
        )
        for action, weight in zip(actions, weights, strict=True)
    ]
    return _with_first_moves([(a["goal"], e) for a, e in zip(actions, examples, strict=True)])


def _columns(example: Example) -> Iterator[tuple[tuple[str, str], float]]:
    """By rule and feature."""
    for rule in ("", example.rule):
        yield (rule, ""), 1
        for name, value in example.features.items():
            yield (rule, name), value


def _scale(column: tuple[str, str]) -> float:
    rule, name = column
    if name:
        return _OWN_SCALE if rule else 1
    return _RULE_SCALE if rule else _GENERAL_SCALE


class Table:
    """The examples of one kind, with a column for each weight that is to be fitted."""

    def __init__(self, examples: Sequence[Example], only: Collection[str]) -> None:
        self.examples = examples
        searches = defaultdict(set)
        for example in examples:
            for column, _ in _columns(example):
                searches[column].add(example.search)
        kept = {
            column
            for column, seen in searches.items()
            if (len(seen) >= _LEAST_SEARCHES or not column[1])
            and (not only or any(name in only for name in column))
        }
        self._vectorizer = DictVectorizer()
        self.matrix = self._vectorizer.fit_transform(
            {key: value * _scale(key) for key, value in _columns(example) if key in kept}
            for example in examples
        )

    def _predicted(self, start: Weights) -> Any:
        def score(example: Example) -> float:
            columns = _columns(example)
            return sum(start.get(rule, {}).get(name, 0) * value for (rule, name), value in columns)

        return np.array([score(example) for example in self.examples])

    def _moved(self, start: Weights, coefficients: Sequence[float]) -> Weights:
        weights: Weights = defaultdict(dict, {rule: {**own} for rule, own in start.items()})
        for column, coefficient in zip(self._vectorizer.feature_names_, coefficients, strict=True):
            rule, name = column
            weight = weights[rule].pop(name, 0) + coefficient * _scale(column)
            if abs(weight) >= 0.05:
                weights[rule][name] = round(float(weight), 2)
        return {rule: dict(sorted(own.items())) for rule, own in weights.items() if own}

    def chances(self, start: Weights) -> Weights:
        """A logistic regression, in which a failure counts as far as it was exposed."""
        outcomes = np.array([example.led_to_proof for example in self.examples])
        unseen = 1 - np.array([example.exposure for example in self.examples])
        counts, known = np.array([e.weight for e in self.examples]), self._predicted(start)

        def loss(coefficients: Any) -> tuple[float, Any]:
            odds = known + self.matrix @ coefficients
            hidden = odds + np.log(np.maximum(unseen, 1e-30))
            explained = np.where(outcomes, odds, np.logaddexp(0, hidden))
            misfit = counts @ (np.logaddexp(0, odds) - explained)
            slope = self.matrix.T @ (counts * (expit(odds) - np.where(outcomes, 1, expit(hidden))))
            shrinking = _CHANCE_PENALTY * coefficients
            return misfit + shrinking @ coefficients / 2, slope + shrinking

        found = minimize(loss, np.zeros(self.matrix.shape[1]), jac=True, method="L-BFGS-B")
        return self._moved(start, found.x)

    def costs(self, start: Weights) -> Weights:
        """The mean matters and not the median, since the rare slow attempts take the time."""
        penalty = _COST_PENALTY / len(self.examples)
        model = GammaRegressor(alpha=penalty, fit_intercept=False, max_iter=300)
        times = np.array([example.ms for example in self.examples])
        model.fit(self.matrix, times / np.exp(self._predicted(start)))
        return self._moved(start, model.coef_)


def fitted(
    examples: Sequence[Example], start: dict[str, Weights], only: Collection[str]
) -> dict[str, Weights]:
    prices = defaultdict(dict, start)
    for kind in ("ask", "move", "line"):
        table = Table([example for example in examples if example.kind == kind], only)
        prices[f"{kind}_chance"] = table.chances(prices[f"{kind}_chance"])
        if kind != "line":
            prices[f"{kind}_cost"] = table.costs(prices[f"{kind}_cost"])
    return prices


def text_of(prices: dict[str, Weights]) -> str:
    """A line for each rule, so that a diff shows which have changed."""
    parts = []
    for name, weights in prices.items():
        lines = [f"  {json.dumps(rule)}: {json.dumps(weights[rule])}" for rule in sorted(weights)]
        parts.append(f"{json.dumps(name)}: {{\n" + ",\n".join(lines) + "}")
    return "{" + ",\n".join(parts) + "}\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, default=PRICES)
    parser.add_argument("--adjust", action="store_true")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    options = parser.parse_args()
    searches = [file for folder in options.folders for file in sorted(folder.glob("*.jsonl"))]
    if not searches:
        parser.error("there are no records there; SIDELEMMA_RECORD_DIR makes a run keep them")
    examples = [example for search in searches for example in examples_in(search)]
    start = json.loads(PRICES.read_bytes()) if options.adjust or options.only else {}
    options.out.write_text(text_of(fitted(examples, start, options.only)), "utf-8")
    print(f"{options.out}: fitted on {len(examples):,} records of {len(searches):,} searches")


if __name__ == "__main__":
    main()
