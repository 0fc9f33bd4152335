"""From the worker's JSON to declarations, with the files that their supports are in."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

from sidelemma_lean.backend.declarations import Declaration, Support
from sidelemma_lean.lake.project import Project
from sidelemma_lean.source.text import Snapshot
from sidelemma_lean.worker import wire


def likely_beneath(text: str, root: str) -> list[str]:
    """A guess, from the words of the file, at the theorems that one uses. It only saves time."""
    _, *parts = re.split(r"\b(?:theorem|lemma) +(?:\S+\.(?=\w))?([\w'!?]+)", text)
    bodies = dict(zip(parts[::2], parts[1::2], strict=True))
    found = [root.rpartition(".")[2]]
    for name in found:
        found += [word for word in re.findall(r"[\w'!?]+", bodies.pop(name, "")) if word in bodies]
    return found


def _declaration(
    snapshot: Snapshot, source_of: Callable[[str], Path | None], data: wire.Json
) -> Declaration:
    supports = {
        origin["name"]: Support(
            origin["name"],
            source_of(origin["module"]) if origin["module"] else snapshot.path,
            wire.position(origin["position"]) if origin["position"] else None,
        )
        for origin in data["origins"]
    }
    sorries, axioms, native = (
        tuple(supports[name] for name in data["assumptions"][key])
        for key in ("sorries", "axioms", "native")
    )
    start, stop = wire.position(data["start"]), wire.position(data["stop"])

    def is_own(support: Support) -> bool:
        if support.file != snapshot.path:
            return False
        is_inside = support.position is not None and start <= support.position < stop
        return is_inside or support.name == data["name"]

    return Declaration(
        name=data["name"],
        span=wire.span(snapshot, data["start"], data["stop"]),
        name_span=wire.span(snapshot, data["nameStart"], data["nameStop"]),
        is_theorem=data["isTheorem"],
        is_unsafe=data["isUnsafe"],
        has_errors=data["hasErrors"],
        has_sorry=any(map(is_own, sorries)),
        failure=data["failure"],
        sorries=tuple(support for support in sorries if not is_own(support)),
        axioms=axioms,
        native=native,
    )


def declarations(project: Project, snapshot: Snapshot, found: list[wire.Json]) -> list[Declaration]:
    source_of = functools.cache(project.source_of)
    return [_declaration(snapshot, source_of, data) for data in found]
