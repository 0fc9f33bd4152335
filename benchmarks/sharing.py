"""`prove` under `import Mathlib` while `sidelemma serve` runs: alone, and four at once.

python benchmarks/sharing.py PROJECT

PROJECT is a built Lake project that has Mathlib.
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from editor import run_quietly, verdict

import sidelemma
import sidelemma_lean
from mathlib import EASY
from sidelemma.api import Settings
from sidelemma_lean.running.memory import private_bytes

ROUNDS = 9
CALLERS = 4
SIDELEMMA = (sys.executable, "-m", "sidelemma")


def prove(file: Path, number: int) -> float:
    """Each time a new statement, so that Lean can reuse nothing but the imports."""
    file.write_text(EASY.format(number), "utf-8")
    return run_quietly(*SIDELEMMA, "prove", file, "--no-cache")


def plain_lean(file: Path, search_path: str) -> float:
    file.write_text(EASY.format(1).replace("sorry", "linarith"), "utf-8")
    return run_quietly("env", f"LEAN_PATH={search_path}", "lean", file)


def at_once(folder: Path, server: psutil.Process) -> bool:
    files = [folder / f"Caller{number}.lean" for number in range(CALLERS)]
    most_bytes = most_workers = others = 0
    with ThreadPoolExecutor(CALLERS) as threads:
        runs = [threads.submit(prove, file, 1) for file in files]
        while not all(run.done() for run in runs):
            everyone = psutil.Process().children(recursive=True)
            parents = {
                one.pid: one.as_dict(["name", "ppid"]) for one in everyone if one.is_running()
            }
            workers = [pid for pid, one in parents.items() if "worker" in one["name"]]
            own = [pid for pid in workers if parents[pid]["ppid"] == server.pid]
            most_bytes = max(most_bytes, sum(map(private_bytes, own)))
            most_workers, others = max(most_workers, len(own)), max(others, len(workers) - len(own))
            time.sleep(0.1)
    slowest = max(run.result() for run in runs)
    figures = (
        f"{most_workers} workers with {most_bytes >> 20} MB, and {others} outside the server; "
        f"the last answer after {slowest:.1f} s"
    )
    return verdict(
        "four at once", figures, not others and most_bytes >> 20 <= Settings.memory_limit
    )


def main(project: Path) -> int:
    for package in (sidelemma, sidelemma_lean):  # As pip does. A checkout may have no bytecode.
        compileall.compile_dir(package.__path__[0], quiet=1)
    command = ["lake", "env", "printenv", "LEAN_PATH"]
    search_path = subprocess.check_output(command, cwd=project, text=True).strip()
    server = subprocess.Popen([*SIDELEMMA, "serve", project], stderr=subprocess.PIPE, text=True)
    try:
        assert server.stderr and any("now share" in line for line in server.stderr)
        with tempfile.TemporaryDirectory(dir=project) as folder:
            file = Path(folder, "Easy.lean")
            prove(file, 0)
            pairs = [(plain_lean(file, search_path), prove(file, n + 1)) for n in range(ROUNDS)]
            lean, ours = map(statistics.median, zip(*pairs, strict=True))
            figures = f"{ours:.2f} s; plain lean {lean:.2f} s; ratio {ours / lean:.2f}"
            met = [
                verdict("with a server", figures, ours <= lean / 4),
                at_once(Path(folder), psutil.Process(server.pid)),
            ]
    finally:
        server.terminate()
        server.wait()
    print(f"load average {os.getloadavg()[0]:.1f}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
