"""A small editor on top of pytest-lsp. It counts text its own way, as a check on the server's."""

import asyncio
import contextlib
import re
import textwrap
import time
from dataclasses import dataclass, field

import psutil
import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from harness import SIDELEMMA, is_running

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


async def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        await asyncio.sleep(0.02)
    return value


@dataclass
class Buffer:
    editor: "Editor"
    uri: str
    path: object
    text: str
    version: int = 1
    published: list = field(default_factory=list)

    @property
    def name(self):
        return types.TextDocumentIdentifier(uri=self.uri)

    @property
    def diagnostics(self):
        return list(self.published[-1].diagnostics) if self.published else []

    async def diagnostic(self, code):
        """The first with this code, once there is one."""
        return (await eventually(lambda: [d for d in self.diagnostics if d.code == code]))[0]

    def position(self, offset):
        *above, last = re.split("\r\n|\n", self.text[:offset])
        codec, width = _UNITS[self.editor.encoding]
        return types.Position(line=len(above), character=len(last.encode(codec)) // width)

    def offset(self, position):
        lines = re.findall("[^\n]*\n|[^\n]*$", self.text)
        codec, width = _UNITS[self.editor.encoding]
        before = lines[position.line].encode(codec)[: position.character * width].decode(codec)
        return sum(map(len, lines[: position.line])) + len(before)

    def at(self, range):
        return self.text[self.offset(range.start) : self.offset(range.end)]

    def cursor(self, before):
        if isinstance(before, types.Range):
            return before
        position = self.position(self.text.index(before))
        return types.Range(start=position, end=position)

    def splice(self, *edits):
        """Makes (start, stop, text) edits as one change."""
        changes = []
        for start, stop, text in sorted(edits, reverse=True):
            place = types.Range(start=self.position(start), end=self.position(stop))
            changes.append(types.TextDocumentContentChangePartial(range=place, text=text))
            self.text = self.text[:start] + text + self.text[stop:]
        self.version += 1
        name = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        self.editor.client.text_document_did_change(
            types.DidChangeTextDocumentParams(text_document=name, content_changes=changes)
        )

    def replace(self, old, new):
        start = self.text.index(old)
        self.splice((start, start + len(old), new))

    def save(self):
        self.path.write_bytes(self.text.encode())
        params = types.DidSaveTextDocumentParams(text_document=self.name)
        self.editor.client.text_document_did_save(params)

    def close(self):
        params = types.DidCloseTextDocumentParams(text_document=self.name)
        self.editor.client.text_document_did_close(params)

    async def actions(self, before):
        context = types.CodeActionContext(diagnostics=[])
        found = await self.editor.client.text_document_code_action_async(
            types.CodeActionParams(
                text_document=self.name, range=self.cursor(before), context=context
            )
        )
        return {action.title: action for action in found}

    async def start(self, title, before="sorry"):
        """Starts the action whose title begins so; gives its task."""
        actions = await self.actions(before)
        [action] = [action for name, action in actions.items() if name.startswith(title)]
        return asyncio.ensure_future(self.editor.execute(action.command))

    async def run(self, title, before="sorry"):
        await (await self.start(title, before))

    async def lenses(self):
        params = types.CodeLensParams(text_document=self.name)
        return await self.editor.client.text_document_code_lens_async(params)

    async def hover(self, before):
        params = types.HoverParams(text_document=self.name, position=self.cursor(before).start)
        found = await self.editor.client.text_document_hover_async(params)
        return found and found.contents.value


class Editor:
    def __init__(self, client, folder):
        self.client = client
        self.folder = folder
        self.buffers = {}
        self.applied = []
        self.created = {}
        self.before_edit = []
        """Each of these runs once, as an edit arrives: the user typing at the worst moment."""
        self.admits_refusal = True
        self.has_buttons = False
        self.has_models = False
        # lsprotocol takes any code action that has a command for a bare command.
        converter = client.protocol._converter
        converter.register_structure_hook(
            types.CodeActionResponse,
            lambda data, kind: kind(
                id=data["id"], result=converter.structure(data["result"], list[types.CodeAction])
            ),
        )
        client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self._apply(params))
        client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)
        client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = lambda params: (
            self.buffers[params.uri].published.append(params)
        )

    def presses(self, *titles):
        """Call it before `start`. Gives each message that comes with buttons, and their titles."""
        asked, waiting = [], [*titles]

        def answer(params):
            asked.append((params.message, [item.title for item in params.actions]))
            wanted = waiting.pop(0) if waiting else None
            return next((item for item in params.actions if item.title == wanted), None)

        self.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(answer)
        self.has_buttons = True
        return asked

    def previews(self, *choices, before=lambda: None):
        """Gives what the panel is asked to show. It answers with each of the choices in turn."""
        shown, waiting = [], [*choices]

        def answer(params):
            shown.append(params)
            before()
            return waiting.pop(0) if waiting else None

        self.client.feature("sidelemma/preview")(answer)
        return shown

    def notifications(self, method):
        received = []
        self.client.feature(method)(lambda params: received.append(params))
        return received

    async def command(self, name, buffer, before):
        """As a key binding or the palette sends it."""
        target = {"uri": buffer.uri, "version": buffer.version, "range": buffer.cursor(before)}
        await self.execute(types.Command(title="", command=f"sidelemma.{name}", arguments=[target]))

    async def start(self, encoding="utf-16", takes_edits=True, has_graph=False, **settings):
        self.encoding = encoding
        self.client.set_configuration({"cache": False} | settings, section="sidelemma")
        capabilities = client_capabilities("visual-studio-code")
        capabilities.workspace.apply_edit = takes_edits
        capabilities.experimental = {
            "sidelemmaBlueprint": has_graph,
            "sidelemmaButtons": self.has_buttons,
            "sidelemmaModels": self.has_models,
        }
        capabilities.general.position_encodings = [encoding]
        folders = [types.WorkspaceFolder(uri=self.folder.as_uri(), name="workspace")]
        answer = await self.client.initialize_session(
            types.InitializeParams(capabilities=capabilities, workspace_folders=folders)
        )
        assert answer.capabilities.position_encoding == encoding

    def configure(self, **settings):
        for name, value in settings.items():
            self.client.set_configuration(value, section=f"sidelemma.{name}")
        params = types.DidChangeConfigurationParams(settings=None)
        self.client.workspace_did_change_configuration(params)

    def open(self, text=None, name="A.lean", uri=None):
        """With a text, the buffer is unsaved; without, it is the file on disk."""
        path = self.folder / name
        text = path.read_bytes().decode() if text is None else textwrap.dedent(text).lstrip("\n")
        buffer = Buffer(self, uri or path.as_uri(), path, text)
        self.buffers[buffer.uri] = buffer
        item = types.TextDocumentItem(uri=buffer.uri, language_id="lean4", version=1, text=text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))
        return buffer

    async def execute(self, command):
        params = types.ExecuteCommandParams(command=command.command, arguments=command.arguments)
        return await self.client.workspace_execute_command_async(params)

    def _apply(self, params):
        *creation, change = params.edit.document_changes
        if creation:
            self.created[creation[0].uri] = change.edits[0].new_text
            return types.ApplyWorkspaceEditResult(applied=True)
        self.offered = change
        if self.before_edit:
            self.before_edit.pop(0)()
        buffer = self.buffers[change.text_document.uri]
        if change.text_document.version != buffer.version:
            return types.ApplyWorkspaceEditResult(applied=not self.admits_refusal)
        self.applied.append(change)
        offset = buffer.offset
        buffer.splice(
            *((offset(e.range.start), offset(e.range.end), e.new_text) for e in change.edits)
        )
        return types.ApplyWorkspaceEditResult(applied=True)

    @property
    def messages(self):
        return [message.message for message in self.client.messages]

    @property
    def log(self):
        return "\n".join(message.message for message in self.client.log_messages)

    async def progress(self, title, saying=""):
        """The token of the job with this title, once it has reported that."""

        def find():
            for token, reports in self.client.progress_reports.items():
                said = " ".join(report.message or "" for report in reports)
                if reports and reports[0].title.startswith(title) and saying in said:
                    return token
            return None

        return await eventually(find)

    @property
    def process(self):
        return psutil.Process(self.client._server.pid)

    @property
    def children(self):
        return [child for child in self.process.children(recursive=True) if is_running(child)]

    @property
    def workers(self):
        found = []
        for child in self.children:
            with contextlib.suppress(psutil.Error):
                if child.name().startswith("sidelemma-work"):
                    found.append(child.pid)
        return found


@pytest.fixture
async def editor(tmp_path, _no_personal_settings):
    """An editor and its server, over real stdio. The test calls `start`."""
    client = await ClientServerConfig(server_command=[*SIDELEMMA, "lsp"]).start()
    yield Editor(client, tmp_path)
    if client._server.returncode is None:
        await client.shutdown_session()
        client._server.stdin.close()  # This ends a server that was never initialised.
    await client.stop()
    assert not [
        m for m in client.messages if "internal error" in m.message or "in server" in m.message
    ]
