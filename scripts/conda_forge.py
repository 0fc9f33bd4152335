"""Programs from conda-forge, each in a folder of its own in our cache."""

import asyncio
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from sidelemma_lean.cache import cache_folder, exclusive

_RATTLER = "py-rattler==0.30.0"
_NOTHING_NEWER_THAN = datetime(2027, 1, 1, tzinfo=UTC)
"""Each caller pins its own package. This date pins the packages that come with it."""


async def _install(spec: str, prefix: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"],
        [spec],
        virtual_packages=rattler.VirtualPackage.detect(),
        exclude_newer=_NOTHING_NEWER_THAN,
        timestamp_policy="allow-missing",
    )
    downloads = cache_folder() / "conda"
    await rattler.install(packages, prefix, cache_dir=downloads, show_progress=False)


def _install_and_exit(spec: str, prefix: Path) -> NoReturn:
    """The process ends without shutting Python down.

    rattler's threads outlive its futures, and one that enters Python during the shutdown crashes
    the process (PyO3/pyo3-async-runtimes, issue 40). They cannot be joined, so rattler gets a
    process of its own, in which the shutdown never starts.
    """
    code = 0
    try:
        asyncio.run(_install(spec, prefix))
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        code = 1
    os._exit(code)


def _run(step: str, *arguments: str | Path) -> None:
    if code := subprocess.run([sys.executable, *arguments], stdout=sys.stderr).returncode:
        sys.exit(f"{step} failed (exit code {code}). Check the network and the free disk space.")


async def provide(name: str, spec: str, notice: str) -> Path:
    """The prefix that holds the package. Safe when two processes ask at once."""
    prefix = cache_folder() / name
    installed = prefix / "installed"
    async with exclusive(cache_folder() / f"{name}.lock"):
        if not (installed.exists() and installed.read_text("utf-8") == spec):
            print(f"Installing {notice} in {prefix}", file=sys.stderr)
            _run(f"Installing {_RATTLER} with pip", "-m", "pip", "install", "--quiet", _RATTLER)
            _run(f"Installing {spec} from conda-forge", __file__, spec, prefix)
            installed.write_text(spec, "utf-8")
    return prefix


if __name__ == "__main__":
    _install_and_exit(sys.argv[1], Path(sys.argv[2]))
