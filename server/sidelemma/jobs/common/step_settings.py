"""The settings for checking informal reasoning. docs/reference/settings.md lists them."""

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
    # Checking steps
    samples: int = 5
    """Solutions that the role `reasoner` writes for a problem that comes with none."""
    splitter: str = "rule"
    """What divides a solution into steps: `rule` needs no model, and `model` asks the role
    `splitter`.
    """
    rule_first: bool = True
    """A step whose arithmetic is proved does not go to a model."""
    step_statements: int = 3
    """Tries that the role `step_formalizer` gets to state a step."""
    scorer: str = ""
    """A file that `train` made, to use in place of the default scorer."""
    prospective: str = "none"
    """Where that score comes from, if the input has none. `judge` asks the role `solution_judge`.
    `reward` asks the role `reward_model` about each step, and takes the lowest score.
    """
    combination: str = "product"
    """How the two scores are joined: `product`, `sum`, `min`, `max`, `retrospective` or
    `prospective`.
    """
    alpha: float | None = None
    """The weight of the retrospective score, from 0 to 1. If unset, the scorer's own, or 0.5."""
    pool_answers: bool = True
    """Add up the scores of solutions that have the same answer."""
