"""Which message goes where. The handlers hold no logic."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from lsprotocol import types

from sidelemma.lsp.actions import ACTIONS
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.protocol import Server
from sidelemma.lsp.session import Session


def _route(server: Server, session: Session) -> None:
    on = server.feature

    # pygls sets attributes on a handler, which a bound method does not allow.
    on(types.TEXT_DOCUMENT_DID_OPEN)(partial(session.open))
    on(types.TEXT_DOCUMENT_DID_CHANGE)(partial(session.change))
    on(types.TEXT_DOCUMENT_DID_SAVE)(partial(session.save))
    on(types.TEXT_DOCUMENT_DID_CLOSE)(partial(session.close))
    on(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(partial(session.configure))
    on(types.TEXT_DOCUMENT_CODE_ACTION)(partial(session.code_actions))
    on(types.TEXT_DOCUMENT_CODE_LENS)(partial(session.lenses))
    on(types.TEXT_DOCUMENT_HOVER)(partial(session.hover))
    for action in ACTIONS:
        server.command(action.command)(partial(session.execute, action))

    @server.command("sidelemma.cancel")
    async def cancel(_: Sequence[object]) -> None:
        session.jobs.cancel()

    @server.command("sidelemma.cancelJob")
    async def cancel_job(_: Sequence[object]) -> None:
        await session.jobs.cancel_chosen()

    @server.command("sidelemma.hideBlueprint")
    async def hide_blueprint(_: Sequence[object]) -> None:
        session.jobs.board.close()

    @on("sidelemma/blueprintPlace")
    def place(params: Any) -> object:
        return session.jobs.board.place_of(params.node)

    @on("sidelemma/storedKey")
    def stored_key(params: Any) -> None:
        session.environment.use_key(getattr(params, "key", None))

    @on(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.client_name = params.client_info.name if params.client_info else None

    @on(types.SHUTDOWN)
    async def shut_down(_: None) -> None:
        server.was_shut_down = True
        await session.end()


async def serve() -> bool:
    """Runs on standard input and output. True if the editor asked for the end in good order."""
    server = Server()
    session = Session(Editor(server))
    _route(server, session)
    try:
        await server.serve()
    finally:
        await session.end()
    return server.was_shut_down
