"""Compiling the worker's modules, and linking those that the user's Lean accepts."""

import asyncio
import os
import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean import worker_sources
from sidelemma_lean.cache import digest, is_whole, seal
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.running import process
from sidelemma_lean.running.tasks import task_group
from sidelemma_lean.worker.bundles import Bundle, Joined, bundles, joined

_QUICKER = ("-Dweak.Elab.async=false", "-Dweak.compiler.check=false", "-Dweak.maxErrors=1")
"""The bundles keep the cores busy already, and only the first error of one counts."""
_ERRORS_IN_SOURCE = 1
"""Lean's exit code. Any other failure, such as being killed, says nothing about the module."""
_FIRST_ERROR = re.compile(r"(?ms)^\w+\.lean:(\d+)(:\d+: error.*?)(?=^\w+\.lean:|\Z)")
_MOST_SAID = 3000


@dataclass(frozen=True)
class _Elaborated:
    """A bundle."""

    name: str
    key: str
    """Changes with the bundle and with its imports."""
    linked: frozenset[str]
    """The bundle, and all that it imports."""


class Compiler:
    """Bundles compile in parallel, and only if they or their imports changed since last time."""

    def __init__(self, toolchain: Toolchain, program: Path, spared: Collection[str] = ()) -> None:
        """The `spared` parts are left out, and no bundle is compiled that only they need."""
        self._toolchain = toolchain
        self._parts = [part for part in worker_sources.parts() if part.name not in spared]
        needed = worker_sources.needed_by([part.name for part in self._parts])
        self._bundles = [one for one in bundles() if not needed.isdisjoint(one.modules)]
        self._program, self._folder = program, program.parent
        self._environment = toolchain.environment() | {"LEAN_PATH": str(self._folder)}
        self._cores = asyncio.Semaphore(min(os.cpu_count() or 1, 8))
        loop = asyncio.get_running_loop()
        self._outcomes: dict[str, asyncio.Future[_Elaborated | str]] = {
            module: loop.create_future() for one in self._bundles for module in one.modules
        }
        """For a module that fails, why."""

    async def run(self) -> dict[str, str]:
        """Gives the parts that are left out, with the reasons. Raises if the core fails."""
        self._folder.mkdir(parents=True, exist_ok=True)
        async with task_group() as group:
            for bundle in self._bundles:
                group.create_task(self._compile(bundle))
        if isinstance(main := self._outcomes[worker_sources.MAIN].result(), str):
            raise SidelemmaError(main)
        objects = [self._folder / f"{name}.o" for name in sorted(main.linked)]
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

    def _failure(self, module: str) -> str | None:
        outcome = self._outcomes[module]
        why = outcome.result() if outcome.done() else None
        return why if isinstance(why, str) else None

    def _remaining(self, bundle: Bundle) -> list[str]:
        """The modules that have not failed. One that needs a module which has, fails with it."""
        for module in bundle.modules:
            failures = filter(None, map(self._failure, worker_sources.needed_imports(module)))
            if (why := next(failures, None)) and not self._outcomes[module].done():
                self._outcomes[module].set_result(why)
        return [module for module in bundle.modules if not self._outcomes[module].done()]

    async def _imported(self, bundle: Bundle) -> list[_Elaborated]:
        imports = {name for one in bundle.modules for name in worker_sources.imports_of(one)}
        outside = sorted((imports & self._outcomes.keys()) - set(bundle.modules))
        outcomes = [await self._outcomes[name] for name in outside]
        return list(dict.fromkeys(one for one in outcomes if isinstance(one, _Elaborated)))

    async def _compile(self, bundle: Bundle) -> None:
        """A module with an error is left out, and the others are compiled again."""
        imported = await self._imported(bundle)
        while modules := self._remaining(bundle):
            await self._attempt(bundle, modules, imported)

    async def _attempt(
        self, bundle: Bundle, modules: Sequence[str], imported: Sequence[_Elaborated]
    ) -> None:
        source = joined(bundle.name, modules, [one.name for one in imported])
        key = digest(source.text, *(one.key for one in imported))
        stamp, lean, olean, ilean, c, obj = (
            self._folder / f"{bundle.name}.{suffix}"
            for suffix in ("key", "lean", "olean", "ilean", "c", "o")
        )
        is_same = stamp.is_file() and stamp.read_bytes() == key.encode()
        is_built = is_same and ilean.is_file() and is_whole(olean) and is_whole(obj)
        if not is_built:
            stamp.unlink(missing_ok=True)
            lean.write_bytes(source.text.encode())
            flags = (*_QUICKER, "-o", olean, "-i", ilean, "-c", c)
            if error := await self._call("lean", *flags, lean.name):
                self._blame(source, error)
                return
        linked = frozenset([bundle.name]).union(*(one.linked for one in imported))
        for module in modules:
            self._outcomes[module].set_result(_Elaborated(bundle.name, key, linked))
        if not is_built:
            level = "-O1" if bundle.is_busy else "-O0"
            await self._call("leanc", level, "-DNDEBUG", "-c", "-o", obj, c)
            seal(olean)
            seal(obj)
            stamp.write_bytes(key.encode())

    def _blame(self, source: Joined, error: re.Match[str]) -> None:
        module, line = source.place_of(int(error[1]))
        path, said = f"{module.replace('.', '/')}.lean", error[2].strip()[:_MOST_SAID]
        why = f"{path} does not compile with {self._toolchain.name}\n{path}:{line}{said}"
        self._outcomes[module].set_result(why)

    async def _call(self, program: str, *arguments: str | Path) -> re.Match[str] | None:
        """Gives Lean's first error, if it finds one. Other failures raise."""
        async with self._cores:
            command = [self._toolchain.program(program), *arguments]
            done = await process.run(command, self._folder, self._environment)
        if not done.code:
            return None
        error = _FIRST_ERROR.search(done.stdout)
        if program == "lean" and done.code == _ERRORS_IN_SOURCE and error:
            return error
        said = (done.stdout + done.stderr).strip()[:_MOST_SAID]
        raise SidelemmaError(f"the worker does not compile with {self._toolchain.name}\n{said}")
