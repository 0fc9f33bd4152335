"""From each solution's two scores and its answer to the one to trust."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

COMBINATIONS: Mapping[str, Callable[[float, float, float], float]] = {
    "product": lambda retro, pro, alpha: retro**alpha * pro ** (1 - alpha),
    "sum": lambda retro, pro, alpha: alpha * retro + (1 - alpha) * pro,
    "min": lambda retro, pro, _: min(retro, pro),
    "max": lambda retro, pro, _: max(retro, pro),
    "retrospective": lambda retro, _, __: retro,
    "prospective": lambda _, pro, __: pro,
}
DEFAULT_ALPHA = 0.5


@dataclass(frozen=True)
class Method:
    combination: str = "product"
    alpha: float = DEFAULT_ALPHA
    pools: bool = True

    def scores(
        self,
        retrospective: Sequence[float],
        prospective: Sequence[float] | None,
        answers: Sequence[str | None],
    ) -> list[float]:
        own = list(retrospective)
        if prospective is not None:
            combine = COMBINATIONS[self.combination]
            own = [combine(*pair, self.alpha) for pair in zip(own, prospective, strict=True)]
        return _pooled(own, answers) if self.pools else own


def _pooled(own: Sequence[float], answers: Sequence[str | None]) -> list[float]:
    """Of those with one answer, the best gets their sum, and the others less in proportion."""
    keys = [at if answer is None else answer for at, answer in enumerate(answers)]
    total: defaultdict[object, float] = defaultdict(float)
    top: defaultdict[object, float] = defaultdict(float)
    for key, score in zip(keys, own, strict=True):
        total[key] += score
        top[key] = max(top[key], score)
    return [
        score and score / top[key] * total[key] / len(own)
        for key, score in zip(keys, own, strict=True)
    ]


def best_of(scores: Sequence[float]) -> int:
    """Of equals, the first."""
    return max(range(len(scores)), key=scores.__getitem__)
