"""Which edits of whole steps would part a comment from its steps."""

from pathlib import Path

import pytest

from sidelemma_lean.source.comments import orphans_comment
from sidelemma_lean.source.text import Edit, Snapshot, Span


@pytest.mark.parametrize(
    ("marked", "new", "is_orphaned"),
    [
        ("-- Both.\n«one\ntwo»", "both", False),
        ("-- Both.\n«one\n»two", "", False),
        ("«one\n-- Second.\n»two", "", False),
        ("«one\n-- Second.\ntwo»", "both", True),
        ("-- First.\n«one\n-- Second.\n»two", "", True),
        ("«one -- First.\n»two", "", True),
        ("«one\n-- Second.\ntwo\n»three", "", True),
    ],
)
def test_orphans(marked, new, is_orphaned):
    span = Span(marked.index("«"), marked.index("»") - 1)
    snapshot = Snapshot(Path("A.lean"), marked.replace("«", "").replace("»", ""))
    assert orphans_comment(snapshot, Edit(span, new)) == is_orphaned
