"""`leanchecker`, which comes with Lean and replays built modules with none of our code."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from sidelemma_lean.backend.findings import Error
from sidelemma_lean.errors import LeanStopped, SidelemmaError
from sidelemma_lean.lake.artifacts import built_parts
from sidelemma_lean.lake.building import Build
from sidelemma_lean.lake.modules import Module
from sidelemma_lean.lake.paths import module_name, module_path
from sidelemma_lean.lake.project import BUILT_PARTS, Project
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.running import process
from sidelemma_lean.source.text import Position


def program(toolchain: Toolchain) -> Path:
    if found := shutil.which("leanchecker", path=toolchain.prefix / "bin"):
        return Path(found)
    raise SidelemmaError(f"{toolchain.name} has no `leanchecker`. Run `check` without it.")


def _builds(build: Build) -> dict[str, Sequence[Path]]:
    """By the names of their modules, as in `Some/Module`."""
    found = {module_path(name): built_parts(of) for name, of in build.lake["importArts"].items()}
    return found | {min(module.names, key=len): parts for module, parts in build.current.items()}


def _lay_out(builds: Mapping[str, Sequence[Path]], folder: Path) -> None:
    """`leanchecker` finds a build by its name, and Lake's artifact cache keeps it under a hash.

    Lean looks for all the modules of one library in one folder.
    """
    cached = (name for name, parts in builds.items() if not parts[0].match(f"{name}.olean"))
    libraries = {name.partition("/")[0] for name in cached}
    for name in (name for name in builds if name.partition("/")[0] in libraries):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for part, suffix in zip(builds[name], BUILT_PARTS, strict=False):
            try:
                (folder / f"{name}{suffix}").hardlink_to(part)
            except OSError:
                shutil.copyfile(part, folder / f"{name}{suffix}")


async def _objection(checker: Path, project: Project, module: Module, folder: str) -> Error | None:
    path = os.pathsep.join([folder, project.environment.get("LEAN_PATH", "")])
    command = [str(checker), module_name(min(module.names, key=len))]
    environment = {**project.environment, "LEAN_PATH": path}
    try:
        done = await process.run(command, project.home, environment, "", project.load_seconds)
    except LeanStopped as error:
        return Error(None, f"{error}. If it is only slow, raise `load_time`.")
    if done.code:
        return Error(Position(1, 1), f"leanchecker rejects it: {done.last_words}")
    return None


async def objections(
    checker: Path, project: Project, modules: Sequence[Module], build: Build
) -> list[tuple[Module, Error]]:
    """One module at a time, since it would load all that it is given at once."""
    unbuilt = Error(None, "leanchecker reads builds, and no library holds this file")
    found = []
    with tempfile.TemporaryDirectory(prefix="sidelemma-") as folder:
        _lay_out(_builds(build), Path(folder))
        for module in (module for module in modules if module not in build.broken):
            if module not in build.current:
                found.append((module, unbuilt))
            elif error := await _objection(checker, project, module, folder):
                found.append((module, error))
    return found
