"""Deriving the graph of 2,000 theorems, beside the time that Lean takes to load them.

Each theorem is proved from up to two earlier ones, and every tenth of those with none has a sorry.
They are in one file that is not built; then in 20 built modules, of which the last is asked about.
Deriving starts from nothing but a Python that has imported sidelemma. The whole command also
starts that, and tests the open statements. Times are medians.
"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sidelemma import api

COUNT, MODULES, RUNS = 2000, 20, 3


def theorem(number: int) -> str:
    """Numbered from the root down, as in a heap."""
    used = [f"have := t{n} a; " for n in (2 * number, 2 * number + 1) if n <= COUNT]
    proof = "".join(used) + "simp" if used or number % 10 else "sorry"
    return f"theorem t{number} (a : Nat) : a < a + {number} := by {proof}\n"


def seconds(folder: Path, *command: str) -> float:
    def once() -> float:
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode in (0, 1) and not done.stderr, done.stderr
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


async def derive(file: Path) -> float:
    start = time.perf_counter()
    async with api.Pool() as pool:
        graph = await api.dependencies(pool, api.Snapshot.read(file), "t1", test=False)
        assert len(graph.nodes) == COUNT
        return time.perf_counter() - start


def compare(what: str, folder: Path, file: str, *lean: str) -> bool:
    ours = [sys.executable, "-m", "sidelemma", "blueprint", file, "--decl=t1", "--show"]
    whole, loaded = seconds(folder, *ours), seconds(folder, *lean, file)
    derived = statistics.median(asyncio.run(derive(folder / file)) for _ in range(RUNS))
    print(f"{what}: Lean {loaded:.2f} s, deriving {derived:.2f} s, the command {whole:.2f} s")
    return derived <= 2 * loaded


def main() -> None:
    theorems = [theorem(number) for number in range(COUNT, 0, -1)]
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as many:
        Path(one, "All.lean").write_text("".join(theorems), "utf-8")
        met = compare("one file", Path(one), "All.lean", "lean")
        project, size = Path(many), COUNT // MODULES
        (project / "Demo").mkdir()
        library = '[[lean_lib]]\nname = "Demo"\nglobs = ["Demo.+"]\n'
        (project / "lakefile.toml").write_text(f'name = "demo"\n{library}', "utf-8")
        for index in range(MODULES):
            part = "".join(theorems[index * size :][:size])
            header = f"import Demo.M{index - 1}\n" if index else ""
            (project / "Demo" / f"M{index}.lean").write_text(header + part, "utf-8")
        subprocess.run(["lake", "build", "Demo"], cwd=project, check=True, capture_output=True)
        last = f"Demo/M{MODULES - 1}.lean"
        met &= compare("20 modules", project, last, "lake", "--quiet", "--log-level=error", "lean")
    sys.exit(not met)


if __name__ == "__main__":
    main()
