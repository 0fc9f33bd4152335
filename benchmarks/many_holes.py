"""How the time of `prove --write` grows with the number of holes, and with the length of a file."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROUNDS = 5
"""The two sizes take turns, because single runs of either vary by more than the target allows."""


def _text(holes: int, lines: int) -> str:
    finished = "theorem done{0} (a : Nat) : a < a + {0} + 1 := by\n  omega\n"
    unfinished = "theorem open{0} (a b : Nat) : a + {0} + b = b + a + {0} := by\n  sorry\n"
    count = max(holes, lines // 2)
    every = count // holes
    return "".join((finished if (n + 1) % every else unfinished).format(n) for n in range(count))


def _seconds(text: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "A.lean").write_text(text, "utf-8")
        command = [sys.executable, "-m", "sidelemma", "prove", "A.lean", "--write", "--no-cache"]
        start = time.monotonic()
        subprocess.run([*command, "--no-model"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return time.monotonic() - start


def main() -> int:
    _seconds(_text(1, 0))
    rounds = [[_seconds(_text(holes, 0)) for holes in (50, 500)] for _ in range(ROUNDS)]
    few, many = map(median, zip(*rounds, strict=True))
    print(f"50 holes: {few:.1f} s; 500 holes: {many:.1f} s; {many / few:.1f} times as long")
    print(f"10 holes in 20,000 lines: {_seconds(_text(10, 20_000)):.1f} s")
    return int(many > 11 * few)


if __name__ == "__main__":
    sys.exit(main())
