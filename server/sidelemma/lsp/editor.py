"""The editor, as the server sees it: what it can do, and what we send to it."""

import asyncio
import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls import uris
from pygls.exceptions import JsonRpcException

from sidelemma.api import Edit, SidelemmaError, Snapshot, Span
from sidelemma.jobs.common.revision import Revision
from sidelemma.lsp.protocol import Server
from sidelemma_lean.source.text import Encoding

_CODE = re.compile(r"`([^`\n]+)`")
_NO_EDITS = "This editor takes no edits. Use `sidelemma prove --write`."


def _inert(text: str) -> str:
    """VS Code makes links of `[a](b)` in messages, and icons of `$(a)` in titles."""
    return text.replace("](", "] (").replace("$(", "$ (")


def as_title(text: str) -> str:
    """No editor renders Markdown in a title or a message, so code stands in quotation marks."""
    return _inert(_CODE.sub(r"‘\1’", text))


def as_message(text: str, about: str = "") -> str:
    """It begins with the name of the declaration that it is about."""
    if about and text.startswith(f"`{about}` "):
        return as_title(about + text.removeprefix(f"`{about}`"))
    return as_title(f"{about or 'sidelemma'}: {text}")


class Editor:
    def __init__(self, server: Server) -> None:
        self.server = server

    def can(self, capability: str) -> Any:
        """The value at a dotted path in the client's capabilities, or None."""
        value: object = self.server.client_capabilities
        for name in capability.split("."):
            value = getattr(value, name, None)
        return value

    @property
    def _encoding(self) -> Encoding:
        chosen = types.PositionEncodingKind(self.server.workspace.position_encoding or "utf-16")
        return chosen.value

    @property
    def _file_operations(self) -> Sequence[str]:
        """These come only among versioned edits, so an editor that lists any takes those too."""
        return self.can("workspace.workspace_edit.resource_operations") or ()

    def range(self, snapshot: Snapshot, span: Span) -> types.Range:
        start, end = (
            types.Position(*snapshot.editor_position(offset, self._encoding))
            for offset in (span.start, span.stop)
        )
        return types.Range(start=start, end=end)

    def offset(self, snapshot: Snapshot, position: types.Position) -> int:
        return snapshot.editor_offset(position.line, position.character, self._encoding)

    def span(self, snapshot: Snapshot, range: types.Range) -> Span:
        return Span(*sorted(self.offset(snapshot, end) for end in (range.start, range.end)))

    def path(self, uri: str) -> Path:
        """A buffer with no file counts as a file of the first workspace folder."""
        if (path := uris.to_fs_path(uri)) and Path(path).name:
            return Path(path)
        workspace = self.server.workspace
        folders = [uris.to_fs_path(folder.uri) for folder in workspace.folders.values()]
        home = next(filter(None, [*folders, workspace.root_path]), Path.home())
        name = "".join(filter(str.isalnum, uri.partition(":")[2])) or "Untitled"
        return Path(home, f"{name}.lean")

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        params = types.ShowMessageParams(type=kind, message=_inert(message))
        self.server.window_show_message(params)

    def has(self, extension: str) -> bool:
        """Whether it announced one of our own additions to the protocol."""
        features = self.can("experimental")
        return isinstance(features, dict) and bool(features.get(extension))

    async def ask(
        self, message: str, titles: Iterable[str], kind: types.MessageType = types.MessageType.Info
    ) -> str | None:
        """The title of the button that the user pressed."""
        actions = [types.MessageActionItem(title=title) for title in titles]
        question = types.ShowMessageRequestParams(kind, _inert(message), actions)
        try:
            answer = await asyncio.shield(self.server.window_show_message_request_async(question))
        except JsonRpcException:
            return None
        return answer.title if answer else None

    async def request(self, method: str, content: object) -> Any:
        """One of our own additions to the protocol. Cancelling the caller cancels the request."""
        protocol, name = self.server.protocol, str(uuid.uuid4())
        try:
            return await asyncio.shield(protocol.send_request_async(method, content, name))
        except asyncio.CancelledError:
            protocol.notify(types.CANCEL_REQUEST, types.CancelParams(id=name))
            raise

    async def ask_model(self, call: Mapping[str, object]) -> object:
        """One of the language models that the editor provides."""
        try:
            answer = await self.request("sidelemma/askModel", call)
        except JsonRpcException as error:
            return {"error": error.message}
        return answer._asdict() if hasattr(answer, "_asdict") else answer  # pygls makes a tuple.

    async def pick(self, question: str, options: Sequence[str]) -> str | None:
        """One of a list, which may be too long for buttons."""
        if not self.has("sidelemmaPick"):
            return await self.ask(as_message(question), options)
        try:
            answer = await self.request("sidelemma/pick", {"title": question, "options": options})
        except JsonRpcException:
            return None
        return answer if answer in options else None

    async def show(self, path: Path, line: int = 1, column: int = 0) -> None:
        place = types.Position(line=line - 1, character=column)
        if self.can("window.show_document.support"):
            uri, selection = path.absolute().as_uri(), types.Range(start=place, end=place)
            await self.server.window_show_document_async(
                types.ShowDocumentParams(uri=uri, take_focus=True, selection=selection)
            )

    def log(self, text: str) -> None:
        kind = types.MessageType.Info
        self.server.window_log_message(types.LogMessageParams(type=kind, message=text))

    def publish(self, uri: str, version: int | None, found: Sequence[types.Diagnostic]) -> None:
        self.server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri=uri, version=version, diagnostics=found)
        )

    def refresh_lenses(self) -> None:
        if self.can("workspace.code_lens.refresh_support"):
            self.server.workspace_code_lens_refresh(None)

    async def apply(self, uri: str, revision: Revision, edits: Sequence[Edit], label: str) -> bool:
        """One request, so one undo step. It names its version, so that a later one refuses it."""
        changes = [
            types.TextEdit(range=self.range(revision.snapshot, edit.span), new_text=edit.text)
            for edit in edits
        ]
        if self.can("workspace.apply_edit") is False:  # One that does not say may still take them.
            raise SidelemmaError(_NO_EDITS)
        if not (self.can("workspace.workspace_edit.document_changes") or self._file_operations):
            edit = types.WorkspaceEdit(changes={uri: changes})
        else:
            # Neovim opens a buffer as version 0, and takes 0 in an edit for "any version".
            # Its first change is numbered above 1.
            is_neovim = self.server.client_name == "Neovim"
            version = max(revision.version, 1) if is_neovim else revision.version
            name = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=version)
            change = types.TextDocumentEdit(text_document=name, edits=changes)
            edit = types.WorkspaceEdit(document_changes=[change])
        request = types.ApplyWorkspaceEditParams(edit=edit, label=label)
        try:
            return (await self.server.workspace_apply_edit_async(request)).applied
        except JsonRpcException as error:
            if error.code == types.ErrorCodes.MethodNotFound:
                raise SidelemmaError(_NO_EDITS) from error
            return False

    async def create(self, path: Path, text: str) -> bool:
        """A new file, which is then shown."""
        if types.ResourceOperationKind.Create not in self._file_operations:
            return False
        uri, start = path.absolute().as_uri(), types.Position(line=0, character=0)
        content = types.TextDocumentEdit(
            text_document=types.OptionalVersionedTextDocumentIdentifier(uri=uri),
            edits=[types.TextEdit(range=types.Range(start=start, end=start), new_text=text)],
        )
        edit = types.WorkspaceEdit(document_changes=[types.CreateFile(uri=uri), content])
        try:
            answer = await self.server.workspace_apply_edit_async(
                types.ApplyWorkspaceEditParams(edit=edit, label=f"Create {path.name}")
            )
            if answer.applied:
                await self.show(path)
        except JsonRpcException:
            return False
        return answer.applied
