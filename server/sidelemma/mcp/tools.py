"""The agent's tools, as they are offered to a client."""

from dataclasses import replace

from pydantic import create_model

from sidelemma.api.tools import desk_for, reach_of
from sidelemma.mcp import jobs
from sidelemma.mcp.place import OnFile, Place
from sidelemma.rules.tools import LEAN_TOOLS, Desk, Reach, Tool, project_tools


def _on_any_file(tool: Tool[Desk]) -> Tool[Place]:
    async def run(place: Place, given: OnFile) -> str:
        async with desk_for(place.pool, *place.open(given.file)) as desk:
            return await tool.run(desk, given)

    arguments = create_model(tool.name, __base__=(OnFile, tool.arguments))
    return Tool(tool.name, tool.description, arguments, run)


def _within(reach: Reach, tool: Tool[Reach]) -> Tool[Place]:
    return Tool(
        tool.name, tool.description, tool.arguments, lambda _, given: tool.run(reach, given)
    )


def tools_of(place: Place) -> list[Tool[Place]]:
    probe = place.root / "Any.lean"
    reach = replace(reach_of(probe, place.settings_for(probe)), root=place.root)
    shared = [*map(_on_any_file, LEAN_TOOLS), *(_within(reach, t) for t in project_tools(reach))]
    return [*jobs.TOOLS, *shared]
