"""sidelemma beside Lean's own tactics, in one run, on folders of files with one `sorry` each.

Every time is the wall time of a whole process. sidelemma runs on the tasks that the tactic proves.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LOAD_SECONDS = 3
"""What a tactic gets beyond the search time, because its process must also load the file."""


def time_sidelemma(task: Path, seconds: float) -> float | None:
    with tempfile.TemporaryDirectory() as folder:
        file = shutil.copy(task, folder)
        command = [sys.executable, "-m", "sidelemma", "prove", file, "--format=json"]
        start = time.perf_counter()
        done = subprocess.run([*command, "--no-cache", f"--time={seconds}"], capture_output=True)
    return time.perf_counter() - start if done.returncode == 0 else None


def time_tactic(task: Path, tactic: str, seconds: float) -> float | None:
    head, _, tail = task.read_text("utf-8").rpartition("sorry")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "Task.lean")
        file.write_text(head + tactic + tail, "utf-8")
        start = time.perf_counter()
        try:
            done = subprocess.run(
                ["lean", "--json", file], capture_output=True, timeout=seconds + LOAD_SECONDS
            )
        except subprocess.TimeoutExpired:
            return None
    elapsed = time.perf_counter() - start
    kinds = [json.loads(line)["kind"] for line in done.stdout.splitlines() if line[:1] == b"{"]
    return elapsed if done.returncode == 0 and "hasSorry" not in kinds else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--tactic", default="try?")
    parser.add_argument("--time", type=float, default=10)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--project", type=Path, help="a built Lake project to run the tasks in")
    parser.add_argument("--every", type=int, default=1, help="take only every so many tasks")
    options = parser.parse_args()
    if options.project:
        command = ["lake", "env", "printenv", "LEAN_PATH"]
        search_path = subprocess.check_output(command, cwd=options.project, text=True)
        os.environ["LEAN_PATH"], tempfile.tempdir = search_path.strip(), str(options.project)

    def race(task: Path) -> tuple[float | None, float | None]:
        theirs = time_tactic(task, options.tactic, options.time)
        return theirs, theirs and time_sidelemma(task, options.time)

    everything = []
    for folder in options.folders:
        tasks = sorted(folder.glob("*.lean"))[:: options.every]
        with ThreadPoolExecutor(options.jobs) as pool:
            times = list(pool.map(race, tasks))
        both = [(theirs, ours) for theirs, ours in times if theirs and ours]
        everything += both
        proved = sum(theirs is not None for theirs, _ in times)
        print(f"{folder.name}: {options.tactic} proves {proved} of {len(tasks)}; {medians(both)}")
    print(f"all: {medians(everything)}")


def medians(pairs: list[tuple[float, float]]) -> str:
    if not pairs:
        return "none is proved by both"
    theirs, ours = map(statistics.median, zip(*pairs, strict=True))
    return f"on the {len(pairs)} that both prove, {theirs:.2f} s against {ours:.2f} s for sidelemma"


if __name__ == "__main__":
    main()
