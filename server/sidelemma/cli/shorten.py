"""`sidelemma shorten`."""

from argparse import Namespace
from functools import partial

from sidelemma.api import SidelemmaError
from sidelemma.cli import rewriting
from sidelemma.jobs.shorten.project import shorten_files
from sidelemma.output.ci.notes import Report
from sidelemma.output.shortenings import as_json, lines


def run(options: Namespace) -> int:
    def require_named(found: Report) -> None:
        seen = {row["declaration"] for row in found.rows}
        for name in (n for n in options.decl if not (seen & {n, None} or options.shard)):
            raise SidelemmaError(
                f"no finished theorem is named `{name}`. Give the full name, with its namespaces."
            )

    job = partial(shorten_files, declarations=options.decl)
    return rewriting.run(rewriting.Command(job, as_json, lines, require_named), options)
