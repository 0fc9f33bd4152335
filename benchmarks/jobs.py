"""`prove` on many files, with one job and with two. It needs two cores to itself."""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from projects import SIDELEMMA, module, timed, write_project


def main() -> int:
    size = int(sys.argv[1]) if sys.argv[1:] else 12
    modules = {f"M{number}": module(number, is_proved=False) for number in range(size)}
    runs = []
    with tempfile.TemporaryDirectory() as name:
        folder = write_project(Path(name), modules)
        timed(folder, "lake", "build")
        timed(folder, *SIDELEMMA, "doctor")  # Compiling the worker is not measured.
        for jobs in (1, 2):
            flags = ["--no-cache", "--no-model", "--format=json", f"--jobs={jobs}"]
            runs.append(run := timed(folder, *SIDELEMMA, "prove", ".", *flags))
            statuses = Counter(result["status"] for result in json.loads(run.output)["results"])
            print(f"--jobs {jobs}: {run}, {run.cpu / run.seconds:.2f} cores busy, {dict(statuses)}")
    print(f"{size} files: speed-up {runs[0].seconds / runs[1].seconds:.2f}")
    return int(runs[1].cpu / runs[1].seconds < 1.7)


if __name__ == "__main__":
    sys.exit(main())
