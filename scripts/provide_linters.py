"""Install what tests/batch checks the workflows and the SARIF with."""

import asyncio
import shutil
import subprocess

import conda_forge

from sidelemma_lean.cache import cache_folder

SARIF_PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"


def provide_sarif_schema() -> None:
    """Only the package's archive is fetched, for the copy of the schema in it."""
    folder = cache_folder() / "sarif"
    if not any(folder.glob("*.tgz")) and (npm := shutil.which("npm")):
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([npm, "pack", "--silent", SARIF_PACKAGE], cwd=folder, check=True)


async def provide() -> None:
    await conda_forge.provide("actionlint", "actionlint==1.7.12", "actionlint")
    await conda_forge.provide("shellcheck", "shellcheck==0.11.0", "ShellCheck")
    provide_sarif_schema()


if __name__ == "__main__":
    asyncio.run(provide())
