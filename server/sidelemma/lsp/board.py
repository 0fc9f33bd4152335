"""The one blueprint that the editor shows."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from sidelemma import api
from sidelemma.api import Blueprint, Node, Pool, Settings, SidelemmaError, Snapshot, Span
from sidelemma.jobs.blueprint.unbuilt import with_texts
from sidelemma.jobs.common.revision import Anchor, Revision
from sidelemma.lsp import wording
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor, as_message, as_title
from sidelemma.lsp.latex_graphs import LatexGraphs
from sidelemma.lsp.preview import PANEL, drawing
from sidelemma.output.blueprint.tree import tree_lines
from sidelemma_lean.lake.paths import real


@dataclass(frozen=True)
class _Built:
    """A graph with its imports as Lake built them."""

    graph: Blueprint
    snapshot: Snapshot
    """The text of the root's file."""
    imported: Mapping[Path, Snapshot]
    """The sources of the other files that have nodes."""


def _anchor(revision: Revision, node: Node) -> Anchor | None:
    if node.file != revision.snapshot.path or not node.position:
        return None
    start = revision.snapshot.offset(node.position)
    return revision.anchor(Span(start, start + 1))


def _is_same(one: Snapshot, other: Snapshot) -> bool:
    return one.text.splitlines() == other.text.splitlines()


class Board:
    def __init__(self, editor: Editor, open_texts: Callable[[], Mapping[Path, Snapshot]]) -> None:
        self._editor, self._open_texts = editor, open_texts
        self.document: Document | None = None
        """That of the theorem whose graph is kept up to date. With no tab, it is read from disk."""
        self._root = ""
        self._built: _Built | None = None
        self._latex = LatexGraphs()
        self._places: list[tuple[Node, Anchor | None]] = []
        self._shown: set[tuple[Path | None, str]] = set()
        self._files: set[Path] = set()

    def close(self) -> None:
        self.document, self._shown, self._files = None, set(), set()

    def has(self, document: Document, name: str) -> bool:
        return (real(document.path), name) in self._shown

    def shows(self, path: Path) -> bool:
        return real(path) in self._files

    async def show(self, pool: Pool, settings: Settings, document: Document, name: str) -> None:
        """An editor with no panel for it is told the tree."""
        self._latex = LatexGraphs()
        if self._editor.has(PANEL):
            self.document, self._root = document, name
            await self.refresh(pool, settings, reveal=True)
        else:
            graph, notice = await self._graph(pool, settings, document, name)
            tree = "\n".join(line for line, _ in tree_lines(graph))
            self._editor.tell(as_message(f"{tree}\n{notice}".rstrip()))

    async def _as_built(
        self, pool: Pool, settings: Settings, snapshot: Snapshot, name: str
    ) -> _Built:
        """Saving an import makes it stale. The last graph then stands, if its own file does."""
        try:
            graph = await api.dependencies(pool, snapshot, name, settings)
        except api.StaleImports:
            last = self._built
            if last and (last.snapshot, last.graph.root.name) == (snapshot, name):
                return last
            raise
        files = {node.file for node in graph.nodes if node.file and node.file != snapshot.path}
        self._built = _Built(graph, snapshot, {file: Snapshot.read(file) for file in files})
        return self._built

    async def _graph(
        self, pool: Pool, settings: Settings, document: Document, name: str
    ) -> tuple[Blueprint, str]:
        """With a notice, if not all of it is as Lake would build it."""
        last, opened, snapshot = self._built, self._open_texts(), document.current.snapshot
        if document.is_latex:
            return await self._latex.graph(pool, settings, document, opened)
        built, changed = await self._as_built(pool, settings, snapshot, name), {}
        for file, source in built.imported.items():
            now = Snapshot(file, (opened.get(real(file)) or Snapshot.read(file)).text)
            if not _is_same(now, source):
                changed[file] = now
        if not changed:
            if built is last:
                raise api.StaleImports
            return built.graph, ""
        files = ", ".join(sorted(file.name for file in changed))
        notice = (
            f"This shows changes in {files} that are not built yet. "
            "The files that import them have not been checked against those."
        )
        return await with_texts(pool, built.graph, changed, settings), notice

    async def refresh(self, pool: Pool, settings: Settings, reveal: bool = False) -> None:
        if not (document := self.document):
            return
        content: dict[str, object]
        try:
            revision = document.current
            graph, notice = await self._graph(pool, settings, document, self._root)
            self._shown = {(node.file and real(node.file), node.name) for node in graph.nodes}
            self._files = {file for file, _ in self._shown if file}
            self._places = [(node, _anchor(revision, node)) for node in graph.nodes]
            content = {**drawing(graph, has_buttons=not graph.document), "notice": notice}
        except SidelemmaError as error:
            content = {"error": as_title(wording.of_error(error))}
        if document is self.document:
            self._send(content, reveal)

    def fail(self, reason: str) -> None:
        """Takes the place of a graph that may be out of date."""
        if self.document:
            self._send({"error": as_title(reason)})

    def _send(self, content: Mapping[str, object], reveal: bool = False) -> None:
        message = {"declaration": self._root, "reveal": reveal, **content}
        self._editor.server.protocol.notify("sidelemma/blueprint", message)

    def place_of(self, number: int) -> dict[str, object] | None:
        """Of a node of the graph. It follows the typing since the graph was drawn."""
        if not (self.document and 0 <= number < len(self._places)):
            return None
        node, anchor = self._places[number]
        if anchor and (span := anchor.now):
            position = self.document.current.snapshot.position(span.start)
            return {"uri": self.document.uri, **asdict(position)}
        if not (node.file and node.position):
            return None
        uri = self.document.uri if anchor else node.file.absolute().as_uri()
        return {"uri": uri, **asdict(node.position)}
