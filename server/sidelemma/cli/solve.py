"""`sidelemma solve`: one problem, or a set that can be resumed."""

import asyncio
from argparse import Namespace
from pathlib import Path
from typing import Any

from sidelemma import api
from sidelemma.api import Models, Pool, Settings, SidelemmaError
from sidelemma.cli.common import models_for, pool_for, print_json, settings_for
from sidelemma.cli.terminal import Display, write
from sidelemma.jobs.solve.job import require_models
from sidelemma.output import report, solutions
from sidelemma.output.problems import Record, WordProblem, is_set, problems_in
from sidelemma.output.replacing import write_whole

_Result = dict[str, Any]


async def _solve(
    problem: WordProblem,
    path: Path,
    pool: Pool,
    models: Models,
    settings: Settings,
    display: Display,
) -> tuple[_Result, bool]:
    """And whether it is final."""
    before = models.usage
    solved = await api.solve(
        pool, problem.text, path, settings, models=models, listener=display.listen
    )
    display.finish(path)
    if solved.certificate:
        path = solutions.free_path(path)
        write_whole(path, solved.certificate.result.text.encode())
    after = models.usage
    spent = round(after.cost - before.cost, 6)
    result = {"name": problem.name, **solutions.as_json(solved)}
    result |= {"file": str(path) if solved.certificate else None}
    return result | {"calls": after.calls - before.calls, "cost": spent}, not solved.is_cut_short


async def _solve_all(options: Namespace) -> tuple[list[_Result], Models]:
    source: Path = options.path
    problems, is_many = problems_in(source), is_set(source)
    folder: Path = options.out or (source.with_suffix(".solved") if is_many else source.parent)
    settings, results = settings_for(folder / "Any.lean", options), []
    with Display() as display:
        async with models_for(settings, display) as models, pool_for(settings, display) as pool:
            require_models(models, settings)
            folder.mkdir(parents=True, exist_ok=True)
            record = Record(folder / "results.jsonl") if is_many else None
            for problem in problems:
                if not (result := record.done.get(problem.key) if record else None):
                    path = folder / f"{problem.name}.lean"
                    result, is_final = await _solve(problem, path, pool, models, settings, display)
                    if record and is_final:
                        record.keep(problem, result)
                results.append(
                    result | {"correct": solutions.is_correct(result, problem.reference)}
                )
                for line, style in (
                    solutions.lines(results[-1], is_many) if options.format == "text" else ()
                ):
                    display.write(line, style)
    return results, models


def run(options: Namespace) -> int:
    try:
        results, models = asyncio.run(_solve_all(options))
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise SidelemmaError(
            f"cannot write {error.filename}: {error.strerror}. Name another folder with --out."
        ) from error
    summary = solutions.summary(results)
    if options.format == "json":
        print_json(results=results, summary=summary, **report.usage_json(models))
    elif any(result["statement"] for result in results):
        write(
            solutions.caveat(all(result["faithfulness"] == "judged" for result in results)), "dim"
        )
    if options.format == "text" and is_set(options.path):
        facts = (f"{name.replace('_', ' ')} {v:g}" for name, v in summary.items() if v is not None)
        write(", ".join(facts), "bold")
    return int(summary["verified"] < len(results))
