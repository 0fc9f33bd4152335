"""A file that cannot load, because a module that it imports was moved, split or deleted."""

from dataclasses import dataclass

from sidelemma.edits.repairs.imports import replacing
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.limits import leased, require_within_limits
from sidelemma.jobs.repair.broken_imports import BrokenProject
from sidelemma.jobs.repair.explanation import Explanation, handed_over, of_relocation
from sidelemma_lean.certify import Repair, certify_relocation
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.relocation import GoneModule
from sidelemma_lean.source.header import imports_in
from sidelemma_lean.source.text import Snapshot, Span

_MOST_PIECES, _MOST_TRIED = 12, 6

_Successors = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class _Trial:
    successors: _Successors
    errors: int
    unknown_names: frozenset[str]


def _by_name(gone: GoneModule, project: BrokenProject, given: Snapshot) -> tuple[str, ...]:
    """All the pieces of a module that was split, or the only one that it can have moved to."""
    pieces, namesakes = (
        [name for name in names if project.may_import(given.path, name)]
        for names in (gone.pieces, gone.namesakes)
    )
    if pieces:
        return tuple(pieces) if len(pieces) <= _MOST_PIECES else ()
    return tuple(namesakes) if len(namesakes) == 1 else ()


async def _tried(
    context: Context, project: BrokenProject, given: Snapshot, successors: _Successors
) -> _Trial | None:
    text, settings = given.apply([replacing(given, successors)]), context.settings
    try:
        await project.reimport(text)
        setup = await project.setup(text.path)
        async with leased(context.pool, text, settings, "explanation", setup) as lease:
            faults = await lease.backend.faults(text, Span(0, len(text.text)), settings.policy)
    except SidelemmaError:
        return None
    problems = [problem for fault in faults for problem in fault.problems]
    unknown = frozenset(filter(None, (problem.unknown_name for problem in problems)))
    return _Trial(successors, len(problems), unknown)


async def _best(
    context: Context, project: BrokenProject, given: Snapshot, gone: list[GoneModule]
) -> _Trial | None:
    """A module that declares a name which is unknown is added if it leaves fewer errors."""
    by_name = {one.name: _by_name(one, project, given) for one in gone}
    if not (best := await _tried(context, project, given, by_name)):
        return None
    for one in gone:
        others = one.declaring(best.unknown_names) if best.unknown_names else []
        for other in [m for m in others if project.may_import(given.path, m)][:_MOST_TRIED]:
            if not best.unknown_names:
                return best
            more = best.successors | {one.name: (*best.successors[one.name], other)}
            found = await _tried(context, project, given, more)
            best = found if found and found.errors < best.errors else best
    return best


async def relocated(
    context: Context, project: BrokenProject, given: Snapshot
) -> Explanation | None:
    """`project` then has the file's new imports, if they were applied, and else its old ones."""
    lake = await context.pool.project(given.path)
    names = dict.fromkeys(one.name for one in imports_in(given.text))
    if not (gone := [*filter(None, (GoneModule.named(lake, name) for name in names))]):
        return None
    require_within_limits(given, context.settings)
    one = None
    if best := await _best(context, project, given, gone):
        edit = replacing(given, best.successors)
        await project.reimport(given.apply([edit]))
        setup = await project.setup(given.path)
        repair = await certify_relocation(context.pool, given, edit, setup)
        if isinstance(repair, Repair):
            # With nothing in its place, a name that is now unknown could pass for a variable.
            is_sure = all(best.successors.values()) or _has_only_imports(given)
            change = repair if is_sure else repair.as_suggestion
            one = await handed_over(context.apply, of_relocation(best.successors, change))
    if not (one and one.applied):
        await project.reimport(given)
    return one


def _has_only_imports(snapshot: Snapshot) -> bool:
    *_, last = imports_in(snapshot.text)
    return not snapshot.text[last.span.stop :].strip()
