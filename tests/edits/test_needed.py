"""Finding the few lemmas of a list that a tactic needs."""

import random

import pytest

from sidelemma.edits.shortening.lemmas import needed


@pytest.mark.parametrize("seed", range(40))
async def test_just_the_needed_ones_stay_in_their_order(seed):
    chance = random.Random(seed)
    lemmas = [f"law_{number}" for number in range(chance.randrange(70))]
    wanted = set(chance.sample(lemmas, min(len(lemmas), chance.randrange(4))))
    asked = []

    async def suffice(fewer):
        asked.append(fewer)
        return wanted <= set(fewer)

    assert [*await needed(lemmas, suffice)] == [one for one in lemmas if one in wanted]
    assert len(asked) <= 2 + 12 * max(1, len(wanted))
