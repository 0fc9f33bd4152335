import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from harness import ROOT
from sidelemma_lean.source.text import Edit, Position, Snapshot, Span, follow

texts = st.lists(st.sampled_from(["a", " ", "é", "∀", "𝔽", "\n", "\r\n", "\u2028", "\x0c"])).map(
    "".join
)


def snapshot(text):
    return Snapshot(Path("A.lean"), text)


@given(texts, st.data())
def test_positions_and_offsets_agree(text, data):
    offset = data.draw(st.integers(0, len(text)))
    position = snapshot(text).position(offset)
    lines = text[:offset].split("\n")
    assert position == Position(len(lines), len(lines[-1]) + 1)
    assert snapshot(text).offset(position) == offset


@given(texts, texts, st.sampled_from([("utf-8", 1), ("utf-16", 2), ("utf-32", 4)]))
def test_editor_positions_count_code_units(before, after, encoding):
    name, width = encoding
    lines = before.split("\n")
    expected = (
        len(lines) - 1,
        len(lines[-1].encode(name if width == 1 else f"{name}-le")) // width,
    )
    assert snapshot(before + after).editor_position(len(before), name) == expected
    assert snapshot(before + after).editor_offset(*expected, name) == len(before)


@given(texts)
def test_lines_are_the_text_without_its_endings(text):
    lines = text.replace("\r\n", "\n").split("\n")
    whole = snapshot(text)
    assert [whole[whole.line(number + 1)] for number in range(len(lines))] == lines


@given(texts, texts, texts, texts)
def test_a_span_follows_edits_around_it(before, after, new_before, new_after):
    old = snapshot(f"{before}(sorry){after}")
    span = Span(len(before) + 1, len(before) + 6)
    edits = [
        Edit(Span(span.stop + 1, len(old.text)), new_after),
        Edit(Span(0, len(before)), new_before),
    ]
    assert old.apply(edits).text == f"{new_before}(sorry){new_after}"
    assert old.apply(edits)[follow(span, edits)] == "sorry"
    assert follow(span, [Edit(Span(span.start + 1, span.start + 1), "x")]) is None


def test_no_pattern_has_a_possessive_group():
    """Debian 12 has Python 3.11.2, which matches those wrongly. Atomic groups work."""
    sources = [*ROOT.glob("server/**/*.py"), *ROOT.glob("lean_bridge/**/*.py")]
    lines = (line for file in sources for line in file.read_text("utf-8").splitlines())
    assert [line for line in lines if re.search(r"^\s*[^#\s].*\)[*+?]\+", line)] == []
