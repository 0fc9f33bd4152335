"""What the minimiser does to a proof that has been found, before the user sees it."""

import pytest

from sidelemma import api
from sidelemma.core.graph import ProofText
from sidelemma.core.proving import certify
from sidelemma.jobs.common.applying import unchecked
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.prove import polishing
from sidelemma_lean.source.style import habits

pytestmark = pytest.mark.warm

SWAP = "theorem t (p q : Prop) (h : p ∧ q) : q ∧ p := by\n  sorry\n"
PADDED = "have a := h.1\nhave b := h.2\nhave c := b\nconstructor\n· exact c\n· exact a"
HABIT = "".join(f"example (n : Nat) : n + 0 + {k} = n + {k} := by simp only []\n" for k in "12345")


@pytest.fixture
def polish(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(polishing, "_MOST_SECONDS", 60)

    async def polish(text, script):
        snapshot = api.Snapshot(tmp_path / "A.lean", text)
        context = Context(pool, api.Settings(), None, api.events.ignore, unchecked)
        async with pool.lease(snapshot) as lease:
            (hole,) = await lease.backend.holes(snapshot)
            task = context.task(lease, hole)
            proof = await polishing.polished(task, await certify(task, ProofText(script)))
        assert proof.certificate.warnings == ()
        return proof.certificate.result.text

    return polish


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_long_proof_loses_its_idle_steps(polish, newline):
    text = await polish(SWAP.replace("\n", newline), PADDED)
    assert "have" not in text and len(text.splitlines()) <= 4
    assert text.count("\n") == text.count(newline)


async def test_the_users_own_steps_stay_however_idle(polish):
    before = SWAP.replace("  sorry\n", "  have _idle : 1 = 1 := rfl\n  apply id\n  · ")
    after = "\n  all_goals skip\n"
    text = await polish(before + "sorry" + after, PADDED)
    assert text.startswith(before.rstrip()) and text.endswith(after) and "have c" not in text


async def test_a_warning_is_mended(polish):
    text = "theorem t (a b : Nat) : a + b = b + a := by\n  sorry\n"
    found = await polish(text, "simp [Nat.mul_comm, Nat.add_comm]")
    assert found == text.replace("sorry", "simp [Nat.add_comm]")


@pytest.mark.parametrize(("above", "expected"), [("", "simp\n"), (HABIT, "simp only [List.")])
async def test_only_is_written_where_the_file_writes_it(polish, above, expected):
    text = above + "theorem t (xs : List Nat) : xs.reverse.length = xs.length := by\n  sorry\n"
    assert (await polish(text, "simp")).startswith(text.replace("sorry\n", expected))


async def test_and_after_grind(polish):
    above = "example (n : Nat) : n ≤ n + 1 := by grind only\n" * 5
    text = above + "theorem t (xs : List Nat) : xs.reverse.length = xs.length := by\n  sorry\n"
    found = await polish(text, "cases xs <;> grind")
    assert "cases xs <;> grind only [" in found and "length_reverse" in found


def test_a_habit_is_nine_calls_in_ten():
    assert habits("simp only [a]\n" * 9 + "simp_all\ngrind\n") == {"simp", "simp_all"}
    assert habits("simp only [a]\n" * 8 + "simp\n") == set()
    assert habits("simp only [a]\n" * 4 + "-- simp only [a]\n") == set()
