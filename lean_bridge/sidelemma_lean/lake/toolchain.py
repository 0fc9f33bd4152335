"""Finding the Lean installation that serves a folder."""

import asyncio
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean.errors import NoLean, SidelemmaError
from sidelemma_lean.lake import elan
from sidelemma_lean.running import process

NO_LEAN = (
    "Lean 4 was not found on PATH or in ~/.elan. "
    "Install it (https://lean-lang.org/install), or add its bin folder to PATH."
)


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str
    """What `lean --version` prints, commit included."""
    variables: tuple[tuple[str, str], ...] = ()
    """What elan sets for it. Lake finds its cache of builds by these."""

    @property
    def number(self) -> str:
        """Such as `4.34.0-rc2`."""
        return re.split(r"[,)\s]", self.version.partition("version ")[2])[0]

    @property
    def name(self) -> str:
        return f"Lean {self.number}"

    @property
    def release(self) -> tuple[int, ...]:
        """Such as (4, 33, 0)."""
        return tuple(map(int, re.findall(r"\d+", self.number)[:3]))

    def program(self, name: str) -> Path:
        return self.prefix / "bin" / name

    def environment(self) -> dict[str, str]:
        environment = process.clean_environment() | dict(self.variables)
        environment["PATH"] = os.pathsep.join([str(self.prefix / "bin"), *os.get_exec_path()])
        return environment


def find_lean() -> str | None:
    """The `lean` on PATH, or else elan's: editors are often started without elan on PATH."""
    return shutil.which("lean") or shutil.which("lean", path=elan.home() / "bin")


async def toolchain_for(folder: Path) -> Toolchain:
    """The one that `lean` would run in the folder."""
    lean = find_lean()
    if lean is None:
        raise NoLean(NO_LEAN)
    variables: dict[str, str] = {}
    if elan.is_proxy(lean):
        lean, variables = elan.lean_for(folder)
    environment = process.clean_environment() | variables
    prefix, version = await asyncio.gather(
        process.run([lean, "--print-prefix"], folder, environment, seconds=600),
        process.run([lean, "--version"], folder, environment, seconds=600),
    )
    if prefix.code or version.code or "version 4" not in version.stdout:
        raise SidelemmaError(
            f"{lean} does not run as Lean 4 in {folder}: {version.last_words}\n"
            "Check the `lean-toolchain` file, or run `elan default stable`."
        )
    return Toolchain(Path(prefix.stdout.strip()), version.stdout.strip(), (*variables.items(),))
