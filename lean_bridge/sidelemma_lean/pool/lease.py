"""A job's use of a back end. It gives the process back whenever it has to wait for a model."""

import contextlib
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager
from typing import Any, Concatenate, ParamSpec, TypeVar

from sidelemma_lean.backend import (
    Assisting,
    Auditing,
    Backend,
    Dissecting,
    Mending,
    Reading,
    Searching,
)
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.pool.choice import Process

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _request(
    method: Callable[Concatenate[Any, _P], Coroutine[Any, Any, _R]],
) -> Callable[Concatenate["Lease", _P], Coroutine[Any, Any, _R]]:
    """The same request, to whichever process the lease has when it is made."""

    async def forward(lease: "Lease", /, *arguments: _P.args, **named: _P.kwargs) -> _R:
        answer: _R = await lease.request(method.__name__, *arguments, **named)
        return answer

    return forward


class Lease:
    """Every request carries its text, so the next one may go to another process."""

    def __init__(
        self, borrow: Callable[[], AbstractAsyncContextManager[Process]], setup: Setup, version: str
    ) -> None:
        self.setup = setup
        self.version = version
        """Changes with the toolchain and with the back end's own code."""
        self._borrow, self._borrowed = borrow, contextlib.AsyncExitStack()
        self._latest: Process | None = None
        self._is_held = False

    @property
    def backend(self) -> Backend:
        return self

    async def hold(self) -> Process:
        if not (self._is_held and self._latest):
            self._latest = await self._borrowed.enter_async_context(self._borrow())
            self._is_held = True
        return self._latest

    async def request(self, name: str, /, *arguments: Any, **named: Any) -> Any:
        return await getattr(await self.hold(), name)(*arguments, **named)

    async def release(self) -> None:
        self._is_held = False
        await self._borrowed.aclose()

    holes = _request(Reading.holes)
    finished_proofs = _request(Reading.finished_proofs)
    inspect = _request(Reading.inspect)
    dependencies = _request(Reading.dependencies)
    messages = _request(Reading.messages)
    goals_at = _request(Reading.goals_at)
    contents = _request(Reading.contents)
    describe = _request(Searching.describe)
    attempt = _request(Searching.attempt)
    search_library = _request(Searching.search_library)
    load_premises = _request(Searching.load_premises)
    explore = _request(Searching.explore)
    furthest = _request(Searching.furthest)
    diagnose = _request(Searching.diagnose)
    planned = _request(Searching.planned)
    lifted = _request(Searching.lifted)
    suggestions = _request(Searching.suggestions)
    fingerprints = _request(Searching.fingerprints)
    find_counterexample = _request(Searching.find_counterexample)
    rescue = _request(Searching.rescue)
    is_vacuous = _request(Searching.is_vacuous)
    audit = _request(Auditing.audit)
    audit_repair = _request(Auditing.audit_repair)
    audit_negation = _request(Auditing.audit_negation)
    decide = _request(Auditing.decide)
    elaborate = _request(Auditing.elaborate)
    judge = _request(Auditing.judge)
    compile = _request(Auditing.compile)
    outline = _request(Assisting.outline)
    examine = _request(Assisting.examine)
    setting = _request(Assisting.setting)
    relevant = _request(Assisting.relevant)
    lookup = _request(Assisting.lookup)
    show = _request(Assisting.show)
    faults = _request(Mending.faults)
    tree = _request(Mending.tree)
    parse = _request(Mending.parse)
    near_names = _request(Mending.near_names)
    fitting = _request(Mending.fitting)
    backward_options = _request(Mending.backward_options)
    unfolded = _request(Mending.unfolded)
    declaring = _request(Dissecting.declaring)
    theorems = _request(Dissecting.theorems)
    anatomy = _request(Dissecting.anatomy)
    blocks = _request(Dissecting.blocks)
    instead = _request(Dissecting.instead)
