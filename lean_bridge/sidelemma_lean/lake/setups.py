"""Sparing the wait for `lake setup-file`, which reads the trace of every import each time."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sidelemma_lean.cache import cache_folder, keep_newest
from sidelemma_lean.lake.dependencies import package_folders, require_dependencies
from sidelemma_lean.lake.paths import CONFIGURATION_FILES, LAKEFILES, module_path
from sidelemma_lean.lake.project import Project, Setup

_KEPT = 50
_COARSEST_CLOCK_NS = 2 * 10**9
"""A file that changed this shortly before Lake was asked could change again and keep its stamp."""
_OTHER_INPUTS = re.compile(rb"\b(needs|extraDepTargets|input_file|input_dir)\b")


def _stamps(files: Iterable[str]) -> list[tuple[int, int]]:
    """`Path` would take several times as long, for the thousands of files of a library."""
    stamps = []
    for file in files:
        try:
            status = os.stat(file)  # noqa: PTH116
            stamps.append((max(status.st_mtime_ns, status.st_ctime_ns), status.st_size))
        except OSError:
            stamps.append((0, 0))
    return stamps


def _inputs(project: Project, setup: Setup) -> list[str] | None:
    """The files that Lake's answer depends on, unless only Lake can know them."""
    packages = [project.home, *package_folders(project.home)]
    editable = [folder for folder in packages if ".lake" not in folder.parts]
    lakefiles = filter(Path.is_file, (folder / name for folder in editable for name in LAKEFILES))
    if any(_OTHER_INPUTS.search(lakefile.read_bytes()) for lakefile in lakefiles):
        return None
    if setup.lake["dynlibs"] or setup.lake["plugins"]:
        return None
    files = [str(folder / name) for folder in packages for name in CONFIGURATION_FILES]
    roots: dict[str, str] = {}
    for module, artifacts in setup.lake["importArts"].items():
        family, relative = module.partition(".")[0], f"{module_path(module)}.lean"
        if family not in roots or not os.path.isfile(roots[family] + relative):  # noqa: PTH113
            if (source := project.source_of(module_path(module))) is None:
                return None
            roots[family] = source.as_posix().removesuffix(relative)
        files += [roots[family] + relative, next(Setup.files_in(artifacts))]
    return files


def _guess_file(project: Project, header: Mapping[str, Any]) -> Path:
    key = json.dumps([str(project.home), project.toolchain.version, header])
    return cache_folder() / "setups" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"


@dataclass(frozen=True)
class _Answer:
    project: Project
    header: Mapping[str, Any]
    setup: Setup
    inputs: list[str]
    stamps: list[tuple[int, int]]


class Setups:
    """Lake's answers in this run. One holds until a source, an import or a lakefile changes."""

    def __init__(self) -> None:
        self._answers: dict[Path, _Answer] = {}

    async def known(self, project: Project, path: Path, header: Mapping[str, Any]) -> Setup | None:
        answer = self._answers.get(path)
        if answer is None or (answer.project, answer.header) != (project, header):
            return None
        if _stamps(answer.inputs) != answer.stamps:
            return None
        await require_dependencies(project.home, project.toolchain)
        return answer.setup

    async def ask(
        self,
        project: Project,
        path: Path,
        header: Mapping[str, Any],
        may_build: bool,
        notify: Callable[[str], None],
    ) -> Setup:
        self._answers.pop(path, None)
        asked = time.time_ns()
        setup = await project.setup(path, header, may_build, notify)
        with suppress(OSError, ValueError, LookupError):
            if project.is_lake and (inputs := _inputs(project, setup)):
                stamps = _stamps(inputs)
                if max(stamps)[0] < asked - _COARSEST_CLOCK_NS:
                    self._answers[path] = _Answer(project, header, setup, inputs, stamps)
        if len(self._answers) > _KEPT:
            del self._answers[next(iter(self._answers))]
        return setup


def guess(project: Project, header: Mapping[str, Any]) -> Setup | None:
    """What an earlier run had for these imports. They can be loaded while Lake is asked."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return Setup.of(header, json.loads(_guess_file(project, header).read_bytes()))
    return None


def keep_as_guess(project: Project, header: Mapping[str, Any], setup: Setup) -> None:
    file = _guess_file(project, header)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(setup.lake), "utf-8")
        keep_newest(file.parent, "*.json", _KEPT)
