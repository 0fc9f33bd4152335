"""Print the folder of a `lean` to use: the user's own, or else conda-forge's in our cache."""

import asyncio
import sys
from pathlib import Path

import conda_forge

from sidelemma_lean.lake.toolchain import find_lean

VERSION = "4.33.0"


async def provide() -> Path:
    if lean := find_lean():
        return Path(lean).parent
    print("No Lean on PATH or in ~/.elan: using conda-forge's", file=sys.stderr)
    notice = f"Lean {VERSION} (3.7 GB, once)"
    return await conda_forge.provide(f"lean-{VERSION}", f"lean4=={VERSION}", notice) / "bin"


if __name__ == "__main__":
    print(asyncio.run(provide()))
