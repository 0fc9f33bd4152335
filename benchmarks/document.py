"""What holding a document of 2,000 nodes against its project costs, beside `check` on that project.

    python benchmarks/document.py

Each theorem uses up to three earlier ones, and one in twenty has a sorry.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_MODULES, _THEOREMS, _RUNS = 20, 100, 3
_LAKEFILE = (
    'name = "big"\ndefaultTargets = ["Big"]\n[[lean_lib]]\nname = "Big"\nglobs = ["Big.+"]\n'
)
_PROSE = "Let $n \\in \\mathbb{N}$. Then $n + 0 = n$, as the next lines show at some length.\n" * 3


def _node(number: int, chance: random.Random) -> tuple[str, str]:
    """In Lean, and in LaTeX."""
    is_open = number % 20 == 19
    used = chance.sample(range(max(0, number - 200), number), min(number, 3))
    proof = "".join(f"have _ := t{other} n; " for other in used) + ("sorry" if is_open else "rfl")
    marks = ("" if is_open else "\\leanok\n") + f"\\uses{{{', '.join(f'l{n}' for n in used)}}}\n"
    return (
        f"theorem t{number} (n : Nat) : n + {number} + 0 = n + {number} := {proof}\n",
        f"\\begin{{lemma}}\n\\label{{l{number}}}\n\\lean{{t{number}}}\n\\leanok\n{_PROSE}"
        f"\\end{{lemma}}\n\\begin{{proof}}\n{marks}{_PROSE}\\end{{proof}}\n",
    )


def _write_project(folder: Path) -> None:
    chance, latex = random.Random(0), ""
    (folder / "Big").mkdir()
    (folder / "lakefile.toml").write_text(_LAKEFILE)
    for module in range(_MODULES):
        nodes = [_node(module * _THEOREMS + n, chance) for n in range(_THEOREMS)]
        header = f"import Big.M{module - 1}\n" if module else ""
        (folder / "Big" / f"M{module}.lean").write_text(header + "".join(n[0] for n in nodes))
        latex += "".join(node[1] for node in nodes)
    (folder / "content.tex").write_text(latex)
    (folder / "drifted.tex").write_text(latex.replace("\\leanok", "").replace("\\uses", "%"))
    subprocess.run(["lake", "build"], cwd=folder, check=True, capture_output=True)


def _seconds(folder: Path, command: str, exit_code: int) -> float:
    start = time.monotonic()
    words = [sys.executable, "-m", "sidelemma", *command.split()]
    done = subprocess.run(words, cwd=folder, capture_output=True)
    assert done.returncode == exit_code, done.stderr
    return time.monotonic() - start


def main() -> None:
    commands = {"check": 1, "blueprint content.tex": 0, "blueprint drifted.tex": 1}
    with tempfile.TemporaryDirectory() as folder:
        _write_project(Path(folder))
        runs = [[_seconds(Path(folder), *one) for one in commands.items()] for _ in range(_RUNS)]
    medians = [statistics.median(times) for times in zip(*runs, strict=True)]
    for command, median in zip(commands, medians, strict=True):
        print(f"{command}: {median:.2f} s, {median / medians[0]:.2f} times `check`")
    sys.exit(medians[1] > 2 * medians[0])


if __name__ == "__main__":
    main()
