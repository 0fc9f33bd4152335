"""Printing a report in the format that was asked for, and writing the others to their files."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping

from sidelemma.api import Pool, SidelemmaError
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.common.writer import Writer
from sidelemma.output import disk
from sidelemma.output.ci.github import annotations
from sidelemma.output.ci.markdown import markdown
from sidelemma.output.ci.notes import Report
from sidelemma.output.ci.sarif import sarif
from sidelemma.output.report import envelope

_STYLES = {"error": "red", "warning": "yellow", "notice": ""}


def _lines(report: Report) -> Iterator[tuple[str, str]]:
    for note in (notes := report.notes):
        message = note.message.replace("\n", "\n    ")
        yield f"{note.place}: {note.title}: {message}", _STYLES[note.level]
    if notes:
        yield "", ""
    yield report.summary, "bold red" if report.exit_code else "bold green"
    if report.remark:
        yield report.remark, "dim"


_FORMATS: Mapping[str, Callable[[Report], str]] = {
    "text": lambda report: "".join(f"{line}\n" for line, _ in _lines(report)),
    "json": lambda report: envelope(**report.more, results=report.rows) + "\n",
    "github": annotations,
    "sarif": sarif,
    "markdown": markdown,
    "patch": lambda report: report.patch,
}


def print_text(report: Report) -> None:
    for line, style in _lines(report):
        write(line, style)


def print_as(name: str, report: Report) -> None:
    if name == "text":
        print_text(report)
    elif text := _FORMATS[name](report):
        write(text.removesuffix("\n"))
    sys.stdout.flush()


def require_report_files(options: Namespace) -> None:
    """Before a long run, and not after it."""
    for _, path in options.report:
        if path.is_dir() or not path.parent.is_dir() or path.suffix in (".lean", ".tex"):
            raise SidelemmaError(
                f"cannot write a report to {path}. "
                "Name a file, not a Lean or LaTeX one, in a folder that exists."
            )


def formats_of(options: Namespace) -> set[str]:
    return {options.format, *(name for name, _ in getattr(options, "report", ()))}


def writer_for(options: Namespace, pool: Pool, display: Display) -> Writer:
    for_patch = "patch" in formats_of(options)
    return Writer(pool, disk if options.write else None, display.notice, for_patch=for_patch)


def publish(report: Report, options: Namespace, is_printed: bool = False) -> int:
    """Gives the exit code."""
    if not is_printed:
        print_as(options.format, report)
    for name, path in options.report:
        try:
            path.write_bytes(_FORMATS[name](report).encode(errors="backslashreplace"))
        except OSError as error:
            raise SidelemmaError(
                f"cannot write the report {path}: {error.strerror}. Name another file."
            ) from error
    return report.exit_code
