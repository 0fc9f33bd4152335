"""Lake projects: where a file's project is, and what Lake says about its imports and options."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sidelemma_lean.errors import BuildFailed, SidelemmaError, StaleImports
from sidelemma_lean.lake import answers
from sidelemma_lean.lake.arguments import as_built, stack_variables
from sidelemma_lean.lake.dependencies import NO_TRANSPORT, require_dependencies, unloadable
from sidelemma_lean.lake.lakefile import Lakefile
from sidelemma_lean.lake.paths import (
    configuration_stamp,
    located,
    module_name,
    module_path,
    module_path_in,
    project_root,
    real,
    stamp_of,
)
from sidelemma_lean.lake.toolchain import Toolchain, toolchain_for
from sidelemma_lean.running import process
from sidelemma_lean.running.tether import tethered

_FIRST_LAKE = (4, 22)  # whose `setup-file` reads a header and prints a `ModuleSetup`
_STANDARD_LIBRARIES = frozenset({"Mathlib", "Batteries", "Aesop", "Qq", "Plausible"})
_LEAN_ERROR = re.compile(
    r"(?ms)^error: ([^\n]+?\.lean):(\d+):(\d+): (.*?)(?=^(?:error|warning|info|trace): |\Z)"
)
BUILT_PARTS = (".olean", ".olean.server", ".olean.private")
OUT_OF_DATE = 3  # the exit code of `lake setup-file --no-build`


def header_importing(modules: Iterable[str]) -> dict[str, Any]:
    plain = {"importAll": False, "isExported": True, "isMeta": False}
    return {"imports": [{"module": module, **plain} for module in modules], "isModule": False}


@dataclass(frozen=True)
class Setup:
    """How one file is compiled."""

    lake: Mapping[str, Any]
    """Lean's `ModuleSetup`, passed on as Lake gave it."""
    imports: frozenset[str]
    key: str
    """Equal for files that one process can serve: same imports, built from the same sources."""
    overlay: str | None = None
    """A folder with those of the imports that Lake cannot build."""
    overlaid: tuple[str, ...] = ()

    @property
    def module(self) -> str:
        return str(self.lake["name"])

    @staticmethod
    def files_in(value: object) -> Iterator[str]:
        """Releases of Lake nest them in different ways."""
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from Setup.files_in(item)

    @classmethod
    def of(cls, header: Mapping[str, Any], lake: Mapping[str, Any]) -> "Setup":
        loaded = [lake.get(name) for name in ("importArts", "dynlibs", "plugins")]
        stamps = [(file, stamp_of(file)) for file in cls.files_in(loaded)]
        key = hashlib.sha256(json.dumps([header, lake["isModule"], stamps]).encode()).hexdigest()
        imports = {entry["module"] for entry in header["imports"]} | set(lake["importArts"])
        return cls(lake, frozenset(imports), key)


PLAIN_SETUP: Mapping[str, Any] = {
    "name": "_stdin",
    "isModule": False,
    "importArts": {},
    "dynlibs": [],
    "plugins": [],
    "options": {},
}


@dataclass(frozen=True)
class Project:
    """A Lake project, or a plain folder of files."""

    home: Path
    toolchain: Toolchain
    environment: Mapping[str, str]
    is_lake: bool = field(kw_only=True)
    stamp: tuple[object, ...] = ()
    """Of its configuration, so that a worker started under another one is not reused."""
    lakefile: Lakefile = field(default_factory=lambda: Lakefile(Path(), {}))
    load_seconds: float | None = field(default=None, compare=False)
    """How long Lake may take to build any one module."""

    @classmethod
    async def load(cls, home: Path, may_build: bool = False) -> "Project":
        """With `may_build`, Lake may bring the dependencies to the commits in the manifest."""
        toolchain = await toolchain_for(home)
        environment = toolchain.environment()
        if project_root(home) is None:
            return cls(home, toolchain, environment, configuration_stamp(home), is_lake=False)
        if toolchain.release < _FIRST_LAKE:
            raise SidelemmaError(
                f"the project in {home} is on {toolchain.name}, whose Lake cannot tell sidelemma "
                "how a file is compiled. A copy of a file outside the project can be worked on, "
                "if it imports only Lean's own library."
            )
        bare = cls(home, toolchain, environment, is_lake=True)
        variables = await bare._variables(may_build)
        lakefile = await Lakefile.read(home, toolchain, bare.lake)
        return replace(
            bare,
            environment=environment | variables | stack_variables(lakefile),
            stamp=configuration_stamp(home),
            lakefile=lakefile,
        )

    async def _variables(self, may_fetch: bool) -> dict[str, str]:
        if not may_fetch and (known := answers.recall("env", self.home, self.toolchain)):
            await require_dependencies(self.home, self.toolchain)
            return known
        if (done := await self.lake("env", may_fetch=may_fetch)).code:
            raise unloadable(self.home, done)
        settings = (line.partition("=") for line in done.stdout.splitlines())
        variables = {
            name: value
            for name, _, value in settings
            if value and value != self.environment.get(name)
        }
        answers.remember("env", self.home, self.toolchain, variables)
        return variables

    async def lake(
        self, *arguments: str, stdin: str = "", builds: bool = False, may_fetch: bool = False
    ) -> process.Finished:
        """Every call of Lake comes through here, so that none updates a dependency unasked.

        A build can be long, so it is made to end if we are killed.
        """
        await require_dependencies(self.home, self.toolchain, may_update=may_fetch)
        command = [str(self.toolchain.program("lake")), *arguments]
        environment = self.toolchain.environment() | ({} if builds or may_fetch else NO_TRANSPORT)
        if not builds:
            return await process.run(command, self.home, environment, stdin)
        return await process.run(
            tethered(command), self.home, environment, stdin, seconds_a_file=self.load_seconds
        )

    def names_of(self, path: Path) -> set[str]:
        """What Lake may call the file, as in `Some/Module`. It need not be in any library."""
        folders = self.environment.get("LEAN_SRC_PATH", "").split(os.pathsep)
        roots = [real(self.home / folder) for folder in folders if folder and self.is_lake]
        return {
            module_path_in(root, file)
            for file in (real(path), located(path))
            for root in roots
            if file.is_relative_to(root)
        }

    @property
    def source_folders(self) -> list[Path]:
        folders = self.environment.get("LEAN_SRC_PATH", "").split(os.pathsep)
        roots = [*map(Path, filter(None, folders)), self.toolchain.prefix / "src" / "lean"]
        return [self.home / root for root in roots]

    def source_of(self, module_path: str) -> Path | None:
        """The file of an imported module, given as `Some/Module`."""
        files = (folder / f"{module_path}.lean" for folder in self.source_folders)
        return next((Path(os.path.normpath(file)) for file in files if file.is_file()), None)

    def own_modules(self, setup: Setup) -> list[str]:
        """The one meaning of "the user's own": imports from neither Lean nor a downloaded package.

        A checkout of a standard library is the user's own only for its own files.
        """
        foreign = _STANDARD_LIBRARIES - {setup.module.partition(".")[0]}
        families: defaultdict[str, list[str]] = defaultdict(list)
        for module in (*setup.lake["importArts"], *setup.overlaid):
            families[module.partition(".")[0]].append(module)
        packages = self.home / ".lake"
        others = [family for root, family in families.items() if root not in foreign]
        sources = [(self.source_of(module_path(f[0])), f) for f in others]
        return [m for file, f in sources if file and not file.is_relative_to(packages) for m in f]

    async def importer_of(self, module: str) -> Setup:
        """The setup of a file that imports just `module`. Raises `StaleImports` unless built."""
        return await self.setup(self.importer, header_importing([module]))

    @property
    def importer(self) -> Path:
        """A file that does not exist, and so belongs to no library."""
        return self.home / ".lake" / "Importer.lean"

    async def ask_lake(
        self, path: Path, header: Mapping[str, Any], builds: bool, may_fetch: bool = False
    ) -> process.Finished:
        flags = () if builds else ("--no-build", "--no-cache")
        stdin = json.dumps(header, ensure_ascii=False) + "\n"
        arguments = ("setup-file", str(real(path)), "-", *flags)
        return await self.lake(*arguments, stdin=stdin, builds=builds, may_fetch=may_fetch)

    def read_setup(self, done: process.Finished, header: Mapping[str, Any]) -> dict[str, Any]:
        """Lake 4.22 names no built file. Those of the direct imports change whenever any does."""
        lake: dict[str, Any] = json.loads(done.stdout)
        if "importArts" not in lake:
            folders = [*filter(None, self.environment.get("LEAN_PATH", "").split(os.pathsep))]
            lake["importArts"] = {}
            for module in (entry["module"] for entry in header["imports"]):
                stems = (self.home / folder / module_path(module) for folder in folders)
                parts = (f"{stem}{part}" for stem in stems for part in BUILT_PARTS)
                if files := [file for file in parts if Path(file).is_file()]:
                    lake["importArts"][module] = files
        return lake

    async def require_mathlib_cache(self, stale: process.Finished) -> None:
        """Building Mathlib takes hours, so it is never advised, nor done even with `--build`."""
        if not (root := self.source_of("Mathlib/Init")):
            return
        is_dependency = project_root(root.parent) != self.home
        is_named = is_dependency and re.search(r"(?m)^- Mathlib\b", stale.stdout + stale.stderr)
        probe = header_importing(["Mathlib.Init"])
        if (
            is_named
            or (await self.ask_lake(self.importer, probe, builds=False)).code == OUT_OF_DATE
        ):
            raise SidelemmaError(
                f"Mathlib is not built. Run `lake exe cache get` in {self.home} to download it."
            )

    async def setup(
        self,
        path: Path,
        header: Mapping[str, Any],
        may_build: bool = False,
        notify: Callable[[str], None] = lambda _: None,
    ) -> Setup:
        """`lake env lean` would ignore the lakefile's options and use stale imports silently."""
        if not self.is_lake:
            return Setup.of(header, PLAIN_SETUP)
        done = await self.ask_lake(path, header, builds=False, may_fetch=may_build)
        if done.code == OUT_OF_DATE:
            await self.require_mathlib_cache(done)
            if not may_build:
                raise StaleImports(
                    f"the imports of {path} are not built, or out of date. "
                    f"Run `lake build` in {self.home}, or pass --build."
                )
            notify(f"Building the imports of {path}")
            done = await self.ask_lake(path, header, builds=True)
        if done.code and (error := _LEAN_ERROR.search(done.stdout + done.stderr)):
            file, line, column, text = error.groups()
            said = (
                f"an import of {path.name} does not build. {file}:{line}:{column}: {text.strip()}"
            )
            raise BuildFailed(said, self.home / file, int(line), int(column))
        if done.code:
            raise SidelemmaError(
                f"Lake cannot prepare the imports of {path}:\n{done.last_words}\n"
                f"Fix that, so that `lake build` succeeds in {self.home}."
            )
        lake = self.read_setup(done, header)
        is_outlying = not real(path).is_relative_to(self.home)
        if is_outlying or located(path) != real(path):
            lake |= await self._identity(path)
        return Setup.of(header, as_built(self.lakefile, lake))

    async def _identity(self, path: Path) -> dict[str, Any]:
        """`setup-file` does not know a module whose file lies behind a link, or behind `..`."""
        for name in sorted(self.names_of(path)):
            done = await self.lake("query", "--json", "--no-build", f"+{module_name(name)}:setup")
            with suppress(ValueError):
                found = json.loads(done.stdout)
                return {key: found[key] for key in ("name", "package", "options") if key in found}
        return {}
