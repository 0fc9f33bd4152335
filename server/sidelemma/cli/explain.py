"""`sidelemma explain`."""

import asyncio
import sys
from argparse import Namespace
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

from sidelemma import api
from sidelemma.api import Explanation, Models, Repair, Snapshot
from sidelemma.cli.common import models_for, pool_for, print_json, settings_for
from sidelemma.cli.reports import writer_for
from sidelemma.cli.terminal import Display, write
from sidelemma.output import explanations, files, report
from sidelemma_lean.words import counted


async def _explain(options: Namespace) -> tuple[list[tuple[Path, Explanation]], Models]:
    paths, found = files.lean_files(options.paths), []
    async with AsyncExitStack() as stack:
        display, settings = stack.enter_context(Display()), settings_for(paths[0], options)
        models = await stack.enter_async_context(models_for(settings, display))
        pool = await stack.enter_async_context(pool_for(settings, display))
        writer = stack.enter_context(writer_for(options, pool, display))
        for path in paths:
            writer.open(given := Snapshot.read(path))
            search = api.explain(
                pool,
                given,
                settings_for(path, options),
                within=given.line(options.line) if options.line else None,
                models=models,
                listener=display.listen,
                apply=writer.apply,
            )
            async with aclosing(search) as results:
                async for one in results:
                    found.append((path, one))
                    if options.format == "text":
                        for line, style in explanations.lines(path, one):
                            display.write(line, style)
            display.finish(path)
    return found, models


def run(options: Namespace) -> int:
    found, models = asyncio.run(_explain(options))
    repaired = sum(isinstance(one.repair, Repair) for _, one in found)
    if options.format == "json":
        entries = [explanations.as_json(path, one) for path, one in found]
        print_json(results=entries, **report.usage_json(models))
    else:
        ending = "written" if options.write else "that --write applies"
        causes = f"{counted(len(found), 'cause')} of errors"
        repairs = f"; {repaired} with a repair {ending}" if repaired else ""
        write(causes + repairs if found else "no errors", "bold")
    if (lacking := models.lacking) and any(one.basis == "default" for _, one in found):
        write(f"With {lacking} set, a model would judge the rest.", "dim", sys.stderr)
    return int(len(found) > (repaired if options.write else 0))
