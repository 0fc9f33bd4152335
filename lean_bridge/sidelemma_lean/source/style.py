"""Counts over Lean text: how long it is, and how it calls `simp` and `grind`."""

from collections import Counter
from collections.abc import Iterator

from sidelemma_lean.source.lexer import tokens, with_depth

_FAMILIES = {"simp": "simp", "simp_all": "simp", "grind": "grind"}
_LEAST_CALLS, _LEAST_SHARE = 5, 0.9
"""Fewer calls with `only` are no habit."""
_MOST_OPTIONS = 40
"""Tokens between a tactic's name and its `only`."""


def size(text: str) -> int:
    """In tokens."""
    return len(tokens(text))


def _calls(text: str) -> Iterator[tuple[str, bool]]:
    """Each tactic of those families, and whether `only` follows it and its options."""
    found = tokens(text)
    for at, word in enumerate(found):
        if word.text in _FAMILIES:
            after = with_depth(found[at + 1 : at + _MOST_OPTIONS])
            words = [one.text for one, around in after if not around and one.text not in "()"]
            while words[:1] in (["+"], ["-"]):
                del words[:2]
            yield word.text, words[:1] == ["only"]


def without_only(text: str) -> set[str]:
    """The tactics that this text somewhere writes without `only`."""
    return {tactic for tactic, is_only in _calls(text) if not is_only}


def habits(text: str) -> set[str]:
    """The tactics that this text nearly always writes with `only`."""
    calls = [(_FAMILIES[tactic], is_only) for tactic, is_only in _calls(text)]
    every = Counter(family for family, _ in calls)
    only = Counter(family for family, is_only in calls if is_only)
    kept = {one for one in only if only[one] >= max(_LEAST_CALLS, _LEAST_SHARE * every[one])}
    return {tactic for tactic, family in _FAMILIES.items() if family in kept}
