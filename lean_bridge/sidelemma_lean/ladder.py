"""The single tactics that are tried on a goal before any search. `Ladder.lean` lists them."""

import functools
import re

from sidelemma_lean import worker_sources


@functools.cache
def single_tactics() -> tuple[str, ...]:
    """From cheap to costly. Most exist only where a library provides them."""
    text = worker_sources.modules()["Sidelemma.Rules.Ladder"]
    return tuple(re.findall(r'^[ {]+single "([^"]+)"', text, re.MULTILINE))
