"""From files to findings. Lake's build is read where it is current; the rest is elaborated."""

import asyncio
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sidelemma_lean.backend.findings import Entry, Error, Flaw, ProjectFindings
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.artifacts import may_have_examples
from sidelemma_lean.lake.building import Build, refresh
from sidelemma_lean.lake.modules import Module, read_modules, with_imports
from sidelemma_lean.lake.paths import real
from sidelemma_lean.lake.project import Project
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.running.memory import JobSlots
from sidelemma_lean.source.lexer import code_of
from sidelemma_lean.source.text import Position
from sidelemma_lean.survey import second_checker
from sidelemma_lean.survey.sources import Source, decoded, described
from sidelemma_lean.worker import wire
from sidelemma_lean.worker.surveyor import Surveyor

_START = Position(1, 1)
_SECONDS_A_FILE = 2
"""Replaying a project may take this much longer than loading one file."""
_LAKE_WARNING = re.compile(r":(\d+):(\d+): declaration uses .sorry.")


@dataclass(frozen=True)
class Means:
    slots: JobSlots
    load_seconds: float
    may_build: bool
    notify: Callable[[str], None]
    buildable: Collection[Path] = ()
    """Files that Lake may build unasked, beside those that are being checked."""
    replayed: set[object] = field(default_factory=set)
    """Builds that have passed the kernel. It is added to."""
    uses_leanchecker: bool = False


def _sorries_lake_saw(olean: Path) -> list[Position]:
    """Lake keeps Lean's warnings beside the build, to repeat them."""
    try:
        log = olean.with_suffix(".trace").read_text("utf-8", "replace")
    except OSError:
        return []
    return [Position(int(line), int(column) + 1) for line, column in _LAKE_WARNING.findall(log)]


def _may_hold_more(module: Module, olean: Path) -> bool:
    """Than its build tells: an example, text after `#exit`, or a test of an error."""
    text = module.snapshot.text
    code = code_of(text)
    may_test_error = "#guard_msgs" in code and "error:" in text
    return may_test_error or "#exit" in code or may_have_examples(text, olean)


def _is_test(entry: Entry, guards: Sequence[wire.Json]) -> bool:
    """A theorem is never one: it would stay in the build, and claim what was not proved."""
    if not (entry.is_recovered and entry.extent):
        return False
    return any(
        entry.kind == "example" or (entry.kind == "definition" and guard["pinsError"])
        for guard in guards
        if wire.position(guard["start"]) <= entry.extent[0] <= wire.position(guard["stop"])
    )


def _unblocked(
    modules: Sequence[Module],
    wanted: Collection[Module],
    build: Build,
    errors: defaultdict[Path, list[Error]],
) -> list[Module]:
    """The others get an error. Lean cannot compile a file above one that has failed."""
    culprits = dict(build.blocked)
    for module in modules:
        for other in module.imports.values():
            if other in culprits or other.failure or other in build.broken:
                culprits.setdefault(module, culprits.get(other, other))
    for module in wanted:
        if module.failure:
            errors[module.path].append(Error(None, module.failure))
        elif culprit := culprits.get(module):
            need = "needs" if culprit in build.blocked.values() else "imports"
            text = f"it was not checked, since it {need} {culprit.path}, which has errors"
            errors[module.path].append(Error(_START if culprit in wanted else None, text))
    return [m for m in modules if m in wanted and not (m.failure or m in culprits)]


@dataclass
class _Survey:
    project: Project
    program: Path
    modules: Sequence[Module]
    build: Build
    means: Means
    stored: dict[Module, Path] = field(default_factory=dict)
    guards: dict[Path, list[wire.Json]] = field(default_factory=dict)
    entries: dict[Path, list[Entry]] = field(default_factory=dict)
    errors: defaultdict[Path, list[Error]] = field(default_factory=lambda: defaultdict(list))
    flaws: list[Flaw] = field(default_factory=list)

    async def elaborate(self, module: Module, target: Path) -> None:
        parts = self.build.current.get(module)
        if parts and not _may_hold_more(module, parts[0]):
            return
        errors, means = self.errors[module.path], self.means
        try:
            async with means.slots.entered():
                worker = Surveyor(self.program, self.project, means.load_seconds)
                worker.adopt(await self.project.setup(module.path, module.header))
                found = await worker.store(module.snapshot, target, is_built=bool(parts))
        except SidelemmaError as error:
            errors.append(Error(None, str(error)))
            return
        self.stored[module] = target
        self.guards[module.path] = found["guards"]
        for data in found["errors"]:
            place, command = wire.position(data["position"]), wire.position(data["command"])
            errors.append(Error(place, data["text"], command))

    def note_unexplained_warnings(self, module: Module) -> None:
        """A sorry that left no constant for us to find must not pass either."""
        entries = self.entries.get(module.path, ())
        extents = [entry.extent for entry in entries if entry.sorry_count and entry.extent]
        has_unplaced = any(entry.sorry_count and not entry.extent for entry in entries)
        for olean in self.build.current.get(module, ())[: not has_unplaced]:
            for place in _sorries_lake_saw(olean):
                if not any(start.line <= place.line <= stop.line for start, stop in extents):
                    self.errors[module.path].append(Error(place, "Lean warns of a sorry here"))

    def _sources(self, wanted: Collection[Module]) -> list[Source]:
        needed, sources = with_imports(wanted), []
        for module in (module for module in self.modules if module in needed):
            if parts := self.build.current.get(module):
                sources.append(Source(module, tuple(parts)))
            if module in self.stored and module in wanted:
                sources.append(Source(module, (self.stored[module],), is_supplement=bool(parts)))
        return sources

    async def judge(self, wanted: Sequence[Module]) -> None:
        """All at once. If Lean cannot do that, as when two libraries clash, then in halves."""
        sources, chosen = self._sources(set(wanted)), set(wanted)
        indices = [index for index, source in enumerate(sources) if source.module in chosen]
        libraries = dict.fromkeys(
            name
            for source in sources
            for name in source.module.imported_names
            if source.module.imports.get(name) not in self.build.current
        )
        seconds = self.means.load_seconds + _SECONDS_A_FILE * len(sources)
        try:
            reply = await Surveyor(self.program, self.project, seconds).survey(
                described(sources, self.means.replayed), indices, [*libraries], self.build.lake
            )
        except SidelemmaError as error:
            if len(wanted) == 1:
                text = f"its constants could not be replayed: {error}"
                self.errors[wanted[0].path].append(Error(None, text))
            else:
                await self.judge(wanted[: len(wanted) // 2])
                await self.judge(wanted[len(wanted) // 2 :])
            return
        passed = (source for n, source in enumerate(sources) if n not in reply["rejected"])
        self.means.replayed.update(source.identity for source in passed)
        entries, flaws = decoded(self.project, sources, indices, reply)
        for path, found in entries.items():
            guards = self.guards.get(path, ())
            self.entries[path] = [replace(e, is_test=_is_test(e, guards)) for e in found]
        self.flaws += flaws

    async def run(self, wanted: Sequence[Module]) -> ProjectFindings:
        with tempfile.TemporaryDirectory(prefix="sidelemma-") as folder:
            async with asyncio.TaskGroup() as group:
                for number, module in enumerate(wanted):
                    group.create_task(self.elaborate(module, Path(folder, f"{number}.olean")))
            if ready := [m for m in wanted if m in self.build.current or m in self.stored]:
                await self.judge(ready)
        for module in ready:
            self.note_unexplained_warnings(module)
        return ProjectFindings(self.entries, self.errors, self.flaws)


async def gather(pool: Pool, paths: Sequence[Path], means: Means) -> ProjectFindings:
    """For files of one project."""
    project = await pool.project(paths[0], means.may_build)
    project = replace(project, load_seconds=means.load_seconds)
    checker = second_checker.program(project.toolchain) if means.uses_leanchecker else None
    modules = await read_modules(pool, project, paths)
    asked, others = set(map(real, paths)), set(map(real, means.buildable))
    wanted = {module for module in modules if real(module.path) in asked}
    buildable = wanted | {module for module in modules if real(module.path) in others}
    build = await refresh(project, modules, buildable, means.may_build, means.notify)
    errors: defaultdict[Path, list[Error]] = defaultdict(list)
    ready = _unblocked(modules, wanted, build, errors)
    if worker := pool.choice(project).worker_for("check"):
        found = await _Survey(project, worker.path, modules, build, means).run(ready)
    else:
        from sidelemma_lean.stand_in.checking import Checker

        found = await Checker(project, means.load_seconds).run(ready, modules)
    for module in ready:
        own = errors[module.path]
        own += found.errors.get(module.path, ())
        if module in build.broken and not own:
            own.append(Error(_START, f"Lake cannot build it: {build.broken[module]}"))
        if not module.snapshot.is_on_disk():
            own.append(Error(None, "it changed while it was being checked. Run sidelemma again."))
    if checker:
        declaring = [module for module in ready if found.entries.get(module.path)]
        for module, error in await second_checker.objections(checker, project, declaring, build):
            errors[module.path].append(error)
    return replace(found, errors=errors)
