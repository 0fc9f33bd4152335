"""The commands and their flags. This imports nothing heavy, so that `--help` is quick."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from sidelemma import __version__
from sidelemma.cli import examples
from sidelemma.cli.batch_arguments import FORMATS, add_batch_commands, add_report
from sidelemma.cli.step_arguments import add_step_commands
from sidelemma.mcp.assistants import ASSISTANTS

_BLUEPRINT_MODES = {
    "--prove": "go on to prove the open lemmas, or a document's ready statements",
    "--extract": "only make each sorry's goal a lemma",
    "--show": "only show the graph as it is",
}


class _WorkerVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from sidelemma_lean.worker_sources import worker_version

        print(worker_version())
        parser.exit()


def _switch(parser: argparse.ArgumentParser, flag: str, description: str) -> None:
    parser.add_argument(flag, action="store_true", default=None, help=description)


def _common(formats: Sequence[str]) -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("--format", choices=formats, default="text", help="how to print the results")
    add("--time", type=float, metavar="SECONDS", help="search time for each sorry (default 10)")
    add("--jobs", type=int, metavar="N", help="Lean processes to use at once (default 1)")
    _switch(common, "--build", "let Lake build imports that are missing or out of date")
    _switch(common, "--allow-native", "admit native evaluation, as in bv_decide")
    _switch(common, "--no-model", "call no language model")
    add(
        "--no-cache", dest="cache", action="store_false", default=None, help="ignore stored results"
    )
    add("--model", metavar="NAME", help="use this model: Claude's name, or openai:NAME")
    add("--max-cost", type=float, metavar="USD", help="use a model, for at most this (default 2)")
    add("--preset", metavar="NAME", help="such as ax-prover, leap, magenta, safe or goedel-prover")
    add("--log", metavar="FILE", help="where to write the run log of a model's calls")
    add("--replay", metavar="FILE", help="take the replies from a run log, and call no model")
    return common


def _from_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number from 1")
    return int(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="sidelemma",
        description="Fill Lean 4 sorries with certified proofs.",
        epilog=examples.overview(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"sidelemma {__version__}")
    top.add_argument(
        "--worker-version",
        action=_WorkerVersion,
        nargs=0,
        default=argparse.SUPPRESS,
        help="show the hash of the Lean worker's source, as for the key of a cache, and exit",
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, common: bool = True) -> argparse.ArgumentParser:
        parents = [_common(FORMATS.get(name, ("text", "json")))] if common else []
        return commands.add_parser(
            name,
            help=summary,
            description=summary,
            parents=parents,
            epilog=examples.of(name),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    prove = command("prove", "fill sorries, and print a diff unless --write is given")
    prove.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    prove.add_argument("--line", type=_from_one, metavar="N", help="only the sorries on line N")
    prove.add_argument(
        "--decl", metavar="NAME", help="only those of this declaration, by full name"
    )
    _switch(prove, "--write", "write the proofs into the files")
    _switch(prove, "--diff", "print the diff even with --write")
    _switch(prove, "--allow-conditional", "also use proofs that rest on other sorries")
    _switch(prove, "--trace", "show each rule that the search tries, its cost and its outcome")

    verify = command("verify", "check that AFTER is an honest completion of BEFORE")
    verify.add_argument("paths", nargs="+", type=Path, metavar="AFTER", help="a file or a folder")
    verify.add_argument(
        "--against", required=True, metavar="BEFORE", help="a file or a git revision"
    )
    verify.add_argument("--decl", metavar="NAME", help="default: each one that had a sorry")

    add_batch_commands(command, prove, verify)

    plan = command("blueprint", "break a theorem into lemmas, or check a LaTeX blueprint")
    plan.add_argument("path", type=Path, metavar="FILE", help="the theorem's file, or a .tex")
    target = plan.add_mutually_exclusive_group()
    target.add_argument("--decl", metavar="NAME", help="the theorem, by its full name")
    target.add_argument("--line", type=_from_one, metavar="N", help="only the sorry on line N")
    _switch(plan, "--write", "write the lemmas into the file, or mend the document")
    _switch(plan, "--ready", "list and test what a document has ready to be worked on")
    add_report(plan, "blueprint")
    mode = plan.add_mutually_exclusive_group()
    for flag, description in _BLUEPRINT_MODES.items():
        mode.add_argument(flag, action="store_true", help=description)
    plan.add_argument(
        "--export",
        type=Path,
        metavar="OUT",
        help="also write the graph, as .tex, .mmd, .md, .json or .html",
    )

    explain = command("explain", "say of each error whether it is in the mathematics or the Lean")
    explain.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    explain.add_argument("--line", type=_from_one, metavar="N", help="only the declaration there")
    _switch(explain, "--write", "apply the certified repairs")

    solve = command("solve", "take a problem in words to an answer, a statement and a proof")
    solve.add_argument("path", type=Path, metavar="PROBLEM_FILE", help="text, or a .jsonl set")
    solve.add_argument("--out", type=Path, metavar="FOLDER", help="where the .lean files go")

    add_step_commands(command)

    measure = command("eval", "measure how much is proved; no file is changed")
    measure.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    _switch(measure, "--blank", "take away the proof of each finished theorem in turn, and try it")
    _switch(measure, "--examples", "like --blank, but for each `example` too")
    measure.add_argument("--sample", type=_from_one, metavar="N", help="at most N tasks a file")
    for searching in (prove, measure):
        searching.add_argument(
            "--avoid-rule",
            dest="avoid_rules",
            action="append",
            metavar="NAME",
            help="switch off this rule of the search; may be repeated",
        )

    doctor = command("doctor", "check the set-up, and say how to mend it")
    doctor.add_argument(
        "path",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="PATH",
        help="a file or a folder (default .)",
    )

    lsp = command("lsp", "run the language server on standard input and output", common=False)
    lsp.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # clients add it

    mcp = command("mcp", "offer the Lean tools to an MCP client on standard input and output")
    serve = command("serve", "keep Lean processes warm for the other commands, until stopped")
    install = command(
        "install", "give a project's AI assistants the skill and the tools", common=False
    )
    for serving in (mcp, serve, install):
        serving.add_argument(
            "path",
            nargs="?",
            type=Path,
            default=Path(),
            metavar="FOLDER",
            help="the project (default .)",
        )
    install.add_argument(
        "--assistant",
        action="append",
        choices=ASSISTANTS,
        help="may be repeated (default those that the project has files of, or claude and codex)",
    )
    _switch(install, "--write", "write the files")
    return top
