"""Listing and calling tools over standard input and output."""

import asyncio
from contextlib import suppress
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from sidelemma import __version__
from sidelemma.api import SidelemmaError
from sidelemma.jobs.prove.tools import Tool
from sidelemma.mcp.calls import WAIT, Calls
from sidelemma.mcp.tools import hints_of, tools_of
from sidelemma.mcp.workspace import Workspace

_INSTRUCTIONS = (
    "Tools for Lean 4 files, as they are on disk. Try `prove` on a sorry first. If it stays "
    "open, give `check_proof` a sketch: automation fills its sorries. Run `check` before you "
    "stop. Only a call with `write` changes a file. Lines count from 1. A long call answers with "
    "a handle for `wait`."
)


async def _warm_up(workspace: Workspace) -> None:
    """Compiling the worker can take longer than a client waits for one call."""
    with suppress(SidelemmaError):  # The first call will say what is wrong.
        await workspace.pool.project(workspace.root / "Any.lean")


async def serve(workspace: Workspace) -> None:
    tools = {tool.name: tool for tool in tools_of(workspace)}
    offered: list[Tool[Any]] = [*tools.values(), WAIT]
    warming = asyncio.create_task(_warm_up(workspace))
    calls = Calls(workspace, is_compiling=lambda: not warming.done())

    async def list_tools(*_: Any) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=hints_of(tool),
            )
            for tool in offered
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        async def tell(seconds: float, activity: str) -> None:
            await context.session.report_progress(seconds, message=activity)

        if call.name == WAIT.name:
            text, is_error = await WAIT.call((calls, tell), call.arguments or {})
        elif call.name in tools:
            text, is_error = await calls.answer(tools[call.name], call.arguments or {}, tell)
        else:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {call.name}")
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    server: Server[Any] = Server(
        "sidelemma",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    try:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
    finally:
        warming.cancel()
        await calls.aclose()
