"""The worker for a toolchain: compiled and tested once, then found in the cache."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean.cache import cache_folder, digest, exclusive, is_whole, seal
from sidelemma_lean.errors import NoWorker, SidelemmaError
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.worker import pruning
from sidelemma_lean.worker_sources import FOR_CHECKS, parts, worker_version

_SUFFIX = ".exe" if sys.platform == "win32" else ""
_RETRY_SECONDS = 86_400


@dataclass(frozen=True)
class BuiltWorker:
    path: Path
    missing: Mapping[str, str]
    """The parts that are left out, each with the reason, whose first line is enough to show."""


def worker_path(toolchain: Toolchain) -> Path:
    folder = cache_folder() / "worker" / digest(str(toolchain.prefix), toolchain.version)
    return folder / f"{pruning.PREFIX}{worker_version()}{_SUFFIX}"


def _kept(target: Path) -> BuiltWorker | None:
    with contextlib.suppress(OSError, ValueError):
        if is_whole(target):
            return BuiltWorker(target, json.loads(target.with_suffix(".missing").read_bytes()))
    return None


def is_unbuilt(toolchain: Toolchain) -> bool:
    """There is neither a worker, nor a record of why there can be none."""
    target = worker_path(toolchain)
    return not any(map(os.path.exists, (target, target.with_suffix(".failed"))))


def forget_failures(toolchain: Toolchain) -> None:
    """The next call tries again what was left out, be that a part or the whole."""
    target = worker_path(toolchain)
    with contextlib.suppress(OSError):
        for record in target.parent.glob(f"{target.stem}*.failed"):
            record.unlink()
        if (program := _kept(target)) and program.missing:
            target.with_suffix(".missing").unlink()


def _raise_known_failure(record: Path) -> None:
    """Finding it out again would cost every run a minute."""
    with contextlib.suppress(OSError):
        if time.time() - record.stat().st_mtime < _RETRY_SECONDS:
            raise NoWorker(record.read_text("utf-8", "replace"))


async def _build(toolchain: Toolchain, target: Path, spared: Collection[str]) -> BuiltWorker:
    from sidelemma_lean.worker.compiler import Compiler
    from sidelemma_lean.worker.self_test import self_test

    built = target.parent / "build" / f"worker{_SUFFIX}"
    try:
        missing = await Compiler(toolchain, built, spared).run()
        missing |= await self_test(built, toolchain, {*missing, *spared})
    except SidelemmaError as error:
        target.with_suffix(".failed").write_text(str(error), "utf-8")
        raise NoWorker(str(error)) from error
    target.with_suffix(".missing").write_text(json.dumps(missing), "utf-8")
    seal(target, built)
    built.replace(target)
    return BuiltWorker(target, missing)


async def ensure_worker(
    toolchain: Toolchain, notify: Callable[[str], None], only_checks: bool = False
) -> BuiltWorker:
    """It appears in the cache only when whole and tested, so finding it needs no lock.

    For `only_checks`, a smaller worker will do. The whole one is later built from its modules.
    """
    whole = worker_path(toolchain)
    target = whole.with_stem(f"{whole.stem}-checks") if only_checks else whole
    spared = [part.name for part in parts() if only_checks and part.name not in FOR_CHECKS]
    pruning.note_use(whole if whole.exists() else target)
    pruning.prune(whole)
    if program := _kept(whole) or _kept(target):
        return program
    _raise_known_failure(target.with_suffix(".failed"))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        notify("Compiling the Lean worker for this toolchain (once; it takes a minute or two)")
        async with exclusive(target.parent / "lock"):
            _raise_known_failure(target.with_suffix(".failed"))
            return _kept(whole) or _kept(target) or await _build(toolchain, target, spared)
    except OSError as error:
        raise NoWorker(
            f"the worker cannot be kept in {target.parent}: {error.strerror}\n"
            "Set SIDELEMMA_CACHE_DIR to a folder that can be written."
        ) from error
