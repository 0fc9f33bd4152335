"""`sidelemma mcp`: the MCP server, on standard input and output."""

import asyncio
import logging
import sys
from argparse import Namespace

from sidelemma.api import Pool, SidelemmaError
from sidelemma.cli.common import settings_for
from sidelemma.mcp.server import serve
from sidelemma.mcp.workspace import Workspace
from sidelemma_lean.lake.paths import home_of


async def _serve(options: Namespace) -> None:
    root = home_of(options.path / "Any.lean").resolve()
    settings = settings_for(root / "Any.lean", options)
    async with Pool(settings.jobs + 1) as pool:
        pool.limit(settings.load_time, settings.idle_time, settings.memory_limit)
        # A call chooses a model by its argument `use_model`, and gets none without it.
        await serve(Workspace(root, pool, lambda path: settings_for(path, options, use_model=True)))


def run(options: Namespace) -> int:
    if not options.path.is_dir():
        raise SidelemmaError(f"{options.path} is not a folder. Give the folder of a Lean project.")
    logging.basicConfig(stream=sys.stderr, level=logging.ERROR)
    asyncio.run(_serve(options))
    return 0
