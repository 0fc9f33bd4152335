"""Which of a project's files can observe a change.

Lean has said what the change alters. Words in a file only choose which files Lean then compiles,
so the patterns here are generous.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.lake.paths import (
    claim,
    home_of,
    outlying_folders,
    real,
    sources_under,
    stamp_of,
)
from sidelemma_lean.lake.project import Project
from sidelemma_lean.source.text import Snapshot

_MOST_BYTES = 2**24
_PIN = b"#guard_msgs"
_SHOWS_A_PROOF = re.compile(rb"sorry|axiom|#print|#reduce")
_READS_PROOFS = re.compile(
    rb"#lint|#\w*(?:axiom|sorr)|ollectAxioms|hasSorry|sorryAx|no_sorry|getUsedConstants"
)
_DEFINES_SYNTAX = re.compile(rb"\b(?:macro|elab|syntax)")


@dataclass(frozen=True)
class ProofReader:
    """A file that may have a command that can tell how a theorem was proved."""

    content: bytes

    @property
    def lends(self) -> bool:
        """It may define such a command, which its importers could use under any name."""
        return bool(_DEFINES_SYNTAX.search(self.content))

    def may_see(self, reach: Reach) -> bool:
        """A new proof from the same axioms shows only to a command that names its theorem."""
        return reach.alters_axioms or any(n.encode() in self.content for n in reach.theorems)


def proof_reader(content: bytes) -> ProofReader | None:
    if (_PIN in content and _SHOWS_A_PROOF.search(content)) or _READS_PROOFS.search(content):
        return ProofReader(content)
    return None


def _content(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(_MOST_BYTES)
    return b""


def as_lean_reads(path: Path) -> Snapshot | None:
    """Lean accepts a comment that is not UTF-8. We never edit such a file, but it can break."""
    content = _content(path)
    return Snapshot(path, content.decode(errors="replace")) if len(content) < _MOST_BYTES else None


@lru_cache(maxsize=2**15)
def _stored_reader(path: Path, _stamp: object) -> ProofReader | None:
    return proof_reader(_content(path))


def _sources(project: Project) -> Iterator[Path]:
    """In its folder, and in each `srcDir` outside that."""
    if project.is_lake:
        for target in project.lakefile.targets:
            claim(target.folder, project.home)
        for top in (project.home, *outlying_folders(project.home)):
            yield from sources_under(top)


def own_sources(project: Project) -> list[Path]:
    return [path for path in _sources(project) if home_of(path) == project.home]


def proof_readers(project: Project, unsaved: Mapping[Path, Snapshot]) -> dict[Path, ProofReader]:
    """Among the project's own files."""
    found = {}
    for path in _sources(project):
        text = unsaved.get(path)
        reader = proof_reader(text.text.encode()) if text else _stored_reader(path, stamp_of(path))
        if reader and home_of(path) == project.home:
            found[real(path)] = reader
    return found


def minds_own_file(reach: Reach, text: str) -> bool:
    """Whether the commands below the change have to be compiled again."""
    if reach.alters_interface:
        return True
    if reach.is_rest_checked or not reach.theorems:
        return False
    content = text.encode()
    return _PIN in content or proof_reader(content) is not None


def _source_folders(project: Project) -> Iterator[Path]:
    for folder in filter(None, project.environment.get("LEAN_SRC_PATH", "").split(os.pathsep)):
        yield real(project.home / folder)


def is_spelled_elsewhere(
    project: Project, names: Sequence[str], own: Path, unsaved: Mapping[Path, Snapshot]
) -> bool:
    """A new name can clash with, or capture, only a word that some other source has."""
    if not (names and project.is_lake):
        return False
    words = [name.encode() for name in names]
    whole_word = re.compile(rb"(?<!\w)(?:%b)(?!\w)" % b"|".join(map(re.escape, words)))
    folders = {project.home, project.toolchain.prefix / "src" / "lean", *_source_folders(project)}
    for path in (path for folder in folders for path in sources_under(folder)):
        content = unsaved[path].text.encode() if path in unsaved else _content(path)
        is_possible = any(word in content for word in words)  # This is far quicker.
        if is_possible and whole_word.search(content) and real(path) != own:
            return True
    return False
