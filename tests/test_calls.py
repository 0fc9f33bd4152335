"""Reading applications and lists of lemmas from text."""

from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from sidelemma_lean.source.calls import applications, filled_list, listings
from sidelemma_lean.source.text import WIDTH, Snapshot, Span

TERMS = st.sampled_from(["h", "x.1", "(f a, b)", "⟨a, [b, c]⟩", "(g x).symm", "_", "12"])
NOISE = st.lists(st.sampled_from([*"()[],+- \n", "simp", " only", " f", "--", "grind"])).map(
    "".join
)


def snapshot(text):
    return Snapshot(Path("A.lean"), text)


@given(st.lists(TERMS, max_size=4), st.sampled_from(["", " +arith", " (disch := omega) only"]))
def test_a_list_is_read_and_added_to(lemmas, options):
    def text(lemmas):
        return f"intro x; simp{options}" + f" [{', '.join(lemmas)}]" * bool(lemmas) + " at h\nrfl"

    (call,) = listings(text(lemmas))
    assert (call.lemmas, call.is_only) == (tuple(lemmas), "only" in options)
    assert snapshot(text(lemmas)).apply([call.adding("k")]).text == text([*lemmas, "k"])
    assert snapshot(text(lemmas)).apply([call.listing([])]).text == text([])


@given(st.lists(TERMS, max_size=4), st.sampled_from(["exact {}\n  rfl", "rw [{}, k] at h"]))
def test_an_application_has_its_arguments(arguments, form):
    text = snapshot(form.format(call := " ".join(["Nat.foo", *arguments])))
    first = next(applications(text, Span(0, len(text.text))))
    assert (first.head, first.arguments, text[first.span]) == ("Nat.foo", tuple(arguments), call)


@given(
    st.lists(TERMS, max_size=60),
    st.sampled_from(["  ", "    · ", "  | nil => "]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_filled_list_fits_its_lines_and_reads_back(lemmas, lead, newline):
    before = f"by{newline}{lead}"
    text = filled_list(snapshot(before + newline), len(before), "simp only", lemmas)
    (call,) = listings(text)
    assert call.lemmas == tuple(lemmas) and text.count("\n") == text.count(newline)
    assert max(map(len, (lead + text).splitlines())) <= WIDTH


@given(NOISE)
def test_any_text_gives_places_within_it(text):
    spans = [call.place for call in listings(text)]
    spans += [one.span for one in applications(snapshot(text), Span(0, len(text)))]
    assert all(0 <= span.start <= span.stop <= len(text) for span in spans)
