"""The commands and flags for CI. This imports nothing heavy."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

_FOR_FINDINGS = ("text", "json", "github", "sarif", "markdown")
FORMATS = {
    "check": _FOR_FINDINGS,
    "verify": _FOR_FINDINGS,
    "prove": (*_FOR_FINDINGS, "patch"),
    "repair": (*_FOR_FINDINGS, "patch"),
    "shorten": (*_FOR_FINDINGS, "patch"),
    "blueprint": (*_FOR_FINDINGS, "patch"),
    "merge": (*_FOR_FINDINGS, "patch"),
}


def _shard(text: str) -> tuple[int, int]:
    if (match := re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)) and 1 <= int(match[1]) <= int(
        match[2]
    ):
        return int(match[1]), int(match[2])
    raise ArgumentTypeError("must be I/N, with I from 1 to N, such as 2/4")


def add_report(parser: ArgumentParser, command: str) -> None:
    def report(text: str) -> tuple[str, Path]:
        name, _, file = text.partition("=")
        if name not in FORMATS[command] or not file:
            raise ArgumentTypeError(
                f"must be FORMAT=FILE, with one of {', '.join(FORMATS[command])}"
            )
        return name, Path(file).expanduser()

    description = "also write the results to a file, in that format; may be repeated"
    parser.add_argument(
        "--report",
        type=report,
        action="append",
        default=[],
        metavar="FORMAT=FILE",
        help=description,
    )


def _add_paths(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=Path,
        default=[Path()],
        metavar="PATH",
        help="a file or a folder (default .)",
    )


def _add_gate(parser: ArgumentParser) -> None:
    _add_paths(parser)
    add = parser.add_argument
    add(
        "--baseline",
        type=Path,
        metavar="FILE",
        help="the known sorries and axioms (default sidelemma-baseline.json, if there is one)",
    )
    add(
        "--allow-axiom",
        dest="allowed_axioms",
        action="append",
        metavar="NAME",
        help="admit this axiom, in place of those in the settings; may be repeated",
    )
    add("--leanchecker", action="store_true", default=None, help="replay with Lean's checker too")


def add_batch_commands(
    command: Callable[..., ArgumentParser], prove: ArgumentParser, verify: ArgumentParser
) -> None:
    check = command("check", "fail if any declaration has or rests on a sorry, as in CI")
    _add_gate(check)
    check.add_argument(
        "--update-baseline",
        action="store_true",
        help="record the present sorries and axioms as known",
    )
    _add_gate(command("watch", "run `check` again on whatever a save affects"))

    repair = command("repair", "mend a project that no longer builds, as after a new toolchain")
    shorten = command("shorten", "find shorter proofs for finished theorems")
    for parser in (repair, shorten):
        _add_paths(parser)
        parser.add_argument("--write", action="store_true", help="write the changes into the files")
    repair.add_argument("--since", metavar="REV", help="a git revision from before the renamings")
    repair.add_argument("--sorry", action="store_true", help="put a sorry where no repair is found")
    shorten.add_argument(
        "--decl",
        action="append",
        default=[],
        metavar="NAME",
        help="only this theorem; may be repeated",
    )
    shorten.add_argument(
        "--allow-axiom",
        dest="allowed_axioms",
        action="append",
        metavar="NAME",
        help="a standard axiom that any proof may gain",
    )

    merge = command("merge", "join the JSON reports of a run's shards", common=False)
    merge.add_argument(
        "paths", nargs="+", type=Path, metavar="REPORT", help="the JSON of one shard"
    )
    merge.add_argument(
        "--format", choices=FORMATS["merge"], default="text", help="how to print the results"
    )

    add = prove.add_argument
    add("--changed-since", metavar="REV", help="only the files that differ from this git revision")
    add("--total-time", type=float, metavar="SECONDS", help="time for the whole run")
    add("--scheduler", metavar="ADDRESS", help="search on this Dask cluster")

    for parser in (check, prove, repair, shorten):
        parser.add_argument("--shard", type=_shard, metavar="I/N", help="only shard I of N")
    reporting = {"check": check, "prove": prove, "verify": verify, "merge": merge}
    for name, parser in (reporting | {"repair": repair, "shorten": shorten}).items():
        add_report(parser, name)
