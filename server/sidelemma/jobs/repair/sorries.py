"""Putting a sorry in place of what cannot be repaired. What the author wrote stays in a comment.

No guess of ours is kept: each edit is one of the original text.
"""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from sidelemma.jobs.repair.mend import MOST_EDITS, Mender, Version, hole_for
from sidelemma_lean.certify import Repair, certify_repair
from sidelemma_lean.source.text import Edit, Snapshot, Span

_COMMENT_MARK = re.compile("/-|-/")


def as_comment(code: str) -> str:
    """It holds the code unchanged. Comments nest, so a lone `/-` or `-/` in it gets a partner."""
    steps = (1 if mark == "/-" else -1 for mark in _COMMENT_MARK.findall(code))
    depths = [0, *itertools.accumulate(steps)]
    opened = 1 - min(depths)
    return " ".join([*["/-"] * opened, "broken:", code, *["-/"] * (opened + depths[-1])])


def joined(edits: Sequence[Edit], later: Edit) -> list[Edit] | None:
    """`later` edits the result of `edits`, which are in order. None if it splits one of them."""
    before, after = list[Edit](), list[Edit]()
    start, stop, shift = later.span.start, later.span.stop, 0
    for edit in edits:
        now = Span(edit.span.start + shift, edit.span.start + shift + len(edit.text))
        shift += edit.growth
        if now.stop <= later.span.start:
            start, stop = start - edit.growth, stop - edit.growth
            before.append(edit)
        elif later.span.covers(now):
            stop -= edit.growth
        elif later.span.stop <= now.start:
            after.append(edit)
        else:
            return None
    return [*before, Edit(Span(start, stop), later.text), *after]


async def _at_failing_steps(mender: Mender) -> list[Edit] | None:
    given = mender.original.snapshot
    version, edits = Version(given, mender.original), list[Edit]()
    for _ in range(MOST_EDITS):
        if not version.fault:
            return edits
        hole = hole_for(version)
        if not (hole and (more := joined(edits, hole))):
            return None
        edits = more
        version = await mender.version(given.apply(edits))
    return None


def _quoting(given: Snapshot, edit: Edit) -> Edit:
    if old := given[edit.span].removeprefix(":=").strip(" \r\n"):
        return Edit(edit.span, f"{edit.text} {as_comment(old)}")
    return edit


async def with_sorries(mender: Mender) -> Repair | None:
    """For each failing step and the rest of its block, or else for the whole proof."""
    fault, ways = mender.original, []
    if edits := await _at_failing_steps(mender):
        ways.append(edits)
    if fault.is_theorem and fault.value is not None:
        ways.append([Edit(Span(fault.value, fault.stop), ":= sorry")])
    for edits in ways:
        text = fault.snapshot.apply(_quoting(fault.snapshot, edit) for edit in edits)
        excused = replace(fault, refused=fault.refused + len(text.possible_holes))
        found = await certify_repair(mender.backend, excused, text, mender.policy)
        if isinstance(found, Repair):
            return found
    return None
