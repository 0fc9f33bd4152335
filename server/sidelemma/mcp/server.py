"""Listing and calling tools over standard input and output."""

import asyncio
from contextlib import suppress
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from sidelemma import __version__
from sidelemma.api import SidelemmaError
from sidelemma.mcp.tools import hints_of, tools_of
from sidelemma.mcp.workspace import Workspace

_INSTRUCTIONS = (
    "Tools for Lean 4 files, as they are on disk. Try `prove` on a sorry first. If it stays "
    "open, give `check_proof` a sketch: automation fills its sorries. Only a call with `write` "
    "changes a file. Lines count from 1."
)


async def _warm_up(workspace: Workspace) -> None:
    """Compiling the worker can take longer than a client waits for one call."""
    with suppress(SidelemmaError):  # The first call will say what is wrong.
        await workspace.pool.project(workspace.root / "Any.lean")


async def serve(workspace: Workspace) -> None:
    tools = {tool.name: tool for tool in tools_of(workspace)}

    async def list_tools(*_: Any) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=hints_of(tool),
            )
            for name, tool in tools.items()
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {call.name}")
        # The SDK cancels every later await too, which would keep Lean from being told to stop.
        task = asyncio.create_task(tools[call.name].call(workspace, call.arguments or {}))
        try:
            text, is_error = await asyncio.shield(task)
        finally:
            task.cancel()
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    server: Server[Any] = Server(
        "sidelemma",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    warming = asyncio.create_task(_warm_up(workspace))
    try:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
    finally:
        warming.cancel()
