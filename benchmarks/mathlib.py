"""Time and memory under `import Mathlib`, and how they grow with the modules that are imported.

python benchmarks/mathlib.py PROJECT [MODULE...]

PROJECT is a built Lake project that has Mathlib. Each MODULE adds a row for importing only it.
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from editor import run_quietly, verdict, warm_seconds

from sidelemma.api import Pool, Snapshot
from sidelemma_lean.backend import Goal
from sidelemma_lean.cache import premise_folder
from sidelemma_lean.running.memory import private_bytes
from sidelemma_lean.worker.build import worker_path
from sidelemma_lean.worker.driver import Worker

ROUNDS = 5
EASY = "import Mathlib\ntheorem easy (a b : ℝ) (h : a < b) : a + {0} < b + {0} + 1 := by\n  sorry\n"


def plain_lean(file: Path) -> float:
    file.write_text(EASY.format(1).replace("sorry", "linarith"), "utf-8")
    return run_quietly("lean", file)


def command_line(file: Path) -> float:
    file.write_text(EASY.format(1), "utf-8")
    return run_quietly(sys.executable, "-m", "sidelemma", "prove", file, "--no-cache")


async def growth(folder: Path, module: str) -> None:
    """The index is made from nothing, so this empties the cache of indexes."""
    snapshot = Snapshot(folder / "Size.lean", f"import {module}\nexample : 1 = 1 := sorry\n")
    async with Pool() as pool:
        program = worker_path((await pool.project(snapshot.path)).toolchain)
        for file in premise_folder(program).glob("library/*"):
            file.unlink()
        start = time.perf_counter()
        async with pool.lease(snapshot) as lease:
            worker = lease.backend
            assert isinstance(worker, Worker) and worker.pid
            (hole,) = await worker.holes(snapshot)
            loaded, idle = time.perf_counter(), private_bytes(worker.pid)
            await worker.premises(Goal(hole), 1)
            print(
                f"{module}: {len(lease.setup.imports)} modules, loaded in {loaded - start:.1f} s "
                f"with {idle >> 20} MB, indexed in {time.perf_counter() - loaded:.1f} s "
                f"with {private_bytes(worker.pid) >> 20} MB"
            )


def main(project: Path, modules: list[str]) -> int:
    command = ["lake", "env", "printenv", "LEAN_PATH"]
    os.environ["LEAN_PATH"] = subprocess.check_output(command, cwd=project, text=True).strip()
    with tempfile.TemporaryDirectory(dir=project) as folder:
        file = Path(folder, "Easy.lean")
        command_line(file)
        pairs = [(plain_lean(file), command_line(file)) for _ in range(ROUNDS)]
        lean, cold = map(statistics.median, zip(*pairs, strict=True))
        warm = warm_seconds(file, EASY, ROUNDS)
        met = [
            verdict("command line", f"{cold:.2f} s; plain lean {lean:.2f} s", cold <= 1.3 * lean),
            verdict("warm editor", f"{warm:.2f} s", warm <= 0.1 * lean),
        ]
        for module in modules:
            asyncio.run(growth(Path(folder), module))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
