"""An edit of a slow proof is first tried on a part of it."""

import pytest

from sidelemma import api
from sidelemma.edits.repairs import Precedents, Site
from sidelemma.jobs.repair.mend import root_of
from sidelemma.jobs.repair.rehearsal import Rehearsal
from sidelemma_lean.backend import Policy
from sidelemma_lean.source.text import Edit

pytestmark = pytest.mark.warm

PROOF = """\
theorem t (p q : Prop) : ∃ n, n = 1 ∧ (p → q → p) ∧ 1 < 2 ∧ 2 < 3 := by
  refine ⟨?w, ?first, ?second, ?third, ?fourth⟩
  case w => exact 1
  case first => rfl
  all_goals intros
  case second _ hp =>
    skip
    exact hp
  · exact still_broken
  all_goals exact also_broken
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "fails"),
    [
        ("exact hp", "assumption", False),
        ("exact hp", "rfl", True),
        ("_ hp =>", "hp _ =>", False),
        ("_ hp =>", "hq hp =>", True),
        ("all_goals intros", "skip", False),  # Outside the case, it cannot tell.
    ],
)
async def test_the_errors_of_other_cases_do_not_count(pool, tmp_path, old, new, fails, newline):
    snapshot = api.Snapshot(tmp_path / "A.lean", PROOF.replace("\n", newline))
    start = snapshot.text.index(old)
    async with pool.lease(snapshot) as lease:
        (fault,) = await lease.backend.faults(snapshot, api.Span(0, len(snapshot.text)), Policy())
        site = await Site.of(lease.backend, fault, root_of(fault), Precedents())
        rehearsal = await Rehearsal.of(site, seconds=5)
        assert await rehearsal.fails(Edit(api.Span(start, start + len(old)), new)) == fails
