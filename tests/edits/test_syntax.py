"""Lists of lemmas and applications, read from the trees of Lean's own parser."""

import random

import pytest

from sidelemma import api
from sidelemma.edits.applications import applications
from sidelemma.edits.listings import filled_list, listings
from sidelemma.edits.syntax import tree
from sidelemma_lean.source.text import WIDTH

pytestmark = pytest.mark.warm

TERMS = ["h", "x.1", "(f a, b)", "⟨a, [b, c]⟩", "(g x).symm", "_", "12", "(']', \"[,\")"]
NOISE = [*"()[],+- \n", "simp", " only", " f", "--", "grind"]


@pytest.fixture
async def parsed(pool, tmp_path):
    scope = api.Snapshot(tmp_path / "A.lean", "example : True := trivial\n")
    async with pool.lease(scope) as lease:

        async def parsed(text):
            tactics = api.Snapshot(scope.path, text)
            return tree(tactics, await lease.backend.parse(scope, 0, tactics))

        yield parsed


def draws(choices, most):
    chance = random.Random(0)
    return [chance.choices(choices, k=chance.randint(0, most)) for _ in range(25)]


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("simp", " at h"),
        ("simp +arith", ""),
        ("dsimp (disch := omega) only", " at *"),
        ("simpa only", " using [1]"),
        ("grind (splits := 3) only", ""),
    ],
)
async def test_a_list_is_read_and_added_to(parsed, head, tail):
    def text(lemmas):
        listed = f" [{', '.join(lemmas)}]" if lemmas else ""
        return f"intro x; {head}{listed}{tail}\nrfl"

    for lemmas in draws(TERMS, 4):
        root = await parsed(text(lemmas))
        (call,) = listings(root)
        assert (call.head, call.lemmas, call.tail) == (head, tuple(lemmas), tail)
        assert call.is_only == ("only" in head)
        assert root.source.apply([call.adding("k")]).text == text([*lemmas, "k"])
        assert root.source.apply([call.listing([])]).text == text([])


@pytest.mark.parametrize("form", ["exact {}\nrfl", "rw [{}, k] at h", "intro x\nexact fun y => {}"])
async def test_an_application_has_its_arguments(parsed, form):
    for arguments in draws(TERMS, 4):
        root = await parsed(form.format(call := " ".join(["Nat.foo", *arguments])))
        first = applications(root)[0]
        assert (first.head, first.arguments) == ("Nat.foo", tuple(arguments))
        assert root.source[first.span] == call


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("lead", ["  ", "    · ", "cases x with | nil => "])
async def test_a_filled_list_fits_its_lines_and_reads_back(parsed, tmp_path, lead, newline):
    for lemmas in draws(TERMS, 60):
        snapshot = api.Snapshot(tmp_path / "A.lean", lead + newline)
        text = filled_list(snapshot, len(lead), "simp only", lemmas)
        (call,) = listings(await parsed(lead + text))
        assert call.lemmas == tuple(lemmas) and text.count("\n") == text.count(newline)
        assert max(map(len, (lead + text).splitlines())) <= WIDTH


async def test_any_text_gives_places_within_it(parsed):
    for text in map("".join, draws(NOISE, 6)):
        root = await parsed(text)
        spans = [call.place for call in listings(root)] + [one.span for one in applications(root)]
        assert all(0 <= span.start <= span.stop <= len(text) for span in spans)
