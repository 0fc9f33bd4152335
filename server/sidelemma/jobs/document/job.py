"""Comparing a document with its project, and testing or proving the statements that are ready.

`latex/` reads the document, and `project` the declarations. `names`, `claims` and `edges` each
find one sort of difference, `comparison` gathers those, and `mending` makes the edits.
"""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

from sidelemma.jobs.common.batch import Batch
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.document.comparison import Comparison
from sidelemma.jobs.document.latex.document import Document, Statement
from sidelemma.jobs.document.project import Declarations, read_declarations
from sidelemma.jobs.prove.hole import HoleSteps
from sidelemma.jobs.prove.job import results_of
from sidelemma.jobs.prove.results import Result
from sidelemma_lean.backend.declarations import Vertex
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot

_TESTING_SECONDS = 2.0


async def declarations_for(
    pool: Pool,
    document: Document,
    settings: Settings,
    notify: Callable[[str], None] = lambda _: None,
    *,
    may_build_own: bool,
) -> Declarations:
    if not any(statement.place.source in document.sources for statement in document.statements):
        raise SidelemmaError(
            f"{document.path} has no definition, lemma or theorem, and inputs none. "
            "Give the file with the blueprint's content, such as blueprint/src/content.tex."
        )
    names = [name.text for statement in document.statements for name in statement.names]
    return await read_declarations(pool, document.path, names, settings, notify, may_build_own)


def _sorries(comparison: Comparison) -> list[tuple[Statement, Vertex, Path]]:
    """Importers come first, so that no file has to be built again before its turn."""
    declarations = comparison.declarations
    rank = {file: -number for number, file in enumerate(declarations.files.values())}
    found = {
        vertex.id: (one.statement, vertex, file)
        for one in reversed(comparison.ready())
        if one.work == "prove" and one.statement in comparison.facts
        for vertex in comparison.facts[one.statement].sorries
        if (file := declarations.file_of(vertex))
    }
    return sorted(found.values(), key=lambda one: (rank[one[2]], one[1].ranges))


async def work_on(
    batch: Batch, comparison: Comparison, proves: bool
) -> AsyncGenerator[tuple[Statement, Path, Result], None]:
    """A result for each sorry of those that are ready to prove. Unless it `proves`, it only tests.

    A proof may rest on other open statements, as the document's proofs do.
    """
    opened: set[Path] = set()
    for statement, vertex, file in _sorries(comparison):
        settings = replace(batch.settings_for(file), allow_conditional=True)
        if proves:
            if file not in opened:
                batch.writer.open(Snapshot.read(file))
                opened.add(file)
            guidance = statement.proof.prose if statement.proof else ""
            context = replace(batch.context(settings), guidance=guidance)
            results = results_of(context, batch.writer.current(file), None, vertex.name)
        else:
            context = batch.context(replace(settings, time=min(settings.time, _TESTING_SECONDS)))
            results = results_of(context, Snapshot.read(file), None, vertex.name, HoleSteps.refute)
        async with aclosing(results):
            async for result in results:
                yield statement, file, result
        batch.reporter.finish(file)
