"""The one blueprint that the editor shows, and the preview of one that is not inserted yet."""

import asyncio
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from sidelemma import api
from sidelemma.api import Blueprint, Node, Pool, Proved, Settings, SidelemmaError
from sidelemma.lsp import wording
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor, inert
from sidelemma.output import report
from sidelemma.output.blueprint.tree import tree_lines

Choice = Literal["insert", "prove"] | None

_CHOICES: dict[str, Choice] = {"Insert": "insert", "Insert and prove": "prove", "Discard": None}


def _view(graph: Blueprint, has_buttons: bool) -> dict[str, str]:
    from sidelemma.output.blueprint.page import view  # It loads a template engine.

    return view(graph, has_buttons)


class Board:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.document: Document | None = None
        """That of the theorem whose graph is kept up to date. With no tab, it is read from disk."""
        self._root = ""
        self._shown: set[tuple[Path | None, str]] = set()

    @property
    def _has_view(self) -> bool:
        features = self._editor.can("experimental")
        return isinstance(features, dict) and bool(features.get("sidelemmaBlueprint"))

    def close(self) -> None:
        self.document, self._shown = None, set()

    def has(self, document: Document, name: str) -> bool:
        return (document.path, name) in self._shown

    async def show(self, pool: Pool, settings: Settings, document: Document, name: str) -> None:
        """An editor with no view for it is told the tree."""
        if self._has_view:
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
            graph = await api.dependencies(pool, document.current.snapshot, self._root, settings)
            self._shown = {(node.file, node.name) for node in graph.nodes}
            places = [self._place(document, node) for node in graph.nodes]
            content = {**_view(graph, has_buttons=True), "places": places}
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

    def _place(self, document: Document, node: Node) -> dict[str, object] | None:
        if not (node.file and node.position):
            return None
        uri = document.uri if node.file == document.path else node.file.as_uri()
        return {"uri": uri, "line": node.position.line, "column": node.position.column}

    async def preview(self, graph: Blueprint | None, proof: Proved) -> Choice:
        certificate = proof.certificate
        if not self._has_view:
            return await self._ask("\n\n".join([*proof.lemmas, proof.script]))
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

    async def _ask(self, text: str) -> Choice:
        question = types.ShowMessageRequestParams(
            type=types.MessageType.Info,
            message=inert(f"sidelemma: Lean has checked this blueprint.\n\n{text}"),
            actions=[types.MessageActionItem(title=title) for title in _CHOICES],
        )
        try:
            asking = self._editor.server.window_show_message_request_async(question)
            answer = await asyncio.shield(asking)
        except JsonRpcException:
            return None
        return _CHOICES.get(answer.title) if answer else None
