"""How many of the theorems that a library's own proofs name are among the first that we rank.

python benchmarks/premises.py PROJECT FILE...
"""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sidelemma.api import Pool, Snapshot
from sidelemma_lean.backend import Goal
from sidelemma_lean.source.text import Edit, Span
from sidelemma_lean.worker.driver import Worker

COUNTS = (8, 16, 32)
BLANK = ":= by\n  sorry"
LIST_THEOREMS = """
open Lean in
run_meta do
  let env ← getEnv
  let names := env.constants.map₁.fold (init := #[]) fun names name info =>
    if info matches .thmInfo _ && !Meta.isInstanceCore env name then names.push name else names
  IO.println (toJson names).compress
"""


def theorems_of(project: Path, files: list[Path]) -> set[str]:
    imports = "".join(f"import {'.'.join(file.with_suffix('').parts)}\n" for file in files)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "Theorems.lean"
        script.write_text(f"import Lean\n{imports}{LIST_THEOREMS}", "utf-8")
        command = ["lake", "env", "lean", str(script)]
        return set(json.loads(subprocess.check_output(command, cwd=project)))


def references(project: Path, file: Path, snapshot: Snapshot) -> Iterator[tuple[int, str]]:
    """Each constant that the text names, with its offset. A theorem's own name is left out."""
    built = project / ".lake/build/lib/lean" / file.with_suffix(".ilean")
    lines = snapshot.text.split("\n")
    for key, reference in json.loads(built.read_text("utf-8"))["references"].items():
        name = json.loads(key).get("c", {}).get("n")
        for line, column, _, _, *user in reference["usages"]:
            before = lines[line].encode("utf-16-le")[: 2 * column].decode("utf-16-le")
            if name and [name] != user:
                yield sum(len(text) + 1 for text in lines[:line]) + len(before), name


async def rankings(
    pool: Pool, project: Path, file: Path, theorems: set[str], count: int
) -> list[tuple[set[str], list[str]]]:
    """For each proof that names a theorem: those that it names, and ours for its statement."""
    snapshot = Snapshot.read(project / file)
    named = [one for one in references(project, file, snapshot) if one[1] in theorems]
    found = []
    async with pool.lease(snapshot) as lease:
        worker = await lease.hold()
        assert isinstance(worker, Worker)
        proofs = await lease.backend.finished_proofs(snapshot, ("theorem", "lemma"))
        blanked = snapshot.apply([Edit(span, BLANK) for span in proofs])
        holes, shift = await lease.backend.holes(blanked), 0
        for span in proofs:
            place = Span(span.start + shift, span.start + shift + len(BLANK))
            shift += len(BLANK) - (span.stop - span.start)
            wanted = {name for offset, name in named if span.start <= offset < span.stop}
            hole = next((hole for hole in holes if hole.span.touches(place)), None)
            if wanted and hole:
                found.append((wanted, await worker.premises(Goal(hole), count)))
    return found


async def main(project: Path, files: list[Path]) -> None:
    theorems = theorems_of(project, files)
    async with Pool() as pool:
        found = [
            one
            for file in files
            for one in await rankings(pool, project, file, theorems, max(COUNTS))
        ]
    for count in COUNTS:
        shares = [len(wanted & set(ranked[:count])) / len(wanted) for wanted, ranked in found]
        print(f"recall at {count}: {statistics.mean(shares):.1%} on {len(found)} theorems")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
