"""The commands for informal reasoning, and their flags. This imports nothing heavy."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

_STEPS = """SOLUTIONS_FILE is text or Markdown, with labels like `Problem:` and
`Solution 2:` if it has more than one solution; or JSON Lines of
{"problem": TEXT, "solutions": [TEXT or [STEP, ...], ...]}."""


def _choice_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--combination",
        metavar="HOW",
        help="how to join the scores: product (default), sum, min, max, retrospective, prospective",
    )
    add(
        "--no-pooling",
        dest="pool_answers",
        action="store_false",
        default=None,
        help="do not add up the scores of solutions with one answer",
    )


def add_step_commands(command: Callable[..., ArgumentParser]) -> None:
    steps = command("steps", "check informal solutions step by step, and rank them")
    steps.epilog, add = f"{_STEPS}\n\n{steps.epilog}", steps.add_argument
    add("path", type=Path, metavar="SOLUTIONS_FILE", help="a file, or - for standard input")
    add(
        "--sample",
        dest="samples",
        type=int,
        metavar="N",
        help="have a model write N solutions to each problem that has none",
    )
    add("--scorer", metavar="FILE", help="a scorer that `sidelemma train` made")
    add("--prospective", metavar="FROM", help="judge or reward: ask a model for that score")
    add("--alpha", type=float, help="the weight of the retrospective score, from 0 to 1")
    _choice_flags(steps)

    train = command("train", "fit a scorer for `steps` to your own labelled runs", common=False)
    add = train.add_argument
    add("paths", nargs="+", type=Path, metavar="RUN", help="the output of `steps --format json`")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="the scorer to write: .json, or .safetensors for an LSTM",
    )
    add(
        "--loss",
        choices=["pairwise", "balanced"],
        default="pairwise",
        help="what an LSTM minimises (default pairwise)",
    )
    add(
        "--epochs",
        type=int,
        default=200,
        metavar="N",
        help="passes over the data, for an LSTM (default 200)",
    )
    add("--seed", type=int, default=0, metavar="N", help="for the random choices (default 0)")
    add("--format", choices=["text", "json"], default="text", help="how to print the results")
    _choice_flags(train)
