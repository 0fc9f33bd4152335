"""`sidelemma mcp`: the MCP server, on standard input and output."""

import asyncio
import logging
import sys
from argparse import Namespace

from sidelemma.cli.common import served_root, settings_for, shared_pool
from sidelemma.cli.terminal import Display
from sidelemma.mcp.server import serve
from sidelemma.mcp.workspace import Workspace


async def _serve(options: Namespace) -> None:
    root = served_root(options.path)
    async with shared_pool(root, options, Display().notice) as pool:
        # A call chooses a model by its argument `use_model`, and gets none without it.
        await serve(Workspace(root, pool, lambda path: settings_for(path, options, use_model=True)))


def run(options: Namespace) -> int:
    logging.basicConfig(stream=sys.stderr, level=logging.ERROR)
    asyncio.run(_serve(options))
    return 0
