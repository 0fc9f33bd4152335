"""The tools that run a whole job. Each answers with the JSON of the command of its name."""

import os
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from sidelemma import api
from sidelemma.api import Result, Settings, SidelemmaError, Snapshot, Span
from sidelemma.batch.checking import Checking, with_remark
from sidelemma.jobs.common.git import Commit
from sidelemma.jobs.prove.tools import Arguments, inside, tools
from sidelemma.jobs.verify.project import Verification
from sidelemma.mcp.workspace import OnFile, Workspace
from sidelemma.output import explanations, files, report, shortenings, solutions
from sidelemma.output.blueprint.export import blueprint_json
from sidelemma.output.steps.results import as_json
from sidelemma.output.steps.sources import Row

_Found = TypeVar("_Found")


class _Holes(OnFile):
    line: int | None = Field(None, ge=1, description="Only the sorries on this line")
    declaration: str | None = Field(
        None, description="Only those of this declaration, by full name"
    )
    time: float | None = Field(None, gt=0, le=3600, description="Seconds of search for each")


class _Prove(_Holes):
    write: bool = Field(False, description="Write the certified proofs into the file")
    use_model: bool = Field(
        False, description="Go on with sidelemma's own model, at the user's cost"
    )


class _Blueprint(OnFile):
    declaration: str = Field(description="The theorem, by its full name")
    show: bool = Field(False, description="Only give the graph as it is")
    prove: bool = Field(False, description="Go on to prove the open lemmas")
    write: bool = Field(False, description="Write the certified lemmas and proofs into the file")
    use_model: bool = Field(False, description="Use sidelemma's own model, at the user's cost")


class _Explain(OnFile):
    line: int | None = Field(None, ge=1, description="Only the declaration on this line")
    write: bool = Field(False, description="Write the certified repairs into the file")


class _Repair(OnFile):
    write: bool = Field(False, description="Write the certified repairs into the file")
    sorry: bool = Field(False, description="Put a sorry where no repair is found")


class _Shorten(OnFile):
    declaration: str | None = Field(None, description="Only this theorem, by its full name")
    write: bool = Field(False, description="Write the shorter proofs into the file")


class _Solve(Arguments):
    problem: str = Field(description="In plain text, Markdown or LaTeX")


class _Steps(Arguments):
    problem: str = Field("", description="The question that the solutions answer")
    solutions: list[str | list[str]] = Field(
        description="Each a text, or a list of its steps. With none, the model writes some"
    )
    scores: list[float] | None = Field(None, description="Your own for each, from 0 to 1")
    use_model: bool = Field(
        False, description="Go beyond arithmetic with sidelemma's own model, at the user's cost"
    )


class _Check(Arguments):
    path: str = Field(".", description="A file or a folder, from the project's root")
    finished: bool = Field(False, description="Also list the declarations that are finished")


class _Verify(Arguments):
    file: str = Field(description="A Lean file; against a revision, also a folder such as `.`")
    against: str = Field(description="The original file with its sorries, or a git revision")
    declaration: str | None = Field(None, description="By default, every one that had a sorry")


def _opened(workspace: Workspace, given: _Holes) -> tuple[Snapshot, Settings, Span | None]:
    snapshot, settings = workspace.open(given.file)
    within = snapshot.line(given.line) if given.line else None
    return snapshot, replace(settings, time=given.time or settings.time), within


async def _collected(
    workspace: Workspace,
    search: AsyncGenerator[_Found, None],
    as_json: Callable[[_Found], object],
) -> Sequence[object]:
    """A call that answers before it ends shows those that are in."""
    async with aclosing(search) as results:
        async for result in results:
            workspace.progress.results.append(as_json(result))
    return workspace.progress.results


async def _entries(
    workspace: Workspace, given: _Holes, search: AsyncGenerator[Result, None]
) -> Sequence[object]:
    entries = await _collected(workspace, search, partial(report.result_json, Path(given.file)))
    if not entries and (given.line or given.declaration):
        raise SidelemmaError(
            "There is no sorry there. `diagnostics` lists the lines that have one."
        )
    return entries


async def prove(workspace: Workspace, given: _Prove) -> str:
    """Fill a file's sorries with certified proofs. A false goal gets a counterexample."""
    snapshot, settings, within = _opened(workspace, given)
    with workspace.writing(snapshot, given.write) as writer:
        async with api.Models(settings) as models:
            search = api.prove(
                workspace.pool,
                snapshot,
                settings,
                within=within,
                declaration=given.declaration,
                models=models if given.use_model else None,
                listener=workspace.progress.listen,
                apply=writer.apply,
            )
            entries = await _entries(workspace, given, search)
    return report.envelope(results=entries, **report.usage_json(models))


async def refute(workspace: Workspace, given: _Holes) -> str:
    """Look for counterexamples to a file's sorries. `refuted` means that Lean checked one."""
    snapshot, settings, within = _opened(workspace, given)
    search = api.refute(
        workspace.pool,
        snapshot,
        settings,
        within=within,
        declaration=given.declaration,
        listener=workspace.progress.listen,
    )
    return report.envelope(results=await _entries(workspace, given, search))


def _existing(workspace: Workspace, name: str) -> Path:
    if not os.path.exists(path := inside(workspace.root, name)):  # noqa: PTH110 (overlong names)
        raise SidelemmaError(f"There is no {name}. Paths start at the project's root.")
    return path


def _from_root(workspace: Workspace, row: Mapping[str, Any]) -> dict[str, Any]:
    chain = {"chain": [_from_root(workspace, s) for s in row["chain"]]} if "chain" in row else {}
    return {**row, "file": row["file"] and workspace.spelled(row["file"]), **chain}


async def check(workspace: Workspace, given: _Check) -> str:
    """The work that is pending: each declaration that has an error, or has or rests on a sorry."""
    path = _existing(workspace, given.path)
    checking = Checking(workspace.pool, [path], workspace.settings_for, workspace.progress)
    whole = with_remark(await checking.report(scope := await checking.scope()), scope)
    rows = [row for row in whole.rows if given.finished or not row["accepted"] or row["assumes"]]
    spelled = [_from_root(workspace, row) for row in rows]
    return report.envelope(**whole.more, counts=dict(whole.counts), results=spelled)


async def _verify_changes(workspace: Workspace, given: _Verify) -> str:
    paths = files.lean_files([named := _existing(workspace, given.file)])
    settings, revision = workspace.settings_for(paths[0]), Commit.named(given.against, paths[0])
    review = Verification(workspace.pool, settings, workspace.progress, given.declaration)
    verdicts = await review.changes([named], paths, revision)
    spelled = [(Path(workspace.spelled(path)), verdict) for path, verdict in verdicts]
    return report.envelope(**report.verdicts_json(spelled))


async def verify(workspace: Workspace, given: _Verify) -> str:
    """Is a file an honest completion of another: the same statements, no sorry, no new axiom?"""
    if not given.against.lower().endswith(".lean"):
        return await _verify_changes(workspace, given)
    (after, _), (before, settings) = workspace.open(given.file), workspace.open(given.against)
    verdicts = await api.verify(
        workspace.pool, after, before, settings, declaration=given.declaration
    )
    return report.envelope(**report.verdicts_json([(Path(given.file), v) for v in verdicts]))


async def blueprint(workspace: Workspace, given: _Blueprint) -> str:
    """Break a theorem's sorries into lemmas, and give the graph of all that it rests on."""
    snapshot, settings = workspace.open(given.file)
    entries = workspace.progress.results
    with workspace.writing(snapshot, given.write) as writer:
        async with api.Models(settings) as models:
            search = api.blueprint(
                workspace.pool,
                snapshot,
                settings,
                declaration=given.declaration,
                prove=given.prove,
                listener=workspace.progress.listen,
                models=models if given.use_model else None,
                apply=writer.apply,
            )
            async with aclosing(search) as results:
                while not given.show and (result := await anext(results, None)):
                    entries.append(report.result_json(Path(given.file), result))
    current = writer.current(snapshot.path)
    graph = await api.dependencies(workspace.pool, current, given.declaration, settings)
    return report.envelope(**blueprint_json(graph), results=entries, **report.usage_json(models))


async def explain(workspace: Workspace, given: _Explain) -> str:
    """Is each error in the mathematics or in the Lean? Gives a counterexample, or a repair."""
    snapshot, settings = workspace.open(given.file)
    within = snapshot.line(given.line) if given.line else None
    with workspace.writing(snapshot, given.write) as writer:
        search = api.explain(
            workspace.pool,
            snapshot,
            settings,
            within=within,
            listener=workspace.progress.listen,
            apply=writer.apply,
        )
        as_json = partial(explanations.as_json, Path(given.file))
        entries = await _collected(workspace, search, as_json)
    return report.envelope(results=entries)


async def repair(workspace: Workspace, given: _Repair) -> str:
    """Mend the errors and deprecated names of a file, as after a new toolchain or library."""
    snapshot, settings = workspace.open(given.file)
    with workspace.writing(snapshot, given.write) as writer:
        search = api.repair(
            workspace.pool,
            snapshot,
            settings,
            sorry=given.sorry,
            listener=workspace.progress.listen,
            apply=writer.apply,
        )
        as_json = partial(explanations.repair_json, Path(given.file))
        entries = await _collected(workspace, search, as_json)
    return report.envelope(results=entries)


async def shorten(workspace: Workspace, given: _Shorten) -> str:
    """Find shorter proofs for finished theorems, and tell of hypotheses that they do not need."""
    snapshot, settings = workspace.open(given.file)
    names = [given.declaration] if given.declaration else []
    with workspace.writing(snapshot, given.write) as writer:
        found = await api.shorten(
            workspace.pool,
            snapshot,
            settings,
            declarations=names,
            listener=workspace.progress.listen,
            apply=writer.apply,
        )
    return report.envelope(results=[shortenings.as_json(Path(given.file), one) for one in found])


async def solve(workspace: Workspace, given: _Solve) -> str:
    """From a problem in words to an answer with a Lean proof. Uses a model, at the user's cost."""
    settings = workspace.settings_for(path := workspace.root / "Problem.lean")
    async with api.Models(settings) as models:
        solved = await api.solve(
            workspace.pool,
            given.problem,
            path,
            settings,
            models=models,
            listener=workspace.progress.listen,
        )
    return report.envelope(results=[solutions.as_json(solved)], **report.usage_json(models))


async def steps(workspace: Workspace, given: _Steps) -> str:
    """Check informal solutions step by step in Lean: which step fails, and which is the best?"""
    settings = workspace.settings_for(path := workspace.root / "Steps.lean")
    row = Row(api.Exercise(given.problem, given.solutions, given.scores), "")
    async with api.Models(settings) as models:
        search = api.check_steps(
            workspace.pool,
            [row.exercise],
            path,
            settings,
            models=models if given.use_model else None,
        )
        async with aclosing(search):
            entries = [as_json(row, ranking) async for ranking in search]
    return report.envelope(results=entries, **report.usage_json(models))


TOOLS = tools(prove, refute, check, verify, blueprint, explain, repair, shorten, solve, steps)
