"""`sidelemma repair`."""

from argparse import Namespace
from functools import partial

from sidelemma.cli import rewriting
from sidelemma.jobs.repair.project import repair_files
from sidelemma.output.explanations import repair_json, repair_lines


def run(options: Namespace) -> int:
    job = partial(repair_files, sorry=bool(options.sorry), since=options.since)
    return rewriting.run(rewriting.Command(job, repair_json, repair_lines), options)
