"""`sidelemma merge`."""

from argparse import Namespace

from sidelemma.batch.shards import merged
from sidelemma.cli.reports import publish, require_report_files


def run(options: Namespace) -> int:
    require_report_files(options)
    return publish(merged(options.paths), options)
