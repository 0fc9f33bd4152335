"""`sidelemma eval`."""

import asyncio
import statistics
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sidelemma.api import Models, ModelUnusable, Result, SidelemmaError, Snapshot, events
from sidelemma.cli.common import models_for, pool_for, print_json, settings_for
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.prove.evaluate import evaluate
from sidelemma.output import files, report
from sidelemma.output.trace import RuleTally


class _Entry(NamedTuple):
    path: Path
    result: Result
    rules: list[str]
    """Those that found its proof."""


def _blanked(options: Namespace) -> tuple[str, ...]:
    if options.examples:
        return ("theorem", "lemma", "example")
    return ("theorem", "lemma") if options.blank else ()


async def _measure(
    options: Namespace, tally: RuleTally
) -> tuple[list[_Entry], dict[Path, str], Models]:
    paths = files.lean_files(options.paths)
    settings = settings_for(paths[0], options)
    entries: dict[Path, list[_Entry]] = {path: [] for path in paths}
    failures: dict[Path, str] = {}
    pending = iter(paths)

    def listen(event: events.Event) -> None:
        display.listen(event)
        tally.listen(event)

    async def work() -> None:
        for path in pending:
            try:
                async for result in evaluate(
                    pool,
                    Snapshot.read(path),
                    settings_for(path, options),
                    blanked=_blanked(options),
                    sample=options.sample,
                    models=models,
                    listener=listen,
                ):
                    rules = tally.count_proof(path) if result.status == "proved" else []
                    entries[path].append(_Entry(path, result, rules))
                    if options.format == "text":
                        line = f"{report.headline(path, result)} ({result.seconds:.1f} s)"
                        display.write(line, report.STYLES.get(result.status, "red"))
            except SidelemmaError as error:
                failures[path] = str(error)
                display.write(f"sidelemma: {error}", "red", sys.stderr)
                if isinstance(error, ModelUnusable):
                    failures.update(dict.fromkeys(pending, "the job stopped before this file"))
            display.finish(path)

    with Display() as display:
        async with models_for(settings, display) as models, pool_for(settings, display) as pool:
            await pool.project(paths[0], settings.build)
            await asyncio.gather(*(work() for _ in range(settings.jobs)))
    return [entry for path in paths for entry in entries[path]], failures, models


def run(options: Namespace) -> int:
    entries, failures, models = asyncio.run(_measure(options, tally := RuleTally()))
    results = [entry.result for entry in entries]
    if not results and not failures:
        remedy = "" if _blanked(options) else " With --blank, finished theorems become tasks."
        raise SidelemmaError(f"there is no task to measure.{remedy}")
    times = [result.seconds for result in results if result.status in ("proved", "refuted")]
    median = round(statistics.median(times), 2) if times else None
    if options.format == "json":
        counts = Counter(result.status for result in results)
        print_json(
            results=[report.result_json(e.path, e.result) | {"rules": e.rules} for e in entries]
            + [report.failure_json(*failure) for failure in failures.items()],
            summary={"tasks": len(results), "statuses": counts, "median_seconds": median},
            rules=tally.as_json(),
            **report.usage_json(models),
        )
    elif results:
        write("\n".join(["", *tally.table()]))
        speed = f"; median {median:g} s for those settled" if times else ""
        write(f"\n{len(results)} tasks: {report.summary(results)}{speed}", "bold")
    return 2 if failures else int(any(result.status != "proved" for result in results))
