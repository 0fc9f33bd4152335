"""Which of a project's modules Lake has built from their present text.

Lake is asked about all of them at once, through a file that imports each. A build is believed only
on an answer in which Lake finds nothing to do.

Such a file needs a precompiled library as a whole, broken modules and all. So there the modules are
asked for by name.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sidelemma_lean.errors import SidelemmaError, StaleImports
from sidelemma_lean.lake.artifacts import built_parts
from sidelemma_lean.lake.lakefile import Target
from sidelemma_lean.lake.modules import Module, with_importers
from sidelemma_lean.lake.paths import module_name, module_path, real
from sidelemma_lean.lake.project import (
    BUILT_PARTS,
    OUT_OF_DATE,
    PLAIN_SETUP,
    Project,
    header_importing,
)
from sidelemma_lean.running import process

_COMMAND_LENGTH = 30_000
"""Characters; Windows takes no more."""


@dataclass(frozen=True)
class Build:
    current: Mapping[Module, Sequence[Path]]
    """The parts of each module that is built from its present text."""
    broken: Mapping[Module, str]
    """With Lake's words. What imports one of these, or a file that failed, is in neither."""
    lake: Mapping[str, Any]
    """A `ModuleSetup` that knows where the built libraries are."""
    blocked: Mapping[Module, Module] = field(default_factory=dict)
    """Those that need a precompiled library, each with a module of it that has failed."""


def _libraries(modules: Iterable[Module]) -> set[str]:
    return {
        module_path(name) for m in modules for name in m.imported_names if name not in m.imports
    }


def _names(modules: Iterable[Module]) -> set[str]:
    return {name for module in modules for name in module.names}


def _library_of(project: Project, module: Module) -> tuple[str, Target] | None:
    """With the module's name in it."""
    for name in sorted(module.names):
        target = project.lakefile.holder_of(name)
        if (
            target
            and target.is_library
            and real(target.folder / f"{name}.lean") == real(module.path)
        ):
            return name, target
    return None


def _asked_by_name(project: Project, modules: Iterable[Module]) -> dict[Module, str]:
    if not any(map(project.lakefile.precompiles, project.lakefile.targets)):
        return {}
    return {module: held[0] for module in modules if (held := _library_of(project, module))}


def _blocked(
    project: Project, modules: Sequence[Module], failed: Collection[Module]
) -> dict[Module, Module]:
    """What imports from another library needs all of it, if either of the two is precompiled."""
    precompiles = project.lakefile.precompiles
    if not (failed and any(map(precompiles, project.lakefile.targets))):
        return {}
    library = {m: held[1] if (held := _library_of(project, m)) else None for m in modules}
    culprits = {library[module]: module for module in failed if library[module]}
    blocked: dict[Module, Module] = {}
    for module in modules:
        for other in module.imports.values():
            own, its = library[module], library[other]
            if its is not own and its in culprits and (precompiles(own) or precompiles(its)):
                blocked[module] = culprits[its]
    return blocked


async def _query(
    project: Project, targets: Iterable[str], builds: bool = False
) -> process.Finished:
    """One line of output for each."""
    flags = () if builds else ("--no-build", "--no-cache")
    runs = [
        await project.lake("query", "--json", *flags, *group, builds=builds)
        for group in _in_groups(targets)
    ]
    code = max((done.code for done in runs), default=0)
    return process.Finished(code, "".join(d.stdout for d in runs), "".join(d.stderr for d in runs))


async def _ask(
    project: Project, modules: Collection[Module], libraries: set[str], builds: bool = False
) -> process.Finished:
    """If Lake finds nothing to do, this is the setup of a file that imports them."""
    named = _asked_by_name(project, modules)
    loose = [module for module in modules if module not in named]
    names = _names(loose) | libraries
    if named:
        done = await _query(project, (f"+{module_name(n)}:olean" for n in named.values()), builds)
        if done.code:
            return done
        names |= {module_path(name) for module in loose for name in module.imports}
    header = header_importing(map(module_name, sorted(names)))
    return await project.ask_lake(project.importer, header, builds)


async def _parts_by_name(project: Project, named: Mapping[Module, str]) -> dict[Module, list[Path]]:
    wanted = [
        (module, f"+{module_name(name)}:{part.removeprefix('.')}")
        for module, name in named.items()
        for part in (BUILT_PARTS if module.header["isModule"] else BUILT_PARTS[:1])
    ]
    if (done := await _query(project, (target for _, target in wanted))).code:
        raise SidelemmaError(f"Lake cannot say where its builds are:\n{done.last_words}")
    parts: dict[Module, list[Path]] = {}
    for (module, _), line in zip(wanted, done.stdout.splitlines(), strict=True):
        parts.setdefault(module, []).append(project.home / json.loads(line))
    return parts


def _failures(log: str) -> dict[str, str]:
    """The modules that Lake names as failed, each with its first error."""
    sections = re.findall(
        r"^✖ \[\S+\] \w+ (.+?)(?: \([\d.]+m?s\))?\n((?:[^✖⚠ℹ✔].*\n?)*)", log, re.M
    )
    errors = {name: re.search(r"^error: (.*)", text, re.M) for name, text in sections}
    names = re.findall(r"^- (.+?)\r?$", log.rpartition("logged failures:")[2], re.M)
    return {module_path(n): found[1] if (found := errors.get(n)) else "it failed" for n in names}


def _in_groups(names: Iterable[str]) -> Iterable[list[str]]:
    """In groups that fit a command line."""
    group: list[str] = []
    length = 0
    for name in names:
        if length + len(name) > _COMMAND_LENGTH:
            yield group
            group, length = [], 0
        group.append(name)
        length += len(name) + 10
    if group:
        yield group


async def _sources(project: Project, names: Sequence[str]) -> dict[Path, str]:
    """A name that fits a file's path can still belong to another library's file."""
    if (done := await _query(project, (f"+{name}:lean" for name in names))).code:
        raise SidelemmaError(f"Lake cannot say where its modules are:\n{done.last_words}")
    paths = (real(project.home / json.loads(line)) for line in done.stdout.splitlines())
    return dict(zip(paths, names, strict=True))


async def refresh(
    project: Project,
    modules: Sequence[Module],
    buildable: Collection[Module],
    may_build_all: bool,
    notify: Callable[[str], None],
) -> Build:
    """Has Lake build what is out of date. `modules` hold all their imports, and are in order.

    Raises `StaleImports` if that would take a library, or a module that is not `buildable`.
    """
    if not project.is_lake:
        return Build({}, {}, PLAIN_SETUP)
    broken: dict[Module, str] = {}
    libraries = _libraries(modules)

    def failing() -> list[Module]:
        return [*broken, *(module for module in modules if module.failure)]

    def sound() -> list[Module]:
        lost = with_importers([*failing(), *_blocked(project, modules, failing())], modules)
        return [module for module in modules if module not in lost]

    done = await _ask(project, sound(), libraries)
    if has_built := done.code == OUT_OF_DATE:
        await project.require_mathlib_cache(done)
        others = [module for module in sound() if module not in buildable]
        if not may_build_all and (await _ask(project, others, libraries)).code == OUT_OF_DATE:
            raise StaleImports(
                "some imports are not built, or out of date. "
                f"Run `lake build` in {project.home}, or pass --build."
            )
        notify("Lake is building the modules that are out of date")
        done = await _ask(project, sound(), libraries, builds=True)
    while done.code:
        failed, asked = _failures(done.stderr), _names(sound()) | libraries
        if done.code == OUT_OF_DATE or asked.isdisjoint(failed):
            raise SidelemmaError(
                f"Lake cannot bring the project up to date:\n{done.last_words}\n"
                f"Fix that, so that `lake build` succeeds in {project.home}."
            )
        broken |= {m: failed[name] for m in modules for name in m.names if name in failed}
        libraries -= failed.keys()
        done = await _ask(project, sound(), libraries)
        if done.code == OUT_OF_DATE and has_built:  # A failure by name spared it the rest.
            done = await _ask(project, sound(), libraries, builds=True)
    ours = _names(sound())
    lake = project.read_setup(done, header_importing(map(module_name, ours)))
    sources = await _sources(project, [n for n in lake["importArts"] if module_path(n) in ours])
    current = {
        module: built_parts(lake["importArts"][name])
        for module in sound()
        if (name := sources.get(real(module.path)))
    }
    current |= await _parts_by_name(project, _asked_by_name(project, sound()))
    return Build(current, broken, lake, _blocked(project, modules, failing()))


def may_warn_of_deprecations(parts: Sequence[Path]) -> bool:
    """Beside a built module, Lake keeps what Lean said of it."""
    try:
        return b" deprecated" in parts[0].with_suffix(".trace").read_bytes()
    except (OSError, IndexError):
        return True
