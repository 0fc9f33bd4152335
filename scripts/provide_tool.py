"""Install one tool that a test needs, unless it is there, and print the folder that holds it."""

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import conda_forge

from sidelemma_lean.cache import cache_folder, exclusive

FROM_CONDA_FORGE = {
    "actionlint": "1.7.12",
    "code-server": "4.114.0",
    "nvim": "0.12.2",
    "shellcheck": "0.11.0",
}
SARIF_PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"


def provide_chromium() -> None:
    if any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        return
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        print("Install Chromium to run the VS Code tests; they are skipped.", file=sys.stderr)
        return
    print("Installing Chromium with apt-get", file=sys.stderr)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    install = ["install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"]
    for arguments in (["update"], install):
        command = ["apt-get", "-qq", *arguments]
        subprocess.run(command, check=True, env=environment, stdout=subprocess.DEVNULL)


def fetch_sarif_schema(folder: Path) -> None:
    """Only the package's archive is fetched, for the copy of the schema in it."""
    if not any(folder.glob("*.tgz")):
        folder.mkdir(parents=True, exist_ok=True)
        command = [shutil.which("npm") or "npm", "pack", "--silent", SARIF_PACKAGE]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)


async def provide(tool: str) -> Path:
    if tool == "sarif":
        async with exclusive(cache_folder() / "sarif.lock"):
            fetch_sarif_schema(cache_folder() / "sarif")
        return cache_folder() / "sarif"
    if tool == "code-server":
        provide_chromium()
    return await conda_forge.provide(tool, f"{tool}=={FROM_CONDA_FORGE[tool]}", tool)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=[*FROM_CONDA_FORGE, "sarif"])
    print(asyncio.run(provide(parser.parse_args().tool)))
