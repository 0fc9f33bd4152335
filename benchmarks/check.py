"""`check` on built projects of 20 and 200 modules, beside a clean `lake build` of each."""

import json
import sys
import tempfile
from pathlib import Path

from projects import SIDELEMMA, Timed, module, timed, write_project

SKIPPED = "set_option debug.skipKernelTC true in\ntheorem skipped : 2 = 3 := by decide +kernel\n"
PLANTED = {"M15.t9": "conditional", "M1.t9": "sorry", "M18.uses": "axiom", "M19.skipped": "error"}


def measure(folder: Path, size: int) -> tuple[Timed, Timed, bool]:
    """Module 15 imports 7, which imports 3, which imports 1."""
    modules = {f"M{number}": module(number) for number in range(size)}
    modules["M1"] = modules["M1"].replace("exact M0.t9 n", "sorry")
    modules["M18"] = modules["M18"].replace("exact M8.t9 n", "rfl")
    modules["M18"] += "axiom planted : False\ntheorem uses : 1 = 2 := planted.elim\n"
    modules["M19"] += SKIPPED
    build = timed(write_project(folder, modules), "lake", "build")
    assert build.code == 0, build.output
    timed(folder, *SIDELEMMA, "check", "Gen/M0.lean")  # Compiling the worker is not measured.
    check = timed(folder, *SIDELEMMA, "check", "--format=json")
    results = {result["declaration"]: result for result in json.loads(check.output)["results"]}
    chain = [step["declaration"] for step in results["M15.t9"]["chain"]]
    is_found = all(results[name]["status"] == status for name, status in PLANTED.items())
    is_found &= chain == ["M7.t9", "M3.t9", "M1.t9"]
    theorems = sum(result["kind"] == "theorem" for result in results.values())
    print(f"{size} modules, {theorems} theorems: lake build {build}, check {check}")
    print(
        f"  {check.seconds / build.seconds:.3f} of the build; all planted faults found: {is_found}"
    )
    return build, check, is_found


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        _, small, finds_small = measure(Path(folder, "small"), 20)
        build, large, finds_large = measure(Path(folder, "large"), 200)
    growth = large.seconds / small.seconds
    print(f"ten times the project takes {growth:.1f} times as long (targets: 0.25, and 10)")
    is_fast = large.seconds <= build.seconds / 4 and growth <= 10
    return int(not (finds_small and finds_large and is_fast))


if __name__ == "__main__":
    sys.exit(main())
