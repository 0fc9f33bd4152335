"""What a declaration of an earlier revision is called now: the one that has its statement."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sidelemma.jobs.common.git import Commit
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.dependencies import package_folder
from sidelemma_lean.source.commands import Command, commands
from sidelemma_lean.source.text import Snapshot

_MOST_FILES = 20


def _declarations(snapshot: Snapshot) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The last part of each name, with the tokens of the statement."""
    for command in commands(snapshot.text):
        if command.heads and (statement := _statement(command)):
            yield command.heads[0][1].text.rpartition(".")[2], statement


def _statement(command: Command) -> tuple[str, ...]:
    """A definition is known by its value too."""
    name, value = command.heads[0][1], command.value
    stop = value.span.start if value and command.is_theorem else command.span.stop
    found = [t.text for t in command.tokens if name.span.stop <= t.span.start < stop]
    return tuple("" if text == name.text else text for text in found)


def _packages(commit: Commit, home: Path) -> Iterator[Commit]:
    """Each dependency, as the project's manifest had it then."""
    with suppress(ValueError, LookupError, TypeError):
        old = commit.snapshot(home / "lake-manifest.json")
        for entry in json.loads(old.text if old else "")["packages"]:
            with suppress(SidelemmaError, KeyError):
                if ((folder := package_folder(home, entry["name"])) / ".git").exists():
                    yield Commit.named(entry["rev"], folder)


class Renames:
    def __init__(self, commit: Commit, home: Path) -> None:
        self._commits = [commit, *_packages(commit, home)]
        self._known: dict[str, list[str]] = {}

    def __call__(self, name: str) -> list[str]:
        if name not in self._known:
            found = (new for commit in self._commits for new in self._successors(commit, name))
            self._known[name] = [*dict.fromkeys(found)]
        return self._known[name]

    def _successors(self, commit: Commit, name: str) -> Iterator[str]:
        declaring = re.compile(
            rf"\b(?:theorem|lemma|def|abbrev) +(?:\S+\.)?{re.escape(name)}(?!\S)"
        )
        lines = [(path, line) for path, line in commit.lines_with(name) if declaring.search(line)]
        for path, line in lines[:_MOST_FILES]:
            with suppress(SidelemmaError):
                old = [*_declarations(commit.snapshot(path) or Snapshot(path, ""))]
                statements = [statement for had, statement in old if had == name]
                rest = declaring.split(line)[-1].partition(":=")[0].strip()
                moved = (p for p, _ in commit.lines_with(rest, is_now=True)) if rest else ()
                for now in [*dict.fromkeys([path, *moved])][:_MOST_FILES]:
                    for new, statement in _declarations(Snapshot.read(now)) if now.exists() else ():
                        if statement in statements and new != name:
                            yield new
