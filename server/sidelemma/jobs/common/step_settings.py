"""The settings for checking informal reasoning. docs/steps.md describes each."""

from collections.abc import Mapping
from dataclasses import dataclass

STEP_ROLES = ("splitter", "step_formalizer", "step_judge", "solution_judge", "reward_model")
STEP_CHOICES: Mapping[str, tuple[str, ...]] = {
    "splitter": ("rule", "model"),
    "prospective": ("none", "judge", "reward"),
    "combination": ("product", "sum", "min", "max", "retrospective", "prospective"),
}
STEP_PRESETS: Mapping[str, Mapping[str, object]] = {
    "safe": {
        "splitter": "model",
        "rule_first": False,
        "statement_judge": False,
        "attempts": 16,
        "revise": False,
        "prospective": "reward",
        "pool_answers": False,
    }
}


@dataclass(frozen=True, kw_only=True)
class StepSettings:
    samples: int = 5
    """Solutions that a model writes for a problem that comes with none."""
    splitter: str = "rule"
    rule_first: bool = True
    """A step whose arithmetic is proved does not go to a model."""
    step_statements: int = 3
    scorer: str = ""
    prospective: str = "none"
    """Where that score comes from, if the input has none."""
    combination: str = "product"
    alpha: float | None = None
    """None for the scorer's own."""
    pool_answers: bool = True
