"""A project's targets and their settings. Lake translates a `lakefile.lean` into TOML for us."""

import os
import re
import tempfile
import tomllib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake import answers
from sidelemma_lean.lake.paths import module_path
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.running.process import Finished
from sidelemma_lean.source.lexer import code_of

Table = Mapping[str, Any]

_BEARS_ON_VERDICTS = re.compile(r"LeanArgs|ServerOptions|srcDir")
_PRECOMPILES = ("precompileModules", "precompileLibrary", "precompileImports")


def _is_beneath(module: str, root: str) -> bool:
    return f"{module}/".startswith(f"{root}/")


@dataclass(frozen=True)
class Glob:
    """Such as `Demo`, `Demo.+` or `Demo.*`."""

    stem: str
    has_itself: bool
    has_submodules: bool

    @classmethod
    def of(cls, text: str) -> Self:
        stem = module_path(re.sub(r"\.[+*]$", "", text))
        return cls(stem, not text.endswith(".+"), text.endswith((".+", ".*")))

    def matches(self, module: str) -> bool:
        if module == self.stem:
            return self.has_itself
        return self.has_submodules and _is_beneath(module, self.stem)


@dataclass(frozen=True, eq=False)
class Target:
    """A library or an executable. Modules are given as in `Some/Module`."""

    table: Table
    folder: Path
    """Where its sources are."""
    is_library: bool

    @property
    def name(self) -> str:
        return module_path(self.table.get("name", ""))

    @cached_property
    def _roots(self) -> list[str]:
        return list(self.table.get("roots", [self.table.get("root", self.table.get("name", ""))]))

    @cached_property
    def globs(self) -> list[Glob]:
        """What `lake build` starts from."""
        given = self.table.get("globs", self._roots)
        return [*map(Glob.of, [given] if isinstance(given, str) else given)]

    def _is_globbed(self, module: str) -> bool:
        return any(glob.matches(module) for glob in self.globs)

    def holds(self, module: str) -> bool:
        roots = map(module_path, self._roots if self.is_library else ())
        return self._is_globbed(module) or any(
            _is_beneath(module, root) and self._is_globbed(root) for root in roots
        )


@dataclass(frozen=True)
class Lakefile:
    path: Path
    package: Table

    @classmethod
    async def read(
        cls, home: Path, toolchain: Toolchain, lake: Callable[..., Awaitable[Finished]]
    ) -> Self:
        """Lake has loaded the lakefile already, so it is well formed."""
        if not (script := home / "lakefile.lean").is_file():
            path = home / "lakefile.toml"
            return cls(path, tomllib.loads(path.read_text("utf-8", "replace")))
        if (package := answers.recall("lakefile", home, toolchain)) is None:
            package = await _translated(script, lake)
            answers.remember("lakefile", home, toolchain, package)
        return cls(script, package)

    @cached_property
    def targets(self) -> list[Target]:
        sources = self.path.parent / self.package.get("srcDir", "")
        return [
            Target(table, Path(os.path.normpath(sources / table.get("srcDir", ""))), is_library)
            for kind, is_library in (("lean_exe", False), ("lean_lib", True))
            for table in self.package.get(kind, [])
        ]

    @property
    def default_targets(self) -> list[str]:
        """Each is the name of a target, or else of a module."""
        return [*map(module_path, self.package.get("defaultTargets", []))]

    def holder_of(self, module: str) -> Target | None:
        """As in Lake, a library goes before an executable, and the last declared wins."""
        return next((target for target in reversed(self.targets) if target.holds(module)), None)

    def precompiles(self, target: Target | None) -> bool:
        tables = [self.package, target.table] if target else [self.package]
        return any(table.get(key) for table in tables for key in _PRECOMPILES)


async def _translated(script: Path, lake: Callable[..., Awaitable[Finished]]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="sidelemma-") as folder:
        copy = Path(folder, "lakefile.toml")
        done = await lake("translate-config", "toml", str(copy))
        try:
            return tomllib.loads(copy.read_text("utf-8"))
        except (OSError, ValueError) as error:
            if not _BEARS_ON_VERDICTS.search(code_of(script.read_text("utf-8", "replace"))):
                return {}
            raise SidelemmaError(
                f"Lake cannot say how {script} has its files compiled:\n"
                f"{done.last_words or error}\n"
                "Change the lakefile so that `lake translate-config toml` gives valid TOML."
            ) from error
