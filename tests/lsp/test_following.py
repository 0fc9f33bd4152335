"""Places in a buffer follow edits: checked against letters that each have an identity."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidelemma.api import Edit, Snapshot, Span
from sidelemma.jobs.common.revision import Revision
from sidelemma_lean.source.lexer import holes_in
from sidelemma_lean.source.text import narrowed

texts = st.text("ab \n\r😀\u2028", max_size=12)


def spans(length):
    ends = st.integers(0, length)
    return st.tuples(ends, ends).map(lambda pair: Span(*sorted(pair)))


def snapshot(text):
    return Snapshot(Path("A.lean"), text)


@given(texts, texts, st.data())
def test_a_narrowed_edit_makes_the_same_change_and_no_more(text, new, data):
    edit = Edit(data.draw(spans(len(text))), new)
    small = narrowed(edit, snapshot(text))
    assert snapshot(text).apply([small]) == snapshot(text).apply([edit])
    if (old := snapshot(text)[small.span]) and small.text:
        assert old[0] != small.text[0]
        assert old[-1] != small.text[-1]


@given(texts, texts, st.booleans(), st.data())
def test_an_anchor_lives_exactly_as_long_as_its_text(before, after, sends_whole_text, data):
    revision = Revision(snapshot(f"{before}WXYZ{after}"), 1)
    span = Span(len(before), len(before) + 4)
    lazy, eager, elastic = revision.anchor(span), revision.anchor(span), revision.anchor(span, True)
    was_whole = True
    for version in range(2, data.draw(st.integers(2, 8))):
        old = revision.snapshot
        edit = Edit(data.draw(spans(len(old.text))), data.draw(texts))
        if sends_whole_text:
            edit = Edit(Span(0, len(old.text)), old.apply([edit]).text)
        revision = revision.edited(edit, version)
        text = revision.snapshot.text
        was_whole = was_whole and "WXYZ" in text
        start = text.find("WXYZ")
        assert eager.now == (Span(start, start + 4) if was_whole else None)
        remaining = [letter for letter in "WXYZ" if letter in text]
        if remaining:
            assert elastic.now.stop <= len(text)
            assert all(letter in revision.snapshot[elastic.now] for letter in remaining)
    assert lazy.now == eager.now


@pytest.mark.parametrize(
    "marked",
    [
        "⟨$sorry, by $admit⟩",
        "-- sorry\n$sorry",
        "/- a /- sorry -/ sorry -/ $sorry",
        "/-- sorry -/ $sorry /- sorry",
        '"sorry \\" sorry" $sorry',
        "f '\"' $sorry '\"'",
        'r#"a " sorry"# $sorry',
        "«sorry» sorry' sorry_1 not_sorry Foo.sorry αsorry",
        "h' $sorry h'",
        "$sorry",
    ],
)
def test_the_scan_finds_the_holes_marked_with_a_dollar(marked):
    pieces = marked.split("$")
    starts = [len("".join(pieces[:index])) for index in range(1, len(pieces))]
    assert holes_in("".join(pieces)) == [Span(start, start + 5) for start in starts]


_PIECES = ["sorry", "admit", " ", "\n", "\n", "--", "/-", "-/", '"', "\\", "'", "#", "«", "»", "a"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(_PIECES), max_size=25).map("".join))
def test_scanning_one_line_agrees_with_scanning_the_file(text):
    lines = [snapshot(text).line(number + 1) for number in range(text.count("\n") + 1)]
    assert [hole for line in lines for hole in holes_in(text, line)] == holes_in(text)
