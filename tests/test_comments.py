"""An edit that keeps comments changes no code, and moves none to another column."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from sidelemma_lean.fills.draft import is_private, name_of
from sidelemma_lean.source.comments import (
    comments_in,
    keeping_comments,
    outside_comments,
    without_comments,
)
from sidelemma_lean.source.lexer import comment_spans, holes_in, scan
from sidelemma_lean.source.text import Edit, Snapshot, Span

_PARTS = ["simp ", '"-- no" ', "-- a\n  ", "/- b /- c -/ -/ ", "\n  ", "/- d\n-/ "]
PIECES = st.lists(st.sampled_from(_PARTS), max_size=5).map("".join)


@given(PIECES, PIECES, PIECES, st.sampled_from(["", "NEW", "\n   NEW"]))
def test_an_edit_keeps_comments_and_columns(before, inside, after, new):
    inside = inside.rstrip()
    snapshot = Snapshot(Path("A.lean"), f"{before}{inside}\n{after}")
    edit = Edit(Span(len(before), len(before + inside)), new)
    plain, kept = snapshot.apply([edit]), snapshot.apply([keeping_comments(snapshot, edit)])
    assert [c.text for c in comments_in(kept.text)] == [c.text for c in comments_in(snapshot.text)]
    assert without_comments(kept.text).split() == without_comments(plain.text).split()
    if new:
        columns = {side.position(side.text.index("NEW")).column for side in (plain, kept)}
        assert len(columns) == 1


@given(PIECES)
def test_a_change_outside_comments_leaves_them(text):
    changed = outside_comments(text, str.upper)
    assert [c.text for c in comments_in(changed)] == [c.text for c in comments_in(text)]
    assert without_comments(changed) == without_comments(text).upper()


_PIECES = ["sorry", "admit", " ", "\n", "--", "/-", "-/", "/--", '"', "\\", "'", "'\"'", "h'", "x"]
_PIECES += [' r"', ' r#"', '"#', " «", "»", "(", "-", "/"]


@settings(derandomize=True, max_examples=400)
@given(st.lists(st.sampled_from(_PIECES), max_size=14).map(" ".join))
def test_skimming_finds_what_the_tokens_hold(text):
    found = list(scan(text))
    assert holes_in(text) == [token.span for token in found if token.is_hole]
    comments = [token.span for token in found if token.kind == "comment"]
    assert list(comment_spans(text, len(text))) == comments


def test_a_lemma_is_not_lost_to_dashes_in_a_string():
    lemma = '@[deprecated "a -- b" (since := "")] private theorem kept : True := trivial'
    assert (name_of(lemma), is_private(lemma)) == ("kept", True)
