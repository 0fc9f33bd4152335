"""Scorers in files: weights as JSON, an LSTM as safetensors."""

import importlib.util
from pathlib import Path

from sidelemma.jobs.steps.scoring import weights
from sidelemma.jobs.steps.scoring.scorer import FORMAT_VERSION, Scorer
from sidelemma_lean.errors import SidelemmaError

DEFAULT = Path(__file__).with_name("default.json")


def is_lstm(path: Path) -> bool:
    """If so, its libraries are there."""
    if path.suffix.lower() != ".safetensors":
        return False
    if not all(map(importlib.util.find_spec, ("torch", "safetensors", "numpy"))):
        raise SidelemmaError(
            "an LSTM needs PyTorch. Install sidelemma with its `lstm` extra, or use a .json scorer."
        )
    return True


def load_scorer(path: Path = DEFAULT) -> Scorer:
    try:
        content = path.read_bytes()
        if not is_lstm(path):
            return weights.loaded(content)
        from sidelemma.jobs.steps.scoring import lstm

        return lstm.loaded(path)
    except OSError as error:
        raise SidelemmaError(
            f"cannot read the scorer {path}: {error.strerror}. Check the setting `scorer`."
        ) from error
    except (ValueError, RecursionError) as error:
        raise SidelemmaError(
            f"{path} is no scorer in version {FORMAT_VERSION} of sidelemma's format. "
            "Make one with `sidelemma train`, or upgrade sidelemma."
        ) from error
