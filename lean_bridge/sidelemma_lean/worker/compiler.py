"""Compiling the worker's modules, and linking those that the user's Lean accepts."""

import asyncio
import os
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean import worker_sources
from sidelemma_lean.cache import digest, is_whole, seal
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.running import process
from sidelemma_lean.running.tasks import task_group

_BUSY_MODULES = (
    ".Primitives",
    ".Machine",
    ".Formulas",
    ".Truth",
    ".Terms",
    ".Patterns",
    ".Entry",
    ".Index",
    ".Rank",
    ".Prices",
    ".Tokens",
)
"""Optimising is slow, and only these spend their time in our code and not in Lean's."""
_QUICKER = ("-Dweak.Elab.async=false", "-Dweak.compiler.check=false")
"""The modules keep the cores busy already, so threads within one only add work."""
_ERRORS_IN_SOURCE = 1
"""Lean's exit code. Any other failure, such as being killed, says nothing about the module."""


@dataclass(frozen=True)
class _Elaborated:
    key: str
    """Changes with the module and with its imports."""
    linked: frozenset[str]
    """The module, and all that it imports."""


class Compiler:
    """Modules compile in parallel, and only if they or their imports changed since last time."""

    def __init__(self, toolchain: Toolchain, program: Path, spared: Collection[str] = ()) -> None:
        """The `spared` parts are left out, and nothing is compiled that only they need."""
        self._toolchain = toolchain
        self._parts = [part for part in worker_sources.parts() if part.name not in spared]
        roots = [worker_sources.MAIN, *(part.module for part in self._parts)]
        needed = {module for root in roots for module in worker_sources.with_imports(root)}
        self._program, self._folder = program, program.parent
        self._environment = toolchain.environment() | {"LEAN_PATH": str(self._folder)}
        self._cores = asyncio.Semaphore(min(os.cpu_count() or 1, 8))
        loop = asyncio.get_running_loop()
        self._outcomes: dict[str, asyncio.Future[_Elaborated | str]] = {
            module: loop.create_future()
            for module in (needed if spared else worker_sources.modules())
        }
        """For a module that fails, why."""

    async def run(self) -> dict[str, str]:
        """Gives the parts that are left out, with the reasons. Raises if the core fails."""
        async with task_group() as group:
            for module in self._outcomes:
                group.create_task(self._compile(module))
        if isinstance(main := self._outcomes[worker_sources.MAIN].result(), str):
            raise SidelemmaError(main)
        objects = [self._output(module, ".o") for module in sorted(main.linked)]
        await self._call("leanc", "-leanshared", "-o", self._program, *objects, *self._link_flags())
        outcomes = {part.name: self._outcomes[part.module].result() for part in self._parts}
        missing = {name: why for name, why in outcomes.items() if isinstance(why, str)}
        if "search" in missing:
            return {name: why for name, why in missing.items() if not name.startswith("rules.")}
        return missing

    def _link_flags(self) -> list[str]:
        """Link as `lean` itself does, so that plugins load and the program stays small."""
        on_windows = sys.platform == "win32"
        folder = self._toolchain.prefix / ("bin" if on_windows else "lib/lean")
        # Releases split the shared library in different ways.
        names = {file.stem.removeprefix("lib") for file in folder.glob("libleanshared*")}
        libraries = [f"-l{name}" for name in ["Init_shared", *sorted(names, reverse=True)]]
        exports = [] if on_windows else ["-rdynamic", f"-Wl,-rpath,{folder}"]
        return [f"-L{folder}", *libraries, *exports]

    def _output(self, module: str, suffix: str) -> Path:
        return self._folder.joinpath(*module.split(".")).with_suffix(suffix)

    async def _compile(self, module: str) -> None:
        text, imported, outcome = worker_sources.modules()[module], [], self._outcomes[module]
        for name in worker_sources.imports_of(module):
            found = await self._outcomes[name] if name in self._outcomes else "it is spared"
            if isinstance(found, _Elaborated):
                imported.append(found)
            elif name in worker_sources.optional_imports(module):
                text = text.replace(f"import {name}\n", "\n")
            else:
                outcome.set_result(found)
                return
        key = digest(text, *(one.key for one in imported))
        elaborated = _Elaborated(key, frozenset([module]).union(*(i.linked for i in imported)))
        stamp, source, olean, ilean, c, obj = (
            self._output(module, f".{suffix}")
            for suffix in ("key", "lean", "olean", "ilean", "c", "o")
        )
        is_same = stamp.is_file() and stamp.read_bytes() == key.encode()
        if is_same and ilean.is_file() and is_whole(olean) and is_whole(obj):
            outcome.set_result(elaborated)
            return
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.unlink(missing_ok=True)
        source.write_bytes(text.encode())
        flags = (*_QUICKER, "-o", olean, "-i", ilean, "-c", c)
        if errors := await self._call("lean", *flags, source.relative_to(self._folder)):
            outcome.set_result(errors)
            return
        outcome.set_result(elaborated)
        level = "-O1" if module.endswith(_BUSY_MODULES) else "-O0"
        await self._call("leanc", level, "-DNDEBUG", "-c", "-o", obj, c)
        seal(olean)
        seal(obj)
        stamp.write_bytes(key.encode())

    async def _call(self, program: str, *arguments: str | Path) -> str | None:
        """Gives Lean's errors, if it finds any. Other failures raise."""
        async with self._cores:
            command = [self._toolchain.program(program), *arguments]
            done = await process.run(command, self._folder, self._environment)
        if not done.code:
            return None
        said, lean = (done.stdout + done.stderr).strip()[:3000], self._toolchain.name
        if program == "lean" and done.code == _ERRORS_IN_SOURCE and ": error" in done.stdout:
            return f"{Path(arguments[-1]).as_posix()} does not compile with {lean}\n{said}"
        raise SidelemmaError(f"the worker does not compile with {lean}\n{said}")
