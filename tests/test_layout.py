from pathlib import Path

import pytest

from sidelemma_lean.backend import Hole
from sidelemma_lean.fills.layout import layouts
from sidelemma_lean.source.text import Snapshot, Span

STEPS = "intro n\ncases n with\n| zero =>\n  rfl"


def first_layout(marked, script, lemmas=()):
    """`$T` marks a tactic hole, and `$E` a term."""
    start = marked.index("$")
    text = marked.replace("$T", "sorry").replace("$E", "sorry")
    snapshot = Snapshot(Path("A.lean"), text)
    hole = Hole(
        snapshot,
        Span(start, start + 5),
        Span(0, len(text)),
        "t",
        "t",
        "$T" in marked,
        "proof",
        1,
        None,
    )
    return snapshot.apply(next(layouts(hole, script, lemmas)).edits).text


@pytest.mark.parametrize(
    ("marked", "script", "expected"),
    [
        ("t := by $T", "omega", "t := by omega"),
        ("t := $E", "omega", "t := by omega"),
        ("t := ⟨1, $E⟩", "exact h.1", "t := ⟨1, h.1⟩"),
        ("t := $E", "exact rfl", "t := by exact rfl"),
        ("t := by $T", STEPS, "t := by\n  intro n\n  cases n with\n  | zero =>\n    rfl"),
        ("t := $E", STEPS, "t := by\n  intro n\n  cases n with\n  | zero =>\n    rfl"),
        ("  · $T", "intro n\nrfl", "  · intro n\n    rfl"),
        ("  · have h := by $T", "intro n\nrfl", "  · have h := by\n      intro n\n      rfl"),
        ("t :\n    p := by $T", "intro n\nrfl", "t :\n    p := by\n  intro n\n  rfl"),
        ("t := by\r\n  $T\r\n", "intro n\nrfl", "t := by\r\n  intro n\r\n  rfl\r\n"),
        (
            "by\n  cases xs <;> $T",
            "solve\n| rfl\n| simp",
            "by\n  cases xs <;> solve\n    | rfl\n    | simp",
        ),
        ("by\n  cases xs <;> $T", "intro n\nrfl", "by\n  cases xs <;>\n    (intro n\n     rfl)"),
        ("by\n  constructor; $T", "intro n\nrfl", "by\n  constructor; (\n    intro n\n    rfl)"),
        ("t" * 99 + " := ⟨$E, 1⟩", "simp", "t" * 99 + " := ⟨by simp, 1⟩"),
        ("t" * 90 + " := by $T", "simp [f]", "t" * 90 + " := by\n  simp [f]"),
    ],
)
def test_first_layout(marked, script, expected):
    assert first_layout(marked, script) == expected


def test_lemmas_take_the_files_line_endings():
    text = first_layout("t := by\r\n  $T", "omega", ("theorem a : p := by\n  rfl",))
    assert text == "theorem a : p := by\r\n  rfl\r\n\r\nt := by\r\n  omega"
