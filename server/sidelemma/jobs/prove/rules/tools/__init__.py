"""The tools of the agent, which are also those of the MCP server."""

from collections.abc import Sequence
from dataclasses import replace

from sidelemma.jobs.prove.rules.tools import files, proving, reading, remote
from sidelemma.jobs.prove.rules.tools.context import Access, ToolContext
from sidelemma.jobs.prove.rules.tools.tool import Arguments, Tool

__all__ = ["LEAN_TOOLS", "Access", "Arguments", "Tool", "ToolContext", "for_agent", "project_tools"]

LEAN_TOOLS: Sequence[Tool[ToolContext]] = (*proving.TOOLS, *reading.TOOLS)
"""Those that work on one Lean file."""


def for_agent(tool: Tool[ToolContext]) -> Tool[ToolContext]:
    """Its lines move with every edit, so it names a hole by number."""
    line = tool.arguments.model_fields.get("line")
    return tool if line and line.is_required() else replace(tool, hidden=("line", "column"))


def project_tools(access: Access) -> Sequence[Tool[Access]]:
    return (*files.TOOLS, *remote.tools_for(access))
