"""Replacing the import of a deprecated module that only passes other modules on.

Such a module declares nothing, so the file sees just what it saw before.
"""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from sidelemma_lean.certify._seal import SEAL
from sidelemma_lean.certify.repair import Repair
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import module_path
from sidelemma_lean.lake.project import Project
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.lexer import scan
from sidelemma_lean.source.text import Edit, Snapshot, Span

_MODIFIERS = ("public", "meta")
_STUB = re.compile(
    r"\s*(?:module\s+(?P<public>(?:public\s+import\s+[\w.]+\s+)*)|(?P<plain>(?:import\s+[\w.]+\s+)*))"
    r'deprecated_module(?:\s*"[^"]*")?(?:\s*\(since\s*:=\s*"[^"]*"\))?\s*'
)
_IGNORED = "deprecated_module: ignore"


@dataclass(frozen=True)
class _Import:
    span: Span
    lead: str
    """The words before the name."""
    name: str


@dataclass(frozen=True)
class Renewal:
    module: str
    successors: tuple[str, ...]
    repair: Repair


def _imports(snapshot: Snapshot) -> Iterator[_Import]:
    words: list[str] = []
    start = 0
    for token in (token for token in scan(snapshot.text) if token.kind != "comment"):
        start = start if words else token.span.start
        if token.text in (*_MODIFIERS, "import", "all"):
            words.append(token.text)
        elif "import" in words:
            yield _Import(Span(start, token.span.stop), " ".join(words), token.text)
            words = []
        elif token.text not in ("module", "prelude"):
            return


def _successors(project: Project, module: str) -> list[str] | None:
    with suppress(SidelemmaError):
        file = project.source_of(module_path(module))
        if stub := file and _STUB.fullmatch(without_comments(Snapshot.read(file).text)):
            return re.findall(r"import\s+(\S+)", stub["public"] or stub["plain"] or "")
    return None


def renew_import(project: Project, snapshot: Snapshot) -> Renewal | None:
    """Of the first such import. The file's imports must be up to date with their sources."""
    imports = [*_imports(snapshot)]
    heading = snapshot.text[: imports[0].span.start] if imports else ""
    for one in itertools.filterfalse(lambda one: one.lead.endswith("all"), imports):
        line = snapshot.line(snapshot.position(one.span.start).line)
        if _IGNORED in heading + snapshot[line] or (new := _successors(project, one.name)) is None:
            continue
        known = {other.name for other in imports if other.lead == one.lead}
        newline = snapshot.newline_at(one.span.start)
        text = newline.join(f"{one.lead} {name}" for name in new if name not in known)
        is_bare = not text and snapshot.text.startswith(newline, one.span.stop)
        edit = Edit(Span(one.span.start, one.span.stop + len(newline) * is_bare), text)
        return Renewal(one.name, tuple(new), Repair(snapshot, edit, (), seal=SEAL))
    return None
