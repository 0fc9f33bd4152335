"""Install the editors that tests/editors drives: Neovim, and with `--vscode` code-server too."""

import asyncio
import os
import shutil
import subprocess
import sys

import conda_forge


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


async def provide() -> None:
    await conda_forge.provide("nvim", "nvim==0.12.2", "Neovim")
    # conda-forge has no code-server for Windows.
    if "--vscode" in sys.argv and sys.platform != "win32":
        await conda_forge.provide("code-server", "code-server==4.114.0", "code-server")
        provide_chromium()


if __name__ == "__main__":
    asyncio.run(provide())
