"""Refusing files by their size, before they are read and before Lean starts."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from sidelemma.api import SidelemmaError
from sidelemma.cli.common import settings_for
from sidelemma.jobs.common.limits import refusing_huge_files, size_refusal
from sidelemma.output import files

_WITH_A_ROW_FOR_EACH_FILE = ("prove", "repair", "shorten")


def _refusals(options: Namespace) -> dict[Path, SidelemmaError]:
    """Empty unless they leave the job with nothing to do."""
    refusals = {}
    try:
        for path in files.lean_files(getattr(options, "paths", ())):
            if not (refusal := size_refusal(path, settings_for(path, options))):
                return {}
            refusals[path] = refusal
    except (OSError, SidelemmaError):  # The command says what is wrong, in its own format.
        return {}
    return refusals


def _report(refusals: dict[Path, SidelemmaError], options: Namespace) -> int:
    from sidelemma.cli.reports import publish, require_report_files
    from sidelemma.output.ci.notes import Report, Row
    from sidelemma.output.report import failure_json

    if options.command not in _WITH_A_ROW_FOR_EACH_FILE:
        raise next(iter(refusals.values()))
    require_report_files(options)
    rows: list[Row] = [failure_json(path, str(error)) for path, error in refusals.items()]
    return publish(Report(options.command, rows), options)


def run_within_limit(run: Callable[[Namespace], int], options: Namespace) -> int:
    """A shard runs in any case, since only it can write the report that `merge` expects."""
    if not getattr(options, "shard", None) and (refusals := _refusals(options)):
        return _report(refusals, options)
    with refusing_huge_files(lambda path: settings_for(path, options)):
        return run(options)
