"""The one blueprint that the editor shows, and the preview of one that is not inserted yet."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from sidelemma import api
from sidelemma.api import Blueprint, Node, Pool, Proved, Settings, SidelemmaError, Span
from sidelemma.jobs.common.revision import Anchor, Revision
from sidelemma.lsp import wording
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor
from sidelemma.output import report
from sidelemma.output.blueprint.tree import tree_lines

Choice = Literal["insert", "prove"] | None

_VIEW = "sidelemmaBlueprint"
_CHOICES: dict[str, Choice] = {"Insert": "insert", "Insert and prove": "prove", "Discard": None}


def _view(graph: Blueprint, has_buttons: bool) -> dict[str, str]:
    from sidelemma.output.blueprint.page import view  # It loads a template engine.

    return view(graph, has_buttons)


def _anchor(revision: Revision, node: Node) -> Anchor | None:
    if node.file != revision.snapshot.path or not node.position:
        return None
    start = revision.snapshot.offset(node.position)
    return revision.anchor(Span(start, start + 1))


class Board:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.document: Document | None = None
        """That of the theorem whose graph is kept up to date. With no tab, it is read from disk."""
        self._root = ""
        self._places: list[tuple[Node, Anchor | None]] = []
        self._shown: set[tuple[Path | None, str]] = set()

    def close(self) -> None:
        self.document, self._shown = None, set()

    def has(self, document: Document, name: str) -> bool:
        return (document.path, name) in self._shown

    async def show(self, pool: Pool, settings: Settings, document: Document, name: str) -> None:
        """An editor with no view for it is told the tree."""
        if self._editor.has(_VIEW):
            self.document, self._root = document, name
            await self.refresh(pool, settings, reveal=True)
        else:
            graph = await api.dependencies(pool, document.current.snapshot, name, settings)
            self._editor.tell("\n".join(line for line, _ in tree_lines(graph)))

    async def refresh(self, pool: Pool, settings: Settings, reveal: bool = False) -> None:
        if not (document := self.document):
            return
        content: dict[str, object]
        try:
            revision = document.current
            graph = await api.dependencies(pool, revision.snapshot, self._root, settings)
            self._shown = {(node.file, node.name) for node in graph.nodes}
            self._places = [(node, _anchor(revision, node)) for node in graph.nodes]
            content = {**_view(graph, has_buttons=True)}
        except SidelemmaError as error:
            content = {"error": wording.of_error(error)}
        if document is self.document:
            self._send(content, reveal)

    def fail(self, reason: str) -> None:
        """Takes the place of a graph that may be out of date."""
        if self.document:
            self._send({"error": reason})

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
        uri = self.document.uri if anchor else node.file.as_uri()
        return {"uri": uri, **asdict(node.position)}

    async def preview(self, graph: Blueprint | None, proof: Proved) -> Choice:
        certificate = proof.certificate
        if not self._editor.has(_VIEW):
            text = "\n\n".join(["Lean has checked this blueprint.", *proof.lemmas, proof.script])
            return _CHOICES.get(await self._editor.ask(text, _CHOICES) or "")
        changes = report.diff_lines(certificate.fill.hole.snapshot, certificate.result)
        content = {
            "declaration": certificate.fill.hole.declaration,
            "diff": [line for line, _ in changes][2:],
            **(_view(graph, has_buttons=False) if graph else {}),
        }
        protocol, request = self._editor.server.protocol, str(uuid.uuid4())
        asking = protocol.send_request_async("sidelemma/previewBlueprint", content, request)
        try:
            answer = await asyncio.shield(asking)
        except JsonRpcException:
            return None
        except asyncio.CancelledError:
            protocol.notify(types.CANCEL_REQUEST, types.CancelParams(id=request))
            raise
        return next((choice for choice in _CHOICES.values() if choice == answer), None)
