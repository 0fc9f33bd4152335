"""List prices, from the data in `genai-prices`. The setting `prices` overrides them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from sidelemma.core.purse import Price
from sidelemma.models.protocol import ModelUnusable
from sidelemma.models.routes import Route

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

Overrides = Mapping[str, Mapping[str, float]]

_FREE = Price(0, 0, 0, 0)
_HOSTED = re.compile(
    r"(?:^|[/.])(?:claude-|(?:chat)?gpt-\d|o\d(?:-|$)|gemini-|grok-)|[:-]cloud$", re.IGNORECASE
)
"""Nobody runs these at home. A server on this machine that answers for one is a paid gateway."""


def _entry(route: Route) -> "ModelPrice | None":
    """That of the service at the address. A gateway is taken to charge what the maker does."""
    from genai_prices import Usage, calc_price  # Its data takes most of a second to load.

    with suppress(LookupError):
        if not route.address:
            return calc_price(Usage(), route.model, provider_id=route.api).model_price
        return calc_price(Usage(), route.model, provider_api_url=route.address).model_price
    with suppress(LookupError):
        if _HOSTED.search(route.model):
            return calc_price(Usage(), route.model).model_price
    return None


def _rates(entry: "ModelPrice", prompt: int) -> dict[str, float]:
    from genai_prices.types import TieredPrices

    rates = {}
    for kind in ("input", "output", "cache_read", "cache_write"):
        rate = getattr(entry, f"{kind}_mtok")
        if isinstance(rate, TieredPrices):
            rate = max([rate.base, *(tier.price for tier in rate.tiers if prompt > tier.start)])
        if rate is not None:
            rates[kind] = float(rate)
    return rates


def listed_price(route: Route, overrides: Overrides, prompt: int = 0) -> Price | None:
    """Some models cost more once the `prompt` has many tokens."""
    if route.is_editors:  # So a project cannot choose one: no cap in dollars would bind it.
        return None
    if own := overrides.get(route.model):
        usual = {"cache_read": 0.1 * own["input"], "cache_write": 1.25 * own["input"]}
        return Price(**{**usual, **own})
    rates = _rates(entry, prompt) if (entry := _entry(route)) else {}
    if "input" not in rates or "output" not in rates:
        return None
    return Price(**{"cache_read": rates["input"], "cache_write": rates["input"], **rates})


def price_of(route: Route, overrides: Overrides, prompt: int = 0) -> Price:
    """Raises `ModelUnusable` if it is unknown."""
    is_local = route.is_on_this_machine and not _HOSTED.search(route.model)
    if route.is_editors or (is_local and route.model not in overrides):
        return _FREE
    if price := listed_price(route, overrides, prompt):
        return price
    example = f"prices = {{ {json.dumps(route.model)} = {{ input = 3, output = 15 }} }}"
    raise ModelUnusable(
        f"the price of {route.model} is unknown, so `max_cost` could not limit it. Put its dollars "
        f"for a million tokens (0 if it is free) in your personal sidelemma.toml: {example}"
    )
