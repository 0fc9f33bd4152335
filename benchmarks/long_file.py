"""Two easy holes at the end of a long file of Lean's library, beside a plain `lean` run of it."""

import asyncio
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from sidelemma.api import Pool, Settings, Snapshot, prove

SOURCE = "Init/Data/List/Sublist.lean"
ROUNDS = 7
HOLES = """
theorem first_hole (xs ys : List Nat) : xs.length ≤ (xs ++ ys).length := by
  sorry

theorem second_hole (xs ys : List Nat) : (xs ++ ys).reverse.length = (ys ++ xs).length := by
  sorry
"""


async def time_proofs(snapshot: Snapshot) -> list[float]:
    """Seconds to each certified proof; the first includes starting Lean and loading the file."""
    async with Pool() as pool:
        await pool.project(snapshot.path)  # Compiling the worker is not what is measured.
    marks = [time.perf_counter()]
    async with Pool() as pool:
        async for result in prove(pool, snapshot, Settings(cache=False)):
            assert result.status == "proved", result
            marks.append(time.perf_counter())
    return [later - earlier for earlier, later in pairwise(marks)]


def main() -> int:
    prefix = subprocess.check_output(["lean", "--print-prefix"], encoding="utf-8").strip()
    text = Path(prefix, "src", "lean", SOURCE).read_text("utf-8") + HOLES
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "Long.lean")
        file.write_text(text, "utf-8")
        rounds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            subprocess.run(["lean", file], capture_output=True, check=True)
            plain = time.perf_counter() - start
            rounds.append([plain, *asyncio.run(time_proofs(Snapshot(file, text)))])
    plain, first, second = map(median, zip(*rounds, strict=True))
    print(f"{SOURCE}, {text.count(chr(10))} lines: `lean` takes {plain:.2f} s")
    print(f"first proof: {first:.2f} s, {first / plain:.2f} of that (target: 0.5)")
    print(f"second proof: {second:.2f} s, {second / plain:.2f} of that (target: 0.1)")
    return int(first > plain / 2 or second > plain / 10)


if __name__ == "__main__":
    sys.exit(main())
