"""`sidelemma train`: a scorer from labelled runs."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sidelemma.api import SidelemmaError
from sidelemma.cli.common import print_json, settings_for
from sidelemma.cli.terminal import Display, write
from sidelemma.core.events import Trying
from sidelemma.output.replacing import write_whole
from sidelemma.output.steps.runs import labelled_in
from sidelemma.reasoning.scoring import weights
from sidelemma.reasoning.scoring.choice import Method
from sidelemma.reasoning.scoring.scorer import Labelled, Scorer
from sidelemma.reasoning.scoring.stored import is_lstm
from sidelemma.reasoning.scoring.training import train


def _fit(options: Namespace) -> Callable[[Sequence[Labelled]], Scorer]:
    if not is_lstm(options.out):
        return weights.fitted
    if options.epochs < 1 or not 0 <= options.seed < 2**32:
        raise SidelemmaError("--epochs must be from 1, and --seed from 0 to 4294967295.")
    from sidelemma.reasoning.scoring import lstm

    return partial(lstm.fitted, loss=options.loss, epochs=options.epochs, seed=options.seed)


def run(options: Namespace) -> int:
    out: Path = options.out
    if out.suffix.lower() not in (".json", ".safetensors") or not out.parent.is_dir():
        raise SidelemmaError("--out must be a .json or .safetensors file in a folder that exists.")
    if out.resolve() in (path.resolve() for path in options.paths):
        raise SidelemmaError(f"{out} is one of the runs. Name another file with --out.")
    settings, fit = settings_for(out, options), _fit(options)
    problems = [problem for path in options.paths for problem in labelled_in(path)]
    with Display() as display:
        display.listen(Trying(out, "training"))
        method = Method(settings.combination, pools=settings.pool_answers)
        trained = train(problems, fit, method, options.seed)
    try:
        write_whole(out, trained.scorer.saved(trained.alpha))
    except OSError as error:
        raise SidelemmaError(f"cannot write {out}: {error.strerror}. Name another file.") from error
    if options.format == "json":
        facts = {name: value for name, value in vars(trained).items() if name != "scorer"}
        print_json(file=str(out), **facts)
        return 0
    alpha = "" if trained.alpha is None else f", with α = {trained.alpha:g}"
    write(f"Trained on {trained.training:,} problems{alpha}. Use it with --scorer {out}.")
    write(f"A right solution is chosen, on the other {trained.validation:,}:")
    for name, share in trained.accuracy.items():
        write(f"  {name:<9}{share:>7.1%}")
    return 0
