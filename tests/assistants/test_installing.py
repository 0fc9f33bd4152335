"""`sidelemma install`, and the skill that it installs."""

import json
import re
import shlex
import tomllib

import pytest
import skills_ref

from harness import sidelemma, write
from sidelemma.api import Settings
from sidelemma.cli.arguments import parser
from sidelemma.mcp.calls import WAIT
from sidelemma.mcp.installing import SKILL, changes
from sidelemma.mcp.tools import tools_of
from sidelemma.mcp.workspace import Workspace

ENTRY = {"command": "sidelemma", "args": ["mcp"]}
OTHER = {"mcpServers": {"other": {"command": "é"}}, "more": 1}


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_the_skill_meets_its_specification():
    assert skills_ref.validate(SKILL.parent) == []


def test_the_skill_names_only_what_exists(tmp_path):
    tools = [*tools_of(Workspace(tmp_path, None, lambda _: Settings())), WAIT]
    known = {name for tool in tools for name in (tool.name, *tool.schema["properties"])}
    text = SKILL.read_text("utf-8")
    statuses = {"refuted", "open", "conditional"}
    assert set(re.findall(r"`([a-z_]+)`", text)) - known == statuses
    lines = re.findall(r"(?m)^sidelemma (.*)", text.partition("```sh")[2])
    commands = [parser().parse_args(shlex.split(line)).command for line in lines]
    assert commands == ["prove", "check", "verify"]


def test_it_shows_first_and_writes_once(tmp_path):
    shown = sidelemma("install", cwd=tmp_path)
    assert (shown.code, files_in(tmp_path)) == (0, [])
    assert "+++ b/.mcp.json" in shown.stdout and "+name: sidelemma" in shown.stdout
    assert sidelemma("install", "--write", cwd=tmp_path).code == 0
    skills = [f"{folder}/skills/sidelemma/SKILL.md" for folder in (".agents", ".claude")]
    assert files_in(tmp_path) == [*skills, ".codex/config.toml", ".mcp.json"]
    assert skills_ref.validate((tmp_path / skills[0]).parent) == []
    assert json.loads((tmp_path / ".mcp.json").read_text()) == {"mcpServers": {"sidelemma": ENTRY}}
    codex = tomllib.loads((tmp_path / ".codex/config.toml").read_text())
    assert codex == {"mcp_servers": {"sidelemma": ENTRY}}
    assert "are in place" in sidelemma("install", "--write", cwd=tmp_path).stdout


def test_it_serves_the_assistant_that_the_project_uses(tmp_path):
    (tmp_path / ".cursor").mkdir()
    sidelemma("install", "--write", tmp_path, cwd=tmp_path.parent)
    assert files_in(tmp_path) == [".cursor/mcp.json", ".cursor/skills/sidelemma/SKILL.md"]


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_what_a_file_had_stays(tmp_path, mark, newline):
    def saved(text):
        return mark + text.replace("\n", newline)

    toml = '# Ours.\nmodel = "m"\n'
    write(tmp_path / ".mcp.json", saved(json.dumps(OTHER, indent=4)))
    write(tmp_path / ".codex/config.toml", saved(toml))
    new = {old.path.name: new.text for old, new in changes(tmp_path, ["claude", "codex"])[0]}
    both = {**OTHER, "mcpServers": OTHER["mcpServers"] | {"sidelemma": ENTRY}}
    assert new[".mcp.json"] == saved(json.dumps(both, indent=4, ensure_ascii=False) + "\n")
    assert new["config.toml"].startswith(saved(f"{toml}\n[mcp_servers.sidelemma]\n"))


def test_an_entry_with_the_users_flags_stays(tmp_path):
    write(tmp_path / ".mcp.json", '{"mcpServers": {"sidelemma": {"args": ["mcp", "--build"]}}}')
    assert [old.path.name for old, _ in changes(tmp_path, ["claude"])[0]] == ["SKILL.md"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".mcp.json", b'{\n// Ours.\n"mcpServers": {}}', "by hand"),
        (".mcp.json", b"[]", "must be a table"),
        (".mcp.json", b'{"a": 1, "a": 2}', "stands twice"),
        (".mcp.json", "{}".encode("utf-16"), "Save it as UTF-8"),
        (".codex/config.toml", b"mcp_servers = { other = {} }", "by hand"),
    ],
)
def test_a_file_that_cannot_be_changed_safely_is_left(tmp_path, name, content, cause):
    write(tmp_path / name, "").write_bytes(content)
    found, (failure,) = changes(tmp_path, ["claude", "codex"])
    assert cause in failure and name in failure and len(found) == 3


def test_no_link_leads_a_write_out_of_the_project(tmp_path):
    outside = write(tmp_path / "outside.json", "{}")
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / ".mcp.json").symlink_to(outside)
    run = sidelemma("install", "--write", cwd=tmp_path / "in")
    assert (run.code, outside.read_text()) == (2, "{}") and "out of the project" in run.stderr
