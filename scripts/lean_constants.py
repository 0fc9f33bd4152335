"""Lists the constants of Lean that the worker's sources name, by part, from its compiled modules.

Beside each stand the first and the last release that `docs/lean-constants.tsv` knows to have it.
"""

import asyncio
import csv
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean import worker_sources
from sidelemma_lean.lake.toolchain import toolchain_for
from sidelemma_lean.worker.build import ensure_worker
from sidelemma_lean.worker.bundles import bundles, joined

TABLE = Path(__file__).parent.parent / "docs" / "lean-constants.tsv"


@dataclass(frozen=True)
class Mention:
    constant: str
    module: str
    """That declares the constant."""
    lines: tuple[int, ...]
    """On which it is used, counted from 0."""


def mentions(index: Path) -> Iterator[Mention]:
    """Of Lean's own constants, in the module whose `.ilean` file this is."""
    for key, places in json.loads(index.read_bytes())["references"].items():
        named = json.loads(key).get("c")
        if named and named["m"].partition(".")[0] in ("Init", "Std", "Lean"):
            yield Mention(named["n"], named["m"], tuple(use[0] for use in places["usages"]))


def by_part() -> dict[str, dict[str, str]]:
    """Each constant with its module. A part has those that the core does not have."""
    toolchain = asyncio.run(toolchain_for(Path.cwd()))
    built = asyncio.run(ensure_worker(toolchain, print)).path.parent / "build"
    by_module: dict[str, dict[str, str]] = defaultdict(dict)
    for bundle in bundles():
        source = joined(bundle.name, bundle.modules, imports=())
        for one in mentions(built / f"{bundle.name}.ilean"):
            for module, _ in (source.place_of(line + 1) for line in one.lines):
                by_module[module][one.constant] = one.module

    def named_in(modules: Iterable[str]) -> dict[str, str]:
        return {name: home for module in modules for name, home in by_module[module].items()}

    found = {"core": named_in(worker_sources.with_imports(worker_sources.MAIN))}
    for part in worker_sources.parts():
        named = named_in(worker_sources.with_imports(part.module))
        known = found["core"] | (found["search"] if part.name.startswith("rules.") else {})
        found[part.name] = {name: named[name] for name in named.keys() - known.keys()}
    return found


def table() -> dict[str, dict[str, str]]:
    with TABLE.open(encoding="utf-8", newline="") as file:
        return {row["constant"]: row for row in csv.DictReader(file, dialect="excel-tab")}


def main() -> None:
    rows = table()
    for part, constants in by_part().items():
        for name in sorted(constants):
            row = rows.get(name, {"first": "?", "last": "?"})
            sys.stdout.write(f"{part}\t{name}\t{row['first']}\t{row['last']}\n")


if __name__ == "__main__":
    main()
