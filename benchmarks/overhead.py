"""What a candidate, a whole run and a worker cost, beside plain `lean` on the same small file."""

import asyncio
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from sidelemma.api import Pool, Snapshot
from sidelemma_lean.backend import Goal, Limits, Policy

TEXT = "theorem sample (a b : Nat) (xs : List Nat) (h : a < b) : a < b + xs.length := by\n  sorry\n"
TACTICS = [
    "rfl",
    "assumption",
    "decide",
    "omega",
    "simp",
    "simp_all",
    "grind",
    "constructor",
    "cases xs <;> simp",
    "exact Nat.lt_add_right _ h",
]
ROUNDS = 20
RUNS = 7


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def wall_time(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start


def cpu_of_lean_per_candidate(folder: Path) -> float:
    start = children_cpu()
    for tactic in TACTICS:
        (folder / "Candidate.lean").write_text(TEXT.replace("sorry", tactic), "utf-8")
        subprocess.run(["lean", "Candidate.lean"], cwd=folder, capture_output=True)
    return (children_cpu() - start) / len(TACTICS)


async def worker_costs(file: Path) -> tuple[float, float]:
    """CPU seconds a candidate, in the worker and in Python together; and private megabytes."""
    snapshot = Snapshot.read(file)
    async with Pool() as pool, pool.lease(snapshot) as lease:
        (hole,) = await lease.backend.holes(snapshot)
        (worker,) = psutil.Process().children()

        def cpu() -> float:
            return sum(worker.cpu_times()[:2]) + time.process_time()

        start = cpu()
        for tactic in TACTICS * ROUNDS:
            await lease.backend.attempt(Goal(hole), tactic, Policy(), Limits(10))
        memory = worker.memory_info()
        return (cpu() - start) / (len(TACTICS) * ROUNDS), (memory.rss - memory.shared) / 1e6


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "Sample.lean").write_text(TEXT, "utf-8")
        prove = [sys.executable, "-m", "sidelemma", "prove", "Sample.lean", "--no-cache"]
        wall_time(prove, folder)  # Builds the worker, and warms the file cache.
        pairs = [
            (wall_time(["lean", "Sample.lean"], folder), wall_time(prove, folder))
            for _ in range(RUNS)
        ]
        plain, whole = map(statistics.median, zip(*pairs, strict=True))
        cold = cpu_of_lean_per_candidate(folder)
        warm, megabytes = asyncio.run(worker_costs(folder / "Sample.lean"))
    checks = [
        (
            cold >= 50 * warm,
            f"a candidate: {warm * 1000:.1f} ms of CPU against {cold * 1000:.0f} ms for `lean`, "
            f"{cold / warm:.0f} times less (target: 50)",
        ),
        (
            whole <= 3 * plain + 0.5,
            f"a whole run: {whole:.2f} s against {plain:.2f} s for `lean` "
            f"(target: {3 * plain + 0.5:.2f} s)",
        ),
        (megabytes < 200, f"a worker: {megabytes:.0f} MB of private memory (target: 200)"),
    ]
    for met, line in checks:
        print("met   " if met else "MISSED", line)
    return int(not all(met for met, _ in checks))


if __name__ == "__main__":
    sys.exit(main())
