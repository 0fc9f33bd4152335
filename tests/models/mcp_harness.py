"""`sidelemma mcp`, as the MCP SDK's own client starts it."""

import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from harness import SIDELEMMA

FALSE = "theorem f (a b : Nat) : a - b + b = a := sorry\n"


def server_in(folder, **variables):
    command, *arguments = [*SIDELEMMA, "mcp", "--no-cache", str(folder)]
    return StdioServerParameters(command=command, args=arguments, env=os.environ | variables)


@asynccontextmanager
async def connected(folder, answer_time=3600):
    """By default no call answers with a handle, however busy the machine is."""
    async with Client(server_in(folder, SIDELEMMA_ANSWER_TIME=str(answer_time))) as client:

        async def use(name, /, **arguments):
            result = await client.call_tool(name, arguments)
            return ("! " if result.is_error else "") + result.content[0].text

        yield client, use
