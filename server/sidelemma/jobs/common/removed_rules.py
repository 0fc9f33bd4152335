"""The rules that earlier releases had, whose names may still stand in `avoid_rules`."""

import functools
import logging

_REMOVED = frozenset(
    {"bounds", "cases_call", "chain", "chains", "distribute", "grind_unfolding", "groups"}
    | {"induction_grind", "integer_squares", "new_lemmas", "order_dual", "quotients", "reachable"}
    | {"rewrite_normalise", "signs", "small_values"}
)


@functools.cache
def still_rules(names: tuple[str, ...]) -> tuple[str, ...]:
    """Each of the others draws one warning."""
    for name in sorted(_REMOVED.intersection(names)):
        logging.getLogger("sidelemma").warning(
            "sidelemma: the search no longer has the rule `%s`; take it out of `avoid_rules`", name
        )
    return tuple(name for name in names if name not in _REMOVED)
