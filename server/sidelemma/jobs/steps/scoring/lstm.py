"""Safe's scorer: a two-layer LSTM over the states of the steps. It needs the `lstm` extra."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from sidelemma.jobs.steps.results import STATES
from sidelemma.jobs.steps.scoring.scorer import FORMAT, FORMAT_VERSION, Labelled, checked_alpha
from sidelemma.jobs.steps.scoring.signs import Trace

_HIDDEN, _LAYERS, _RATE, _BATCH = 64, 2, 1e-4, 32


def _network() -> nn.ModuleDict:
    lstm = nn.LSTM(len(STATES), _HIDDEN, _LAYERS)
    return nn.ModuleDict({"lstm": lstm, "head": nn.Linear(_HIDDEN, 1)})


def _encoded(trace: Trace) -> Tensor:
    return torch.eye(len(STATES))[[STATES.index(state) for state in trace.states]]


def _logits(network: nn.ModuleDict, encoded: Sequence[Tensor]) -> Tensor:
    """From each sequence's own last output; the padding comes after that."""
    outputs, _ = network["lstm"](nn.utils.rnn.pad_sequence(list(encoded)))
    last = outputs[[len(one) - 1 for one in encoded], range(len(encoded))]
    logits: Tensor = network["head"](last).squeeze(-1)
    return logits


@dataclass(frozen=True)
class Lstm:
    network: nn.ModuleDict
    alpha: float | None = None

    def scores(self, traces: Sequence[Trace]) -> list[float]:
        """One at a time, so that equal states give equal scores to the last bit."""
        with torch.no_grad():
            return [float(_logits(self.network, [_encoded(t)]).sigmoid()) for t in traces]

    def saved(self, alpha: float | None) -> bytes:
        about = {"format": FORMAT, "version": str(FORMAT_VERSION), "alpha": json.dumps(alpha)}
        return bytes(safetensors.torch.save(self.network.state_dict(), about))


def loaded(path: Path) -> Lstm:
    """Raises `ValueError`."""
    network = _network()
    try:
        with safetensors.safe_open(path, "pt") as file:
            about = file.metadata() or {}
        network.load_state_dict(safetensors.torch.load_file(path))
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise ValueError from error
    if (about.get("format"), about.get("version")) != (FORMAT, str(FORMAT_VERSION)):
        raise ValueError
    return Lstm(network, checked_alpha(json.loads(about.get("alpha", ""))))


_Loss = tuple[int, Callable[[list[int]], Tensor]]
"""How many examples there are, and the loss on some of them."""


def _balanced(network: nn.ModuleDict, problems: Sequence[Labelled]) -> _Loss:
    encoded = [_encoded(trace) for problem in problems for trace in problem.traces]
    labels = torch.tensor([float(label) for problem in problems for label in problem.labels])
    loss = nn.BCEWithLogitsLoss(pos_weight=(1 - labels).sum() / labels.sum())
    return len(encoded), lambda at: loss(_logits(network, [encoded[i] for i in at]), labels[at])


def _pairwise(network: nn.ModuleDict, problems: Sequence[Labelled]) -> _Loss:
    """Within one problem, so that its difficulty teaches nothing."""
    pairs = []
    for problem in problems:
        rows = [*zip(map(_encoded, problem.traces), problem.labels, strict=True)]
        pairs += [(a, b) for a, is_right in rows if is_right for b, label in rows if not label]

    def loss(at: list[int]) -> Tensor:
        right, wrong = _logits(network, [pairs[i][side] for side in (0, 1) for i in at]).chunk(2)
        return nn.functional.softplus(wrong - right).mean()

    return len(pairs), loss


def fitted(problems: Sequence[Labelled], loss: str, epochs: int, seed: int) -> Lstm:
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # At this size, more threads only wait for each other.
    network = _network()
    count, loss_on = {"balanced": _balanced, "pairwise": _pairwise}[loss](network, problems)
    optimiser = torch.optim.Adam(network.parameters(), _RATE)
    for _ in range(epochs):
        for batch in torch.randperm(count).chunk(-(-count // _BATCH)):
            optimiser.zero_grad()
            torch.autograd.backward(loss_on(batch.tolist()))
            optimiser.step()
    return Lstm(network)
