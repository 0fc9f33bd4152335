"""One editor's open documents, and what each event means for them."""

from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types

from sidelemma.api import Edit, SidelemmaError, Snapshot, Span
from sidelemma.lsp.actions.action import Action
from sidelemma.lsp.background import Chore
from sidelemma.lsp.code_actions import code_actions
from sidelemma.lsp.commands import Target
from sidelemma.lsp.configuration import Configuration
from sidelemma.lsp.diagnostics import diagnostics
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.hover import hover
from sidelemma.lsp.jobs import Jobs
from sidelemma.lsp.lenses import lenses
from sidelemma.lsp.watch import Watcher, affects
from sidelemma_lean.lake.paths import real


def _on_disk(document: Document) -> Document:
    """Closing a tab drops its unsaved text. A file that is gone declares nothing."""
    try:
        return Document(document.uri, Snapshot.read(document.path), 0)
    except SidelemmaError:
        return Document(document.uri, Snapshot(document.path, ""), 0)


class Session:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._configuration = Configuration(editor)
        self.environment = self._configuration.environment
        self._documents: dict[str, Document] = {}
        self._marked: set[str] = set()
        """The documents for which the editor now shows diagnostics of ours."""
        self._watcher = Watcher(self._files_changed)
        self.jobs = Jobs(editor, self._configuration, self._show, self._open_texts)

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if stale := self._documents.get(item.uri):
            stale.is_open = False
            self.jobs.cancel(stale)
        snapshot = Snapshot(self._editor.path(item.uri), item.text)
        document = Document(item.uri, snapshot, item.version, item.language_id)
        self._documents[item.uri] = document
        if (drawn := self.jobs.board.document) and drawn.uri == item.uri:
            self._draw_from(document)
        self._watch()
        self.jobs.background.request(Chore.CHECK, document)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if not (document := self._documents.get(params.text_document.uri)):
            return
        before = document.current
        for change in params.content_changes:
            snapshot = document.current.snapshot
            span = Span(0, len(snapshot.text))
            if isinstance(change, types.TextDocumentContentChangePartial):
                span = self._editor.span(snapshot, change.range)
            document.edit(Edit(span, change.text), params.text_document.version)
        self._follow(document)
        if document.findings.is_misleading_after(before, document.current):
            self.jobs.background.request(Chore.CHECK, document)

    def save(self, params: types.DidSaveTextDocumentParams) -> None:
        if document := self._documents.get(params.text_document.uri):
            self.jobs.background.request(Chore.CHECK, document)
            self.jobs.background.request(Chore.PROVE_AHEAD, document)

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._documents.pop(params.text_document.uri, None):
            document.is_open = False
            self.jobs.close_document(document)
            if document is self.jobs.board.document:
                self._draw_from(_on_disk(document))
            else:
                self._draw_with(document)
            self._watch()
            self._marked.discard(document.uri)
            self._editor.publish(document.uri, None, [])

    def configure(self, params: types.DidChangeConfigurationParams) -> None:
        self._configuration.changed(params.settings)
        self.jobs.background.forget()
        for document in self._documents.values():
            self._reconsider(document)
        if closed := self._drawn_without_tab:
            self._draw_from(closed)

    async def end(self) -> None:
        self._watcher.cover([])
        await self.jobs.close()

    def code_actions(
        self, params: types.CodeActionParams
    ) -> list[types.CodeAction | types.Command]:
        document = self._documents.get(params.text_document.uri)
        return list(code_actions(self._editor, document, params)) if document else []

    def hover(self, params: types.HoverParams) -> types.Hover | None:
        document = self._documents.get(params.text_document.uri)
        return hover(self._editor, document, params.position) if document else None

    async def lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        if not (document := self._documents.get(params.text_document.uri)) or document.is_prose:
            return []
        try:
            is_wanted = (await self._configuration.settings(document.path)).code_lens
        except SidelemmaError:  # The file's check reports it.
            return []
        return list(lenses(self._editor, document)) if is_wanted else []

    async def execute(self, action: Action, arguments: Sequence[object]) -> None:
        try:
            target = Target.read(arguments)
            if not (document := self._documents.get(target.uri)):
                raise SidelemmaError(f"{target.uri} is not open. Open it as a Lean file first.")
            if not action.suits(document):
                raise SidelemmaError(f'"{action.title}" works only in a Lean file.')
            revision = document.at_version(target.version)
            if not revision or target.opening not in (None, document.opening):
                raise SidelemmaError("The file has changed since that was offered. Ask again.")
        except SidelemmaError as error:
            self.jobs.messages.tell(str(error), types.MessageType.Error)
            return
        selection = self._editor.span(revision.snapshot, target.range)
        await self.jobs.run(action, document, revision.anchor(selection))

    def _open_texts(self) -> dict[Path, Snapshot]:
        sources = (d for d in self._documents.values() if d.is_latex or not d.is_prose)
        return {real(document.path): document.current.snapshot for document in sources}

    def _files_changed(self, paths: set[Path]) -> None:
        for document in self._documents.values():
            if affects(paths, document):
                self._reconsider(document)
        closed = self._drawn_without_tab
        if closed and (real(closed.path) in map(real, paths) or affects(paths, closed)):
            self._draw_from(_on_disk(closed))

    @property
    def _drawn_without_tab(self) -> Document | None:
        drawn = self.jobs.board.document
        return drawn if drawn and drawn.uri not in self._documents else None

    def _draw_from(self, document: Document) -> None:
        if drawn := self.jobs.board.document:
            self.jobs.background.forget(drawn)
        self.jobs.board.document = document
        self.jobs.background.request(Chore.DRAW, document)

    def _watch(self) -> None:
        followed = [*self._documents.values(), *filter(None, [self._drawn_without_tab])]
        self._watcher.cover(d.path for d in followed if d.is_latex or not d.is_prose)

    def _reconsider(self, document: Document) -> None:
        document.surroundings_changed()
        self._follow(document)
        self.jobs.background.request(Chore.CHECK, document)

    def _follow(self, document: Document) -> None:
        if document.uri in self._marked:
            self._publish(document)
        self._draw_with(document)

    def _draw_with(self, changed: Document) -> None:
        board = self.jobs.board
        if board.document and (changed is board.document or board.shows(changed.path)):
            self.jobs.background.request(Chore.DRAW, board.document)

    def _publish(self, document: Document) -> None:
        found = diagnostics(self._editor, document)
        (self._marked.add if found else self._marked.discard)(document.uri)
        self._editor.publish(document.uri, document.current.version, found)

    def _show(self, document: Document) -> None:
        if self._documents.get(document.uri) is document:
            self._publish(document)
            self._editor.refresh_lenses()
