"""`sidelemma steps`: results are printed as they come, so memory does not grow with the file."""

import asyncio
import json
import shutil
import sys
import tempfile
from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sidelemma import api
from sidelemma.api import SidelemmaError
from sidelemma.cli.common import models_for, pool_for, settings_for
from sidelemma.cli.terminal import Display
from sidelemma.jobs.steps.job import require_model
from sidelemma.output import report
from sidelemma.output.steps import results
from sidelemma.output.steps.sources import Row, rows_in


class _JsonStream:
    """One object, with a line for each result."""

    def __init__(self, display: Display) -> None:
        self._display, self.held = display, ""

    def add(self, result: dict[str, Any]) -> None:
        opening = report.envelope(results=[]).removesuffix("]}")
        self._display.write(f"{self.held}," if self.held else opening)
        self.held = json.dumps(result, ensure_ascii=False)

    def close(self, **more: object) -> None:
        self._display.write(f"{self.held}\n], {json.dumps(more, ensure_ascii=False)[1:]}")


async def _check(options: Namespace, file: Path, place: Path) -> int:
    samples, is_json = options.samples is not None, options.format == "json"
    deque(rows_in(file, samples), 0)  # A bad row stops the job before any is paid for.
    settings, tally = settings_for(place, options), results.Tally()
    under_way: deque[Row] = deque()

    def exercises() -> Iterator[api.Exercise]:
        for row in rows_in(file, samples):
            under_way.append(row)
            yield row.exercise

    with Display() as display:
        stream = _JsonStream(display)
        async with models_for(settings, display) as models, pool_for(settings, display) as pool:
            if samples:
                models.choose()
                require_model(models, settings, "reasoner", "--sample")
            rankings = api.check_steps(
                pool,
                exercises(),
                place,
                settings,
                models=models,
                listener=lambda event: display.listen(replace(event, path=place)),
            )
            try:
                async with aclosing(rankings):
                    async for ranking in rankings:
                        row = under_way.popleft()
                        tally.add(result := results.as_json(row, ranking))
                        if is_json:
                            stream.add(result)
                        else:
                            where = row.where.replace(str(file), str(place))
                            for line in results.lines(replace(row, where=where), ranking):
                                display.write(*line)
            except SidelemmaError as error:
                if stream.held:
                    stream.close(error=str(error))
                raise
            display.finish(place)
            if is_json:
                stream.close(summary=tally.counts, **report.usage_json(models))
            else:
                display.write(str(tally), "bold")
                display.write(results.CAVEAT, "dim")
            if (lacking := models.lacking) and tally.counts["unformalized"]:
                display.notice(f"With {lacking} set, a model would state more of the steps.")
    return int(tally.has_findings)


@contextmanager
def _rereadable(path: Path) -> Iterator[Path]:
    """A pipe can be read only once."""
    if str(path) != "-" and not (path.is_fifo() or path.is_char_device()):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with (
            sys.stdin.buffer if str(path) == "-" else path.open("rb") as source,
            copy.open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
        try:
            yield copy
        except SidelemmaError as error:
            raise SidelemmaError(str(error).replace(str(copy), "the input")) from error


def run(options: Namespace) -> int:
    with _rereadable(options.path) as file:
        return asyncio.run(_check(options, file, file if file == options.path else Path("input")))
