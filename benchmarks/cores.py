"""Time the search for one hard goal on one core and on all, and compare the proofs. Linux only."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path


def proved(file: Path, cores: set[int], seconds: float) -> tuple[float, str]:
    flags = ["--no-model", "--no-cache", "--jobs=1", "--format=json", f"--time={seconds}"]
    done = subprocess.run(
        [sys.executable, "-m", "sidelemma", "prove", file.name, *flags],
        cwd=file.parent,
        capture_output=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    (result,) = json.loads(done.stdout)["results"]
    return result["seconds"], result.get("proof", result["status"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="each with one sorry")
    parser.add_argument("--time", type=float, default=60)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    cores = os.sched_getaffinity(0)
    for file in options.files:
        runs = [
            [proved(file, some, options.time) for _ in range(options.runs)]
            for some in ({min(cores)}, cores)
        ]
        one, many = (statistics.median(seconds for seconds, _ in some) for some in runs)
        outcomes = {outcome for some in runs for _, outcome in some}
        verdict = "open" if "open" in outcomes else f"{len(outcomes)} distinct proofs"
        print(
            f"{file.stem}: {one:.1f} s, {many:.1f} s on {len(cores)}: {many / one:.2f}; {verdict}"
        )


if __name__ == "__main__":
    main()
