"""`sidelemma verify`."""

import asyncio
from argparse import Namespace
from itertools import groupby
from pathlib import Path

from sidelemma.api import SidelemmaError, Snapshot, Verdict
from sidelemma.cli.common import pool_for, settings_for
from sidelemma.cli.reports import publish, require_report_files
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.common.git import Commit
from sidelemma.jobs.verify.project import Verdicts, Verification
from sidelemma.output import files
from sidelemma.output.ci.notes import Report
from sidelemma.output.report import NOT_REPLAYED, verdict_json


def _revision(name: str, near: Path) -> Commit:
    try:
        return Commit.named(name, near)
    except SidelemmaError as error:
        raise SidelemmaError(f"--against {name} names no file, and {error}") from error


async def _verify(options: Namespace, original: Path | None) -> Verdicts:
    paths = files.lean_files(options.paths)
    before = Snapshot.read(original) if original else _revision(options.against, paths[0])
    settings = settings_for(original or paths[0], options)
    with Display() as display:
        async with pool_for(settings, display, only_checks=True) as pool:
            review = Verification(pool, settings, display, options.decl)
            if isinstance(before, Snapshot):
                return await review.submissions(paths, before)
            return await review.changes(options.paths, paths, before)


def _print(path: Path, verdict: Verdict) -> None:
    name = f" {verdict.declaration}" if verdict.declaration else ""
    weaker = "" if verdict.is_replayed else f"; {NOT_REPLAYED}"
    if not verdict.accepted:
        write(f"{path}: rejected{name}: {verdict.reason}", "red")
    elif name:
        axioms = ", ".join(verdict.axioms) or "none"
        write(f"{path}: accepted{name} (axioms: {axioms}){weaker}", "green")
    else:
        write(f"{path}: accepted: its declarations say what they did{weaker}", "green")


def _marks(verdicts: Verdicts) -> list[dict[str, object]]:
    """A file that is rejected as a whole is marked out of as many as the others."""
    marks = [
        (path, [v.accepted for _, v in own]) for path, own in groupby(verdicts, lambda v: v[0])
    ]
    targets = max(len(own) for _, own in marks)
    return [{"file": str(path), "accepted": sum(own), "of": targets} for path, own in marks]


def run(options: Namespace) -> int:
    require_report_files(options)
    against = Path(options.against)
    original = against if against.is_file() or against.suffix.lower() == ".lean" else None
    verdicts = asyncio.run(_verify(options, original))
    more: dict[str, object] = {"accepted": all(verdict.accepted for _, verdict in verdicts)}
    marks = _marks(verdicts) if original else []
    if len(marks) > 1:
        more["submissions"] = marks
    if options.format == "text":
        for path, verdict in verdicts:
            _print(path, verdict)
        if len(marks) > 1:
            write("".join("\n{accepted}/{of}  {file}".format(**mark) for mark in marks), "bold")
    report = Report("verify", [verdict_json(*pair) for pair in verdicts], more)
    return publish(report, options, is_printed=options.format == "text")
