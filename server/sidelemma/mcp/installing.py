"""What a project's files must become, so that an assistant has the skill and the server."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from sidelemma.mcp.assistants import ASSISTANTS, USUAL, Assistant
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import real
from sidelemma_lean.source.text import Snapshot

NAME = "sidelemma"
SKILL = Path(__file__).parent / "skills" / NAME / "SKILL.md"
_LARGEST_FILE = 2**20
_MARK = "\ufeff"


def assistants_of(folder: Path) -> list[str]:
    signs = {name: one.signs for name, one in ASSISTANTS.items()}
    return [name for name in signs if any((folder / s).exists() for s in signs[name])] or [*USUAL]


def _read(folder: Path, name: str) -> Snapshot:
    """Empty if there is no such file."""
    if not real(path := folder / name).is_relative_to(real(folder)):
        raise SidelemmaError(f"{path} leads out of the project by a link, so it is left alone.")
    try:
        if path.stat().st_size > _LARGEST_FILE or not path.is_file():
            raise SidelemmaError(f"{path} is not a file of at most 1 MB. Move it away.")
        return Snapshot(path, path.read_bytes().decode())
    except FileNotFoundError:
        return Snapshot(path, "")
    except UnicodeDecodeError as error:
        raise SidelemmaError(f"{path} is not valid UTF-8. Save it as UTF-8.") from error


def _has_entry(content: Any, assistant: Assistant) -> bool:
    if not (isinstance(content, dict) and isinstance(content.get(assistant.table, {}), dict)):
        raise ValueError(f"`{assistant.table}` must be a table of servers")
    return NAME in content.get(assistant.table, {})


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file again would lose one of two values."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice")
    return found


def _in_json(text: str, assistant: Assistant) -> str:
    content = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    if _has_entry(content, assistant):
        return text
    content.setdefault(assistant.table, {})[NAME] = assistant.entry
    indent = re.search(r"\n([ \t]+)\S", text)
    return json.dumps(content, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"


def _in_toml(text: str, assistant: Assistant) -> str:
    """A table is added at the end, so the comments and the layout stay."""
    if _has_entry(tomllib.loads(text), assistant):
        return text
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in assistant.entry.items()]
    above = text.rstrip("\n") + "\n\n" if text.strip() else ""
    tomllib.loads(new := "".join([above, f"[{assistant.table}.{NAME}]\n", *lines]))
    return new


def _rewritten(old: Snapshot, change: Callable[[str], str]) -> Snapshot:
    """With the line endings and the byte order mark that it had."""
    plain = old.text.removeprefix(_MARK).replace("\r\n", "\n")
    if (new := change(plain)) == plain:
        return old
    mark = _MARK if old.text.startswith(_MARK) else ""
    return Snapshot(old.path, mark + new.replace("\n", old.newline_at(0)))


def _with_entry(old: Snapshot, assistant: Assistant) -> Snapshot:
    """An entry that is there already may have the user's own flags, and stays."""
    add = _in_toml if old.path.suffix == ".toml" else _in_json
    try:
        return _rewritten(old, lambda text: add(text, assistant))
    except (ValueError, RecursionError) as error:
        raise SidelemmaError(
            f"the server cannot be added to {old.path}: {error}. If the file has comments in JSON, "
            f"or a layout that must stay, add this by hand:\n{add('', assistant).rstrip()}"
        ) from error


def changes(
    folder: Path, names: Iterable[str]
) -> tuple[list[tuple[Snapshot, Snapshot]], list[str]]:
    """Each file before and after; and for each that cannot be changed, why."""
    found: dict[Path, tuple[Snapshot, Snapshot]] = {}
    failures = []
    for assistant in (ASSISTANTS[name] for name in dict.fromkeys(names)):
        for name in (f"{assistant.skills}/{NAME}/{SKILL.name}", assistant.servers):
            try:
                old = _read(folder, name)
                if name == assistant.servers:
                    new = _with_entry(old, assistant)
                else:
                    new = _rewritten(old, lambda _: SKILL.read_text("utf-8"))
            except SidelemmaError as error:
                failures.append(str(error))
            else:
                found.setdefault(real(old.path), (old, new))
    return [(old, new) for old, new in found.values() if old != new], failures
