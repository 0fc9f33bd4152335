"""`check` on a chain of 3,000 theorems above one sorry, beside 3,000 unrelated ones."""

import statistics
import sys
import tempfile
from pathlib import Path

from projects import SIDELEMMA, timed

COUNT = 3000
RUNS = 3


def cost(file: Path, form: str) -> float:
    """The median of the seconds of CPU."""
    runs = [
        timed(file.parent, *SIDELEMMA, "check", file.name, "--format", form) for _ in range(RUNS)
    ]
    assert all(run.code == 1 and "t0" in run.output for run in runs), runs[0].output
    return statistics.median(run.cpu for run in runs)


def main() -> int:
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        chained, unrelated = Path(folder, "Chained.lean"), Path(folder, "Unrelated.lean")
        first, numbers = "theorem t0 : True := sorry\n", range(1, COUNT)
        chained.write_text(first + "".join(f"theorem t{n} : True := t{n - 1}\n" for n in numbers))
        unrelated.write_text(first + "".join(f"theorem t{n} : True := trivial\n" for n in numbers))
        timed(Path(folder), *SIDELEMMA, "doctor")  # Compiling the worker is not measured.
        for form in ("text", "json"):
            chain, apart = cost(chained, form), cost(unrelated, form)
            ratios.append(chain / apart)
            print(f"{form}: {chain:.1f} s of CPU, against {apart:.1f} s: {ratios[-1]:.2f} times")
    print("target: at most 2")
    return int(max(ratios) > 2)


if __name__ == "__main__":
    sys.exit(main())
