"""The single tactics that are tried on a goal before any search. `Ladder.lean` lists them."""

import functools
import re
from pathlib import Path

_SOURCE = Path(__file__).parent / "worker" / "lean" / "Sidelemma" / "Rules" / "Ladder.lean"


@functools.cache
def single_tactics() -> tuple[str, ...]:
    """From cheap to costly. Most exist only where a library provides them."""
    return tuple(re.findall(r'^[ {]+single "([^"]+)"', _SOURCE.read_text("utf-8"), re.MULTILINE))
