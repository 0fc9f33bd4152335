"""A project's files as the worker's `survey` request takes them, and its answer as plain data."""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean.backend.declarations import Support
from sidelemma_lean.backend.findings import Entry, Flaw
from sidelemma_lean.lake.modules import Module
from sidelemma_lean.lake.paths import stamp_of
from sidelemma_lean.lake.project import Project
from sidelemma_lean.worker import wire

_DIGEST_LENGTH = 16


@dataclass(frozen=True)
class Source:
    module: Module
    files: tuple[Path, ...]
    is_supplement: bool = False
    """It holds the examples of a built module, and comes right after that."""

    @property
    def identity(self) -> object:
        return tuple((file, stamp_of(file)) for file in self.files)


def described(sources: Sequence[Source], replayed: set[object]) -> list[wire.Json]:
    """Which names a file sees matters when two files declare the same one."""
    seen: dict[Module, int] = {}
    exported: dict[Module, int] = {}
    everything: dict[Module, int] = {}
    found = []
    for index, source in enumerate(sources):
        module = source.module
        if not source.is_supplement:
            sees = exports = whole = 1 << index
            for entry in module.header["imports"]:
                if (other := module.imports.get(entry["module"])) in seen:
                    whole |= everything[other]
                    sees |= seen[other] if entry["importAll"] else exported[other]
                    exports |= exported[other] if entry["isExported"] else 0
            everything[module], exported[module] = whole, exports
            seen[module] = sees if module.header["isModule"] else whole
        found.append(
            {
                "files": [*map(str, source.files)],
                "sees": f"{seen[module]:b}",
                "supplements": index - 1 if source.is_supplement else None,
                "isReplayed": source.identity in replayed,
            }
        )
    return found


def _digests(meanings: Sequence[wire.Json]) -> list[str]:
    digests: list[str] = []
    for meaning in meanings:
        text = "\0".join([meaning["text"], *(digests[used] for used in meaning["uses"])])
        digests.append(hashlib.sha256(text.encode()).hexdigest())
    return digests


def decoded(
    project: Project, sources: Sequence[Source], wanted: Sequence[int], reply: wire.Json
) -> tuple[Mapping[Path, list[Entry]], list[Flaw]]:
    source_of = functools.cache(project.source_of)

    def place(data: wire.Json) -> Support:
        if data["source"] is not None:
            file: Path | None = sources[data["source"]].module.path
        else:
            file = data["library"] and source_of(data["library"])
        return Support(data["name"], file, data["position"] and wire.position(data["position"]))

    flaws: list[Flaw] = []
    for data in reply["flaws"]:
        facts = (data[key] for key in ("hasSorry", "axiom", "isNative", "rejection"))
        has_sorry, axiom, is_native, rejection = facts
        uses = tuple(flaws[used] for used in data["uses"])
        flaws.append(Flaw(place(data["place"]), has_sorry, axiom, is_native, rejection, uses))
    digests = _digests(reply["meanings"])
    entries: defaultdict[Path, list[Entry]] = defaultdict(list)
    for index, found in zip(wanted, reply["entries"], strict=True):
        entries[sources[index].module.path] += [
            Entry(
                place(data["place"]),
                data["kind"],
                data["isUnsafe"],
                (ends := data["extent"]) and (wire.position(ends[0]), wire.position(ends[1])),
                tuple(flaws[number] for number in data["flaws"]),
                None if data["statement"] is None else digests[data["statement"]][:_DIGEST_LENGTH],
                data["sorries"],
                data["isBegun"],
                data["isRecovered"],
            )
            for data in found
        ]
    return entries, flaws
