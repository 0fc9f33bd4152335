"""`sidelemma doctor`."""

import asyncio
import platform
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sidelemma import __version__
from sidelemma.api import SidelemmaError
from sidelemma.cli.common import pool_for, print_json, settings_for
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.doctor import STEPS, findings
from sidelemma.output import files


async def _examine(options: Namespace) -> list[dict[str, object]]:
    def sources() -> Iterator[Path]:
        yield from files.lean_files([options.path])

    probe = options.path / "Doctor.lean" if options.path.is_dir() else options.path
    checks: list[dict[str, object]] = []
    with Display() as display:
        try:
            settings = replace(settings_for(probe, options), share=False)
            async with pool_for(settings, display) as pool:
                async for detail in findings(pool, probe, sources(), settings, display.notice):
                    checks.append({"check": STEPS[len(checks)], "ok": True, "detail": detail})
        except SidelemmaError as error:
            checks.append({"check": STEPS[len(checks)], "ok": False, "detail": str(error)})
    return checks


def run(options: Namespace) -> int:
    if not options.path.exists():
        raise SidelemmaError(f"{options.path} does not exist. Give a .lean file or a folder.")
    checks = asyncio.run(_examine(options))
    if options.format == "json":
        print_json(results=checks)
    else:
        write(f"sidelemma {__version__} on Python {platform.python_version()}", "bold")
        for check in checks:
            mark, style = ("ok    ", "green") if check["ok"] else ("FAILED", "red")
            write(f"{mark} {check['check']}: {check['detail']}", style)
    return 0 if all(check["ok"] for check in checks) else 2
