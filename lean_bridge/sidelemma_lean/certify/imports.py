"""Certifying that the import of a module has been replaced by other imports.

If the module only passes those on, and the others still load in the same order, then the file
and its importers see just what they saw. The order decides which of two instances is found.
A file that imports a module which is gone does not load, so it has no meaning that could change.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from sidelemma_lean.backend import Rejection
from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.certify._seal import SEAL
from sidelemma_lean.certify.repair import Repair
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import module_path
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.lake.relocation import GoneModule
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Edit, Snapshot

_Import = Mapping[str, Any]
_IDLE_COMMANDS = frozenset({"deprecated_module", "/-!"})


def _first_of_each(imports: Iterable[_Import]) -> list[_Import]:
    distinct: list[_Import] = []
    for one in imports:
        if one not in distinct:
            distinct.append(one)
    return distinct


def _passed_on(header: Mapping[str, Any]) -> list[_Import] | None:
    """None if it has an import that its importers do not simply get too."""
    imports = [one for one in header["imports"] if one["module"] != "Init"]
    is_plain = all(one["isExported"] and not (one["importAll"] or one["isMeta"]) for one in imports)
    return imports if is_plain else None


def _expanded(imports: Iterable[_Import], module: str, others: list[_Import]) -> list[_Import]:
    found: list[_Import] = []
    for one in imports:
        if one["module"] == module and not one["importAll"]:
            found += [{**one, "module": other["module"]} for other in others]
        else:
            found.append(one)
    return found


async def certify_renewal(
    pool: Pool, snapshot: Snapshot, edit: Edit, module: str, given: Snapshot, setup: Setup
) -> Repair | Rejection:
    """`edit` is to replace each import of `module`. The caller holds no lease.

    `given` is a version of the file that sees the same declarations, and `setup` is how it loads.
    """
    renewed, project = snapshot.apply([edit]), await pool.project(snapshot.path)
    if not (file := project.source_of(module_path(module))):
        return Rejection(f"the source of `{module}` is not at hand")
    try:
        source = Snapshot(snapshot.path, Snapshot.read(file).text)
        old, new, its = [await pool.header(text) for text in (snapshot, renewed, source)]
        async with pool.lease(given, part="explanation", setup=setup) as lease:
            bodies = [await lease.backend.contents(given, text) for text in (snapshot, renewed)]
            keywords = (await lease.backend.contents(given, source)).keywords
    except SidelemmaError as error:
        return Rejection(str(error))
    if (others := _passed_on(its)) is None or not _IDLE_COMMANDS.issuperset(keywords):
        return Rejection(f"`{module}` does more than pass other modules on")
    expected = _first_of_each(_expanded(old["imports"], module, others))
    if {**new, "imports": _first_of_each(new["imports"])} != {**old, "imports": expected}:
        return Rejection("the imports would not load in the same order")
    if bodies[0].body != bodies[1].body:
        return Rejection("the edit changes text below the imports")
    return Repair(snapshot, edit, (), Reach(), seal=SEAL)


async def certify_relocation(
    pool: Pool, snapshot: Snapshot, edit: Edit, setup: Setup | None
) -> Repair | Rejection:
    """`edit` is to replace the imports of modules that are gone. `setup` loads the new text."""
    renewed, project = snapshot.apply([edit]), await pool.project(snapshot.path)
    try:
        old, new = [(await pool.header(text))["imports"] for text in (snapshot, renewed)]
        async with pool.lease(renewed, part="explanation", setup=setup) as lease:
            bodies = [await lease.backend.contents(renewed, text) for text in (snapshot, renewed)]
    except SidelemmaError as error:
        return Rejection(str(error))
    kept = [one for one in old if not GoneModule.named(project, one["module"])]
    if kept == old or any(one not in new for one in kept):
        return Rejection("the edit changes an import that is not gone")
    if bodies[0].body != bodies[1].body:
        return Rejection("the edit changes text below the imports")
    return Repair(snapshot, edit, (), Reach(), seal=SEAL)
