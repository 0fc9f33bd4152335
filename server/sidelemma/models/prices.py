"""List prices. The setting `prices` adds to them, or corrects them."""

from collections.abc import Mapping

from sidelemma.core.purse import Price

_LISTED: dict[str, Mapping[str, float]] = {
    "claude-fable-5-1": {"input": 10, "output": 50, "cache_read": 0.25},
    "claude-opus-5-5": {"input": 4, "output": 20, "cache_read": 0.2},
    "claude-opus-5": {"input": 5, "output": 25},
    "claude-sonnet-5-5": {"input": 2, "output": 10, "cache_read": 0.1},
    "claude-haiku-5-5": {"input": 0.1, "output": 0.5},  # for prompts of up to 100,000 tokens
}


def price_of(model: str, overrides: Mapping[str, Mapping[str, float]]) -> Price | None:
    if (rates := overrides.get(model) or _LISTED.get(model)) is None:
        return None
    usual = {"cache_read": 0.1 * rates["input"], "cache_write": 1.25 * rates["input"]}
    return Price(**{**usual, **rates})
