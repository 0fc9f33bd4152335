"""The worker's modules, joined into a few files, since importing Lean takes as long as one module.

Which modules share a file depends only on their imports, so an edit leaves the other files alone.
"""

import functools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sidelemma_lean import worker_sources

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
_MOST_MODULES, _SIDE_BY_SIDE = 6, 3
_IMPORT = re.compile(r"^import .*", re.MULTILINE)
_PRIVATE_NAMES = "run_cmd Lean.modifyEnv (·.setMainModule `{})"
"""Lean makes private names from that of the module, so this keeps those of two modules apart."""


@dataclass(frozen=True)
class Bundle:
    name: str
    modules: tuple[str, ...]
    """Each comes after those that it imports."""

    @property
    def is_busy(self) -> bool:
        """Optimising is slow, and only these spend their time in our code and not in Lean's."""
        return self.modules[0].endswith(_BUSY_MODULES)


@dataclass(frozen=True)
class Joined:
    text: str
    starts: Sequence[tuple[str, int]]
    """Each module, with the number of lines before it."""

    def place_of(self, line: int) -> tuple[str, int]:
        """The module that has this line of the text, and the line there. Both count from 1."""
        earlier = [(module, start) for module, start in self.starts if start < line]
        module, start = earlier[-1] if earlier else self.starts[0]
        return module, line - start


def joined(name: str, modules: Sequence[str], imports: Iterable[str]) -> Joined:
    """The text of the bundle `name` with just these modules. `imports` are other bundles."""
    lines, starts = [" ".join(f"import {other}" for other in ["Lean", *imports])], []
    for module in modules:
        lines += [_PRIVATE_NAMES.format(module), "section"]
        starts.append((module, len(lines)))
        lines += [*_IMPORT.sub("", worker_sources.modules()[module]).split("\n"), "end"]
    return Joined("\n".join([*lines, _PRIVATE_NAMES.format(name), ""]), starts)


def _most_awaited_first(modules: Collection[str]) -> list[str]:
    """By the longest chain of modules that wait for each. So imports come before their users."""
    imports = {module: worker_sources.imports_of(module) for module in modules}

    @functools.cache
    def chain(module: str) -> int:
        return 1 + max((chain(user) for user in modules if module in imports[user]), default=0)

    return sorted(sorted(modules), key=chain, reverse=True)


def _packed(modules: Collection[str]) -> Iterator[tuple[str, ...]]:
    """In rounds, whose bundles do not import each other."""
    waiting = _most_awaited_first(modules)
    while waiting:
        unbuilt = set(waiting)
        for _ in range(_SIDE_BY_SIDE):
            bundle: list[str] = []
            for module in waiting:
                is_ready = unbuilt.intersection(worker_sources.imports_of(module)) <= set(bundle)
                is_alike = len({one.endswith(_BUSY_MODULES) for one in [*bundle, module]}) == 1
                if is_ready and is_alike and len(bundle) < _MOST_MODULES:
                    bundle.append(module)
            waiting = [module for module in waiting if module not in bundle]
            if bundle:
                yield tuple(bundle)


def bundles() -> list[Bundle]:
    """Each comes after those that it imports, and those of the worker for checks come first."""
    main, everything = {worker_sources.MAIN}, set(worker_sources.modules())
    for_checks = worker_sources.needed_by(worker_sources.FOR_CHECKS)
    stages = [for_checks - main, everything - for_checks, main]
    packed = [modules for stage in stages for modules in _packed(stage)]
    return [Bundle(f"Bundle{number}", modules) for number, modules in enumerate(packed)]
