"""Programs from conda-forge, each in a folder of its own in our cache."""

import subprocess
import sys
from pathlib import Path

from sidelemma_lean.cache import cache_folder, exclusive


async def _install(specs: list[str], prefix: Path) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "py-rattler"]
    subprocess.run(pip, check=True, stdout=sys.stderr)
    import rattler

    packages = await rattler.solve(
        ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    downloads = cache_folder() / "conda"
    await rattler.install(packages, prefix, cache_dir=downloads, show_progress=False)


async def provide(name: str, spec: str, notice: str) -> Path:
    """The prefix that holds the package. Safe when two processes ask at once."""
    prefix = cache_folder() / name
    finished = prefix / "installed"
    async with exclusive(cache_folder() / f"{name}.lock"):
        if not finished.exists():
            print(f"Installing {notice} in {prefix}", file=sys.stderr)
            await _install([spec], prefix)
            finished.touch()
    return prefix
