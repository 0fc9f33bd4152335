"""Lake projects: where a file's project is, and what Lake says about its imports and options."""

import hashlib
import json
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sidelemma_lean.errors import SidelemmaError, StaleImports
from sidelemma_lean.lake.toolchain import Toolchain, toolchain_for
from sidelemma_lean.running import process
from sidelemma_lean.running.tether import tethered

LAKEFILES = ("lakefile.toml", "lakefile.lean")
CONFIGURATION_FILES = (*LAKEFILES, "lean-toolchain", "lake-manifest.json")

_REQUIRE = re.compile(
    r'^require\s+(?:"[^"]*"\s*/\s*)?"?([^\s"]+)(.*(?:\n\s+from.*)?)', re.MULTILINE
)
_FIRST_LAKE = (4, 22)  # whose `setup-file` reads a header and prints a `ModuleSetup`
OUT_OF_DATE = 3  # the exit code of `lake setup-file --no-build`


def project_root(path: Path) -> Path | None:
    """The nearest folder with a lakefile; for a file in a dependency, the outer project's."""
    path = Path(os.path.realpath(path))
    folders = [path, *path.parents]
    if packages := [f for f in folders if f.name == "packages" and f.parent.name == ".lake"]:
        folders = list(packages[-1].parents)
    return next((f for f in folders if any((f / name).is_file() for name in LAKEFILES)), None)


def home_of(path: Path) -> Path:
    """The folder in which Lean runs for this file."""
    return project_root(path) or next(f for f in path.absolute().parents if f.is_dir())


def module_path(module: str) -> str:
    return "/".join(part.strip("«»") for part in re.findall(r"«[^»]*»|[^.]+", module))


def header_importing(modules: Iterable[str]) -> dict[str, Any]:
    plain = {"importAll": False, "isExported": True, "isMeta": False}
    return {"imports": [{"module": module, **plain} for module in modules], "isModule": False}


def stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def configuration_stamp(home: Path) -> tuple[object, ...]:
    """Changes whenever the folder's toolchain, lakefile or dependencies do."""
    return tuple(stamp_of(home / name) for name in CONFIGURATION_FILES)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


@dataclass(frozen=True)
class Setup:
    """How one file is compiled."""

    lake: Mapping[str, Any]
    """Lean's `ModuleSetup`, passed on as Lake gave it."""
    imports: frozenset[str]
    key: str
    """Equal for files that one process can serve: same imports, built from the same sources."""

    @property
    def module(self) -> str:
        return str(self.lake["name"])


def _setup(header: Mapping[str, Any], lake: Mapping[str, Any]) -> Setup:
    loaded = [lake.get(name) for name in ("importArts", "dynlibs", "plugins")]
    stamps = [(file, stamp_of(Path(file))) for file in _strings(loaded)]
    key = hashlib.sha256(json.dumps([header, lake["isModule"], stamps]).encode()).hexdigest()
    imports = {entry["module"] for entry in header["imports"]} | set(lake["importArts"])
    return Setup(lake, frozenset(imports), key)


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
    is_lake: bool
    toolchain: Toolchain
    environment: Mapping[str, str]
    stamp: tuple[object, ...] = ()
    """Of its configuration, so that a worker started under another one is not reused."""

    @classmethod
    async def load(cls, home: Path) -> "Project":
        toolchain = await toolchain_for(home)
        environment = toolchain.environment()
        if project_root(home) is None:
            return cls(home, False, toolchain, environment, configuration_stamp(home))
        if toolchain.release < _FIRST_LAKE:
            raise SidelemmaError(
                f"the project in {home} is on {toolchain.version}. sidelemma needs Lean "
                f"{'.'.join(map(str, _FIRST_LAKE))} or later for Lake projects; upgrade it."
            )
        _require_dependencies(home)
        done = await process.run([toolchain.program("lake"), "env"], home, environment)
        if done.code:
            raise SidelemmaError(
                f"Lake cannot load the project in {home}:\n{done.last_words}\n"
                "Fix that, so that `lake build` runs there."
            )
        settings = (line.partition("=") for line in done.stdout.splitlines())
        environment |= {name: value for name, _, value in settings if value}
        return cls(home, True, toolchain, environment, configuration_stamp(home))

    def source_of(self, module_path: str) -> Path | None:
        """The file of an imported module, given as `Some/Module`."""
        folders = self.environment.get("LEAN_SRC_PATH", "").split(os.pathsep)
        roots = [*map(Path, filter(None, folders)), self.toolchain.prefix / "src" / "lean"]
        files = (self.home / root / f"{module_path}.lean" for root in roots)
        return next((Path(os.path.normpath(file)) for file in files if file.is_file()), None)

    def own_modules(self, setup: Setup) -> list[str]:
        """The imports that are no part of Lean or of a downloaded package."""
        families: defaultdict[str, list[str]] = defaultdict(list)
        for module in setup.lake["importArts"]:
            families[module.partition(".")[0]].append(module)
        packages = self.home / ".lake"
        sources = [(self.source_of(module_path(f[0])), f) for f in families.values()]
        return [m for file, f in sources if file and not file.is_relative_to(packages) for m in f]

    async def importer_of(self, module: str) -> Setup:
        """The setup of a file that imports just `module`. Raises `StaleImports` unless built."""
        return await self.setup(self.importer, header_importing([module]), False, lambda _: None)

    @property
    def importer(self) -> Path:
        """A file that does not exist, and so belongs to no library."""
        return self.home / ".lake" / "Importer.lean"

    async def ask_lake(
        self, path: Path, header: Mapping[str, Any], builds: bool
    ) -> process.Finished:
        """`lake setup-file`. A build can be long, so it is made to end if we are killed."""
        command = [str(self.toolchain.program("lake")), "setup-file", os.path.realpath(path), "-"]
        command = tethered(command) if builds else [*command, "--no-build", "--no-cache"]
        stdin = json.dumps(header, ensure_ascii=False) + "\n"
        return await process.run(command, self.home, self.toolchain.environment(), stdin)

    async def setup(
        self,
        path: Path,
        header: Mapping[str, Any],
        may_build: bool,
        notify: Callable[[str], None],
    ) -> Setup:
        """`lake env lean` would ignore the lakefile's options and use stale imports silently."""
        if not self.is_lake:
            return _setup(header, PLAIN_SETUP)
        done = await self.ask_lake(path, header, builds=False)
        if done.code == OUT_OF_DATE:
            if not may_build:
                raise StaleImports(
                    f"the imports of {path} are not built, or out of date. "
                    f"Run `lake build` in {self.home}, or pass --build."
                )
            notify(f"Building the imports of {path}")
            done = await self.ask_lake(path, header, builds=True)
        if done.code:
            raise SidelemmaError(
                f"Lake cannot prepare the imports of {path}:\n{done.last_words}\n"
                f"Fix that, so that `lake build` succeeds in {self.home}."
            )
        return _setup(header, json.loads(done.stdout))


def _remote_requirements(root: Path) -> list[str]:
    """What the lakefile asks for from elsewhere than a local folder. Only Lake can be sure."""
    try:
        if (script := root / "lakefile.lean").is_file():
            lines = _REQUIRE.findall(script.read_text("utf-8"))
            return [name for name, rest in lines if not re.search(r'from\s+"', rest)]
        required = tomllib.loads((root / "lakefile.toml").read_text("utf-8")).get("require", [])
        return [str(entry["name"]) for entry in required if "path" not in entry]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _require_dependencies(root: Path) -> None:
    """Any Lake command would start to download what is missing, Mathlib included."""
    try:
        manifest = json.loads((root / "lake-manifest.json").read_bytes())
        folder = root / manifest["packagesDir"]
        names = [entry["name"] for entry in manifest["packages"] if entry["type"] == "git"]
        missing = [name for name in names if not (folder / name.strip("«»")).is_dir()]
    except FileNotFoundError:
        missing = _remote_requirements(root)
    except (OSError, ValueError, LookupError, TypeError):
        return  # Lake has the better message for a manifest that it cannot read.
    if missing:
        raise SidelemmaError(
            f"the project's dependencies are not downloaded ({', '.join(missing)}). "
            f"Run `lake build` in {root} first."
        )
