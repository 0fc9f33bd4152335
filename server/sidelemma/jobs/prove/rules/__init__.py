"""Ways to reduce a goal. None of them is trusted: what they find goes to `certify`."""

from sidelemma.core.search import Rule
from sidelemma.jobs.prove.rules.explore import explore
from sidelemma.jobs.prove.rules.library_search import library_search
from sidelemma.jobs.prove.rules.refute import refute
from sidelemma.jobs.prove.rules.show_lemmas import show_lemmas

# Each share is of the time that is left. Each `explore` resumes the one before.
DEFAULT_RULES: tuple[Rule, ...] = (
    explore(share=1.0, is_ladder=True),
    refute(share=0.05, trials=300),
    explore(share=0.5),
    show_lemmas,
    refute(share=0.15, trials=60_000),
    explore(share=1.0),
    library_search,
)
CHEAP_RULES = DEFAULT_RULES[:2]
REFUTING_RULES: tuple[Rule, ...] = (refute(share=1.0, trials=10**9),)
QUICK_TEST: tuple[Rule, ...] = (refute(share=0.2, trials=60_000),)
