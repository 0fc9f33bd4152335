"""The graph of a LaTeX document as it is typed. Lean's side is read again only if it may differ."""

from collections.abc import Mapping
from pathlib import Path

from sidelemma.api import Blueprint, Pool, Settings, SidelemmaError, Snapshot, StaleImports
from sidelemma.jobs.document.project import Declarations
from sidelemma.lsp.document import Document
from sidelemma_lean.lake.paths import real
from sidelemma_lean.words import counted

_STALE = "The project has changes that are not built. Run `lake build` to see them here."


class LatexGraphs:
    def __init__(self) -> None:
        self._declarations: Declarations | None = None
        self._era = 0
        """That of the document when they were read. It changes with the project's files."""
        self._asked: set[str] = set()

    async def graph(
        self, pool: Pool, settings: Settings, document: Document, texts: Mapping[Path, Snapshot]
    ) -> tuple[Blueprint, str]:
        """With a notice, if it differs from the document or from the project's sources."""
        # These load a reader of LaTeX, which most sessions never need.
        from sidelemma.jobs.document.comparison import Comparison
        from sidelemma.jobs.document.graph import graph_of
        from sidelemma.jobs.document.job import declarations_for
        from sidelemma.jobs.document.latex.reading import read_document

        revision, notice = document.current, ""
        latex = read_document(document.path, {**texts, real(document.path): revision.snapshot})
        names = {name.text for statement in latex.statements for name in statement.names}
        known = self._declarations
        if not known or self._era != revision.era or names - self._asked - known.by_name.keys():
            try:
                known = await declarations_for(pool, latex, settings, may_build_own=False)
                self._declarations, self._era, self._asked = known, revision.era, names
            except StaleImports as error:
                if not known:
                    raise SidelemmaError(_STALE) from error
                notice = _STALE
        comparison = Comparison(latex, known)
        if comparison.findings and not notice:
            notice = (
                f"This is as Lean has it. The document differs in "
                f"{counted(len(comparison.findings), 'place')}, which `sidelemma blueprint` lists."
            )
        return graph_of(comparison), notice
