"""Search on a Dask cluster. The coordinator certifies whatever comes back."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sidelemma import __version__
from sidelemma.api import Pool, Settings, SidelemmaError, Snapshot, Span
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.prove.buffer import InMemory
from sidelemma.jobs.prove.filling import Effort, Filling, Slot
from sidelemma.jobs.prove.memory import Uncertified, uncertified
from sidelemma_lean.lake.paths import home_of, project_root, real

_CONNECT_SECONDS = 10
_ABSENCE_SECONDS = 30
"""How long a task may wait while the cluster has no worker at all."""
_POLL_SECONDS = 1

_pools: dict[str, Pool] = {}
"""On a worker: its Lean processes, which stay warm from one task to the next."""


@dataclass(frozen=True)
class _Task:
    """All the open holes of one file."""

    version: str
    root: Path | None
    name: Path
    """From the project's root, if there is one."""
    text: str
    spans: tuple[Span, ...]
    settings: Settings


def _path_here(task: _Task) -> Path:
    if task.root is None:
        return task.name
    for root in (task.root, Path.cwd()):
        if project_root(root) == real(root) and (root / task.name).is_file():
            return root / task.name
    raise SidelemmaError(f"it has no checkout of the project in {task.root} or in {Path.cwd()}")


async def _search(task: _Task) -> dict[Span, tuple[Uncertified | None, float]]:
    """This runs on a worker. It writes nothing, builds nothing and calls no model."""
    from distributed import get_worker

    if task.version != __version__:
        raise SidelemmaError(f"it has sidelemma {__version__}, not {task.version}")
    worker = get_worker()
    if worker.id not in _pools:
        _pools[worker.id] = Pool(
            worker.state.nthreads, task.settings.load_time, megabytes=task.settings.memory_limit
        )
    filling = Filling(InMemory(Snapshot(_path_here(task), task.text)))
    filling.choose(task.spans)
    settings = replace(task.settings, build=False, allow_conditional=False, jobs=1)
    return {
        slot.span: (uncertified(slot.outcome, slot.warnings), slot.seconds)
        async for slot in filling.advance(Context(_pools[worker.id], settings), Effort.SEARCH)
    }


class Cluster:
    def __init__(self, client: Any, notify: Callable[[str], None]) -> None:
        self._client, self._notify = client, notify
        self._deserted = asyncio.create_task(self._until_deserted())

    async def _until_deserted(self) -> None:
        waited = 0
        with contextlib.suppress(OSError, AttributeError):  # The scheduler itself has gone.
            while waited < _ABSENCE_SECONDS:
                waited = 0 if await self._client.nthreads() else waited + _POLL_SECONDS
                await asyncio.sleep(_POLL_SECONDS)

    async def _submitted(self, task: _Task) -> Any:
        """Dask runs a task again elsewhere if its worker dies."""
        if not self._deserted.done():
            future = self._client.submit(_search, task, pure=False)
            answer = asyncio.ensure_future(future.result())
            try:
                await asyncio.wait([answer, self._deserted], return_when=asyncio.FIRST_COMPLETED)
                if answer.done() and not answer.cancelled():
                    return answer.result()
            finally:
                answer.cancel()
                future.release()
        raise SidelemmaError("no worker can be reached")

    async def search(self, snapshot: Snapshot, slots: Sequence[Slot], settings: Settings) -> None:
        root = project_root(snapshot.path) and home_of(snapshot.path)
        name = real(snapshot.path).relative_to(root) if root else real(snapshot.path)
        spans = tuple(filter(None, (slot.anchor.now for slot in slots)))
        try:
            found = await self._submitted(
                _Task(__version__, root, name, snapshot.text, spans, settings)
            )
        except Exception as error:  # Whatever a worker raises comes back as it is.
            self._notify(f"The cluster failed on {snapshot.path}, so it is searched here: {error}")
            return
        for slot in slots:
            slot.from_elsewhere, seconds = found.get(slot.anchor.now, (None, 0))
            slot.seconds += seconds

    def close(self) -> None:
        self._deserted.cancel()


@contextlib.asynccontextmanager
async def connected(address: str, notify: Callable[[str], None]) -> AsyncIterator[Cluster]:
    try:
        from distributed import Client
    except ImportError as error:
        raise SidelemmaError(
            "--scheduler needs Dask. Install sidelemma with its `cluster` extra, "
            "or run `pip install distributed`."
        ) from error
    try:
        client = await Client(  # type: ignore[no-untyped-call]
            address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError) as error:
        raise SidelemmaError(
            f"no Dask scheduler answers at {address}: {error}. "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    cluster = Cluster(client, notify)
    try:
        yield cluster
    finally:
        cluster.close()
        await client.close()
