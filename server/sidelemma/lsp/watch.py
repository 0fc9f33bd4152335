"""Noticing changes on disk that alter what an open file means."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from sidelemma.jobs.common.loading import FILE_NAME
from sidelemma.lsp.document import Document
from sidelemma_lean.lake.paths import CONFIGURATION_FILES, home_of, outlying_folders, project_root

_CONFIGURATION = (*CONFIGURATION_FILES, FILE_NAME)
_MODULE_SUFFIXES = (".lean", ".olean", ".trace")
_BUILD = (".lake", "build", "lib")


def _is_watched(parts: tuple[str, ...]) -> bool:
    """Of `.lake`, only the project's own built modules: Mathlib alone has thousands of folders."""
    if parts[0] == ".lake":
        return parts[:3] == _BUILD[: len(parts)]
    return not any(part.startswith(".") or part == "node_modules" for part in parts)


def _folders(home: Path) -> Iterator[Path]:
    is_lake = project_root(home) is not None
    for top in (home, *outlying_folders(home)):
        for name, children, _ in os.walk(top):
            yield (folder := Path(name))
            parts = folder.relative_to(top).parts
            children[:] = [child for child in children if is_lake and _is_watched((*parts, child))]


def affects(changed: set[Path], document: Document) -> bool:
    home = home_of(document.path)
    if any(home / name in changed for name in _CONFIGURATION):
        return True
    if project_root(home) is None:
        return False
    itself = Path(os.path.realpath(document.path))
    others = [path for path in changed if path != itself and path.is_relative_to(home)]
    # A new folder may hold the built imports, written before we could watch it.
    if document.findings.failure and any(path.suffix == "" for path in others):
        return True
    modules = [path.with_suffix("").parts for path in others if path.suffix in _MODULE_SUFFIXES]
    if (imports := document.findings.imports(document.current)) is None:
        return bool(modules)
    endings = {".".join(parts[start:]) for parts in modules for start in range(len(parts))}
    return any(name.replace("«", "").replace("»", "") in endings for name in imports)


class Watcher:
    def __init__(self, on_change: Callable[[set[Path]], None]) -> None:
        self._on_change = on_change
        self._tasks: dict[Path, tuple[asyncio.Task[None], asyncio.Event]] = {}

    def cover(self, files: Iterable[Path]) -> None:
        """Watches the projects of just these files."""
        homes = set(map(home_of, files))
        for home in self._tasks.keys() - homes:
            task, stop = self._tasks.pop(home)
            stop.set()  # The watching thread would otherwise hold up the server's exit for seconds.
            task.cancel()
        for home in homes - self._tasks.keys():
            stop = asyncio.Event()
            self._tasks[home] = asyncio.create_task(self._watch(home, stop)), stop

    async def _watch(self, home: Path, stop: asyncio.Event) -> None:
        try:
            while home.is_dir() and not stop.is_set():
                with contextlib.suppress(FileNotFoundError):  # A folder went as we began.
                    await self._until_folders_change(home, stop)
        except (OSError, RuntimeError) as error:
            logging.error(
                "Cannot watch %s (%s). Changes there are seen at the next save.", home, error
            )

    async def _until_folders_change(self, home: Path, stop: asyncio.Event) -> None:
        from watchfiles import Change, awatch

        folders = await asyncio.to_thread(lambda: set(_folders(home)))
        watch = awatch(*folders, recursive=False, watch_filter=None, step=200, stop_event=stop)
        async with contextlib.aclosing(watch) as batches:
            async for batch in batches:
                self._on_change({Path(name) for _, name in batch})
                added = [Path(name) for change, name in batch if change == Change.added]
                if any(path.is_dir() or path.name in _CONFIGURATION for path in added):
                    return
