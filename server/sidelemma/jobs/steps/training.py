"""Fitting a scorer for `steps` to labelled runs."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.steps.scoring import weights
from sidelemma.jobs.steps.scoring.choice import Method
from sidelemma.jobs.steps.scoring.scorer import Labelled, Scorer
from sidelemma.jobs.steps.scoring.stored import is_lstm
from sidelemma.jobs.steps.scoring.training import Trained, train
from sidelemma_lean.errors import SidelemmaError


def trainer(
    out: Path, settings: Settings, loss: str, epochs: int, seed: int
) -> Callable[[Sequence[Labelled]], Trained]:
    """The ending of the file's name chooses the kind of scorer."""
    fit: Callable[[Sequence[Labelled]], Scorer] = weights.fitted
    if is_lstm(out):
        if epochs < 1 or not 0 <= seed < 2**32:
            raise SidelemmaError("--epochs must be from 1, and --seed from 0 to 4294967295.")
        from sidelemma.jobs.steps.scoring import lstm

        fit = partial(lstm.fitted, loss=loss, epochs=epochs, seed=seed)
    method = Method(settings.combination, pools=settings.pool_answers)
    return lambda problems: train(problems, fit, method, seed)
