"""Compiling the worker with the user's toolchain, once."""

import asyncio
import contextlib
import functools
import graphlib
import hashlib
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from sidelemma_lean.cache import cache_folder, exclusive, is_whole, seal
from sidelemma_lean.errors import NoWorker, SidelemmaError
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.running import process
from sidelemma_lean.running.tasks import task_group
from sidelemma_lean.worker.self_test import self_test

_SOURCES = Path(__file__).parent / "lean"
_OWN_IMPORT = re.compile(r"^import (Sidelemma\.\S+)", re.MULTILINE)
_SUFFIX = ".exe" if sys.platform == "win32" else ""
_RETRY_SECONDS = 86_400
_BUSY_MODULES = (
    ".Primitives",
    ".Machine",
    ".Formulas",
    ".Terms",
    ".Patterns",
    ".Entry",
    ".Index",
    ".Rank",
)
"""Optimising is slow, and only these spend their time in our code and not in Lean's."""


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


@functools.cache
def _modules() -> dict[str, str]:
    return {
        ".".join(file.relative_to(_SOURCES).with_suffix("").parts): file.read_text("utf-8")
        for file in sorted((_SOURCES / "Sidelemma").rglob("*.lean"))
    }


def worker_version() -> str:
    return _digest(*_modules().values())


def worker_path(toolchain: Toolchain) -> Path:
    folder = cache_folder() / "worker" / _digest(str(toolchain.prefix), toolchain.version)
    return folder / f"sidelemma-worker-{worker_version()}{_SUFFIX}"


def forget_failure(toolchain: Toolchain) -> None:
    with contextlib.suppress(OSError):
        worker_path(toolchain).with_suffix(".failed").unlink()


def _raise_known_failure(record: Path) -> None:
    """Finding it out again would cost every run a minute."""
    with contextlib.suppress(OSError):
        if time.time() - record.stat().st_mtime < _RETRY_SECONDS:
            raise NoWorker(record.read_text("utf-8", "replace"))


async def _build(toolchain: Toolchain, target: Path) -> None:
    folder, record = target.parent / "build", target.with_suffix(".failed")
    try:
        built = await _Build(toolchain, folder).run()
        await self_test(built, toolchain)
    except SidelemmaError as error:
        record.write_text(str(error), "utf-8")
        raise NoWorker(str(error)) from error
    seal(target, built)
    built.replace(target)


async def ensure_worker(toolchain: Toolchain, notify: Callable[[str], None]) -> Path:
    """The worker's path. It appears there only when whole and tested, so it needs no lock."""
    target = worker_path(toolchain)
    if is_whole(target):
        return target
    _raise_known_failure(target.with_suffix(".failed"))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        notify("Compiling the Lean worker for this toolchain (once; it takes a minute or two)")
        async with exclusive(target.parent / "lock"):
            _raise_known_failure(target.with_suffix(".failed"))
            if not is_whole(target):
                await _build(toolchain, target)
    except OSError as error:
        raise NoWorker(
            f"the worker cannot be kept in {target.parent}: {error.strerror}\n"
            "Set SIDELEMMA_CACHE_DIR to a folder that can be written."
        ) from error
    return target


class _Build:
    """Modules compile in parallel, and only if they or their imports changed since last time."""

    def __init__(self, toolchain: Toolchain, folder: Path) -> None:
        self._toolchain = toolchain
        self._folder = folder
        self._environment = toolchain.environment() | {"LEAN_PATH": str(folder)}
        self._cores = asyncio.Semaphore(min(os.cpu_count() or 1, 8))

    async def run(self) -> Path:
        imports = {name: _OWN_IMPORT.findall(text) for name, text in _modules().items()}
        keys: dict[str, str] = {}
        elaborated = {name: asyncio.Event() for name in imports}
        async with task_group() as group:
            for name in graphlib.TopologicalSorter(imports).static_order():
                keys[name] = _digest(_modules()[name], *(keys[i] for i in imports[name]))
                needs = [elaborated[i] for i in imports[name]]
                group.create_task(self._compile(name, keys[name], needs, elaborated[name]))
        program = self._folder / f"worker{_SUFFIX}"
        objects = [self._output(name, ".o") for name in imports]
        await self._call("leanc", "-leanshared", "-o", program, *objects, *self._link_flags())
        return program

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

    async def _compile(
        self, module: str, key: str, needs: list[asyncio.Event], elaborated: asyncio.Event
    ) -> None:
        stamp, olean, c, obj = (self._output(module, s) for s in (".key", ".olean", ".c", ".o"))
        if (
            stamp.is_file()
            and is_whole(olean)
            and is_whole(obj)
            and stamp.read_bytes() == key.encode()
        ):
            elaborated.set()
            return
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.unlink(missing_ok=True)
        for need in needs:
            await need.wait()
        source = Path(*module.split(".")).with_suffix(".lean")
        await self._call("lean", "-o", olean, "-c", c, source)
        elaborated.set()
        level = "-O1" if module.endswith(_BUSY_MODULES) else "-O0"
        await self._call("leanc", level, "-DNDEBUG", "-c", "-o", obj, c)
        seal(olean)
        seal(obj)
        stamp.write_bytes(key.encode())

    async def _call(self, program: str, *arguments: str | Path) -> None:
        async with self._cores:
            command = [self._toolchain.program(program), *arguments]
            done = await process.run(command, _SOURCES, self._environment)
        if done.code:
            raise SidelemmaError(
                f"the worker does not compile with {self._toolchain.version}\n"
                f"{(done.stdout + done.stderr).strip()[:3000]}\n"
                "sidelemma is tested with Lean 4.33.0; use that toolchain, or report this."
            )
