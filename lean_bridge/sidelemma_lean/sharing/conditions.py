"""What must be the same for a server and a command, so that both would get the same answers."""

import os
from pathlib import Path

from sidelemma_lean.cache import digest
from sidelemma_lean.lake import elan
from sidelemma_lean.lake.paths import real, stamp_of
from sidelemma_lean.lake.toolchain import find_lean
from sidelemma_lean.personal import passed_variables
from sidelemma_lean.running.process import clean_environment
from sidelemma_lean.running.variables import is_named

Conditions = dict[str, object]
"""Each key is fit to show."""

_OF_LEAN = ("LEAN", "LEAN_*", "LAKE", "LAKE_*")
_OF_THE_POOL = ("SIDELEMMA_BACKEND", "SIDELEMMA_RECORD_DIR")


def code_version() -> str:
    """Changes with any file of this package, such as after an upgrade under a running server."""
    files = []
    for folder, children, names in os.walk(Path(__file__).parent.parent):
        children[:] = [child for child in children if not child.startswith((".", "__"))]
        files += [f"{folder}{os.sep}{name}" for name in names]
    return digest(*(f"{file} {stamp_of(file)}" for file in sorted(files)))


def lean_conditions(home: Path) -> Conditions:
    """Other variables, such as PATH and TERM, differ between any two shells, and decide nothing."""
    lean = find_lean()
    if lean and elan.is_proxy(lean):
        lean, _ = elan.lean_for(home)
    patterns = [*_OF_LEAN, *passed_variables()]
    variables = {k: value for k, value in clean_environment().items() if is_named(k, patterns)}
    variables |= {name: os.environ.get(name, "") for name in _OF_THE_POOL}
    return {
        "the Lean that is used": lean and (str(real(Path(lean))), stamp_of(lean)),
        **{f"the variable {name}": value for name, value in variables.items() if value},
    }


def conditions(home: Path, code: str, load_seconds: float, megabytes: float) -> Conditions:
    return {
        "the installation of sidelemma": code,
        **lean_conditions(home),
        "`load_time`": load_seconds,
        "`memory_limit`": megabytes,
    }


def first_difference(one: Conditions, other: Conditions) -> str | None:
    return next((name for name in one | other if one.get(name) != other.get(name)), None)
