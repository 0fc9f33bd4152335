"""Ways to reduce a goal. None of them is trusted: what they find goes to `certify`."""

from sidelemma.core.search import Rule
from sidelemma.jobs.prove.rules.explore import explore
from sidelemma.jobs.prove.rules.library_search import library_search
from sidelemma.jobs.prove.rules.refute import refute

DEFAULT_RULES: tuple[Rule, ...] = (explore(), library_search)
CHEAP_RULES: tuple[Rule, ...] = (explore(is_quick=True),)
REFUTING_RULES: tuple[Rule, ...] = (refute(share=1.0, trials=10**9),)
QUICK_TEST: tuple[Rule, ...] = (refute(share=0.2, trials=60_000),)
