"""Where each AI assistant looks for a project's skills and servers. This imports nothing heavy."""

from collections.abc import Mapping
from typing import NamedTuple


class Assistant(NamedTuple):
    skills: str
    """The folder."""
    servers: str
    """The file."""
    table: str
    """The key under which that file lists them."""
    entry: Mapping[str, object]
    signs: tuple[str, ...]
    """A project that has one of these uses the assistant."""


_STARTS_IN_PROJECT = {"command": "sidelemma", "args": ["mcp"]}
_STARTS_ANYWHERE = {"type": "stdio", "command": "sidelemma", "args": ["mcp", "${workspaceFolder}"]}

ASSISTANTS = {
    "claude": Assistant(
        ".claude/skills",
        ".mcp.json",
        "mcpServers",
        _STARTS_IN_PROJECT,
        (".claude", "CLAUDE.md", ".mcp.json"),
    ),
    "codex": Assistant(
        ".agents/skills",
        ".codex/config.toml",
        "mcp_servers",
        _STARTS_IN_PROJECT,
        (".codex", ".agents", "AGENTS.md"),
    ),
    "cursor": Assistant(
        ".cursor/skills", ".cursor/mcp.json", "mcpServers", _STARTS_ANYWHERE, (".cursor",)
    ),
    "vscode": Assistant(
        ".github/skills",
        ".vscode/mcp.json",
        "servers",
        _STARTS_ANYWHERE,
        (".vscode/mcp.json", ".github/copilot-instructions.md", ".github/skills"),
    ),
}
USUAL = ("claude", "codex")
