"""`sidelemma serve`: warm Lean processes for the other commands, until it is stopped."""

import asyncio
from argparse import Namespace

from sidelemma.api import SidelemmaError
from sidelemma.cli.common import lending_pool, served_root, settings_for
from sidelemma.cli.terminal import Display
from sidelemma_lean.sharing.lending import is_served


async def _serve(options: Namespace) -> None:
    root, display = served_root(options.path), Display()
    if not settings_for(root / "Any.lean", options).share:
        raise SidelemmaError("the setting `share` is off, so no command would use this server.")
    if await is_served(root):
        raise SidelemmaError(f"a server runs for {root} already, and the commands use it.")
    async with lending_pool(root, options, display.notice) as pool:
        await pool.project(root / "Any.lean", settings_for(root / "Any.lean", options).build)
        async with pool.lent_in(root) as listening:
            await listening.wait()
            display.notice(f"Commands in {root} now share Lean processes. Ctrl-C ends that.")
            await asyncio.Future()


def run(options: Namespace) -> int:
    asyncio.run(_serve(options))
    return 0
