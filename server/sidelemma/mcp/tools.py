"""The agent's tools, as they are offered to a client."""

from dataclasses import replace
from typing import Any

from mcp import types
from pydantic import create_model

from sidelemma.jobs.prove.tools import (
    LEAN_TOOLS,
    Access,
    Tool,
    ToolContext,
    access_of,
    project_tools,
)
from sidelemma.mcp import jobs, own_text
from sidelemma.mcp.workspace import OnFile, Workspace


def _on_any_file(tool: Tool[ToolContext]) -> Tool[Workspace]:
    async def run(workspace: Workspace, given: OnFile) -> str:
        async with workspace.lean_on(*workspace.open(given.file)) as context:
            return await tool.run(context, given)

    arguments = create_model(tool.name, __base__=(OnFile, tool.arguments))
    return Tool(tool.name, tool.description, arguments, run)


def _within(access: Access, tool: Tool[Access]) -> Tool[Workspace]:
    async def run(_: Workspace, given: object) -> str:
        return await tool.run(access, given)

    return Tool(tool.name, tool.description, tool.arguments, run, is_remote=tool.is_remote)


def hints_of(tool: Tool[Any]) -> types.ToolAnnotations:
    """A client may run a read-only tool without asking, so one that can spend is not read-only."""
    arguments = tool.schema["properties"]
    runs_code = tool.run is own_text.run_code  # `#eval` can do whatever a program can.
    writes = "write" in arguments or runs_code
    spends = "use_model" in arguments or tool.run is jobs.solve  # It has no such switch.
    return types.ToolAnnotations(
        read_only_hint=not (writes or spends),
        destructive_hint=writes,
        open_world_hint=spends or runs_code or tool.is_remote,
    )


def tools_of(workspace: Workspace) -> list[Tool[Workspace]]:
    probe = workspace.root / "Any.lean"
    access = access_of(probe, workspace.settings_for(probe))
    # The client is the user's own assistant, and what it reads goes to no provider of ours.
    access = replace(access, root=workspace.root, has_documents=True)
    own = [*jobs.TOOLS, *own_text.TOOLS]
    on_files = [_on_any_file(t) for t in LEAN_TOOLS if t.name not in {tool.name for tool in own}]
    return [*own, *on_files, *(_within(access, tool) for tool in project_tools(access))]
