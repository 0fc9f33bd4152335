"""`sidelemma train`: a scorer from labelled runs."""

from argparse import Namespace
from pathlib import Path

from sidelemma.api import SidelemmaError, events
from sidelemma.cli.common import print_json, settings_for
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.steps.training import trainer
from sidelemma.output.replacing import write_whole
from sidelemma.output.steps.runs import labelled_in


def run(options: Namespace) -> int:
    out: Path = options.out
    if out.suffix.lower() not in (".json", ".safetensors") or not out.parent.is_dir():
        raise SidelemmaError("--out must be a .json or .safetensors file in a folder that exists.")
    if out.resolve() in (path.resolve() for path in options.paths):
        raise SidelemmaError(f"{out} is one of the runs. Name another file with --out.")
    train = trainer(out, settings_for(out, options), options.loss, options.epochs, options.seed)
    problems = [problem for path in options.paths for problem in labelled_in(path)]
    with Display() as display:
        display.listen(events.Trying(out, "training"))
        trained = train(problems)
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
