"""What a job may spend on models, and what it has spent. All of its holes share one purse."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from operator import add, mul

_SHORTEST_REPLY = 1000
"""Tokens. A call that could not afford this many is not worth making."""


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    """Those that were neither read from the provider's cache nor written to it."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def total(self) -> int:
        return sum(astuple(self))

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(add, astuple(self), astuple(other)))


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens of each kind."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    def of(self, tokens: Tokens) -> float:
        return float(sum(map(mul, astuple(self), astuple(tokens)))) / 1e6


@dataclass(frozen=True)
class Usage:
    calls: int
    tokens: Tokens
    cost: float | None
    """Dollars; None if a model's price is unknown."""

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost is None else f"${self.cost:.4f}"
        calls = f"{self.calls} model call{'s' * (self.calls != 1)}"
        return f"{calls}, {self.tokens.total:,} tokens, {cost}"


class OverBudget(Exception):
    """The message names the limit, and the setting that raises it."""


@dataclass
class Charge:
    """One call. Until it ends, `tokens` is the most that it can come to."""

    price: Price | None
    tokens: Tokens


class Purse:
    def __init__(self, max_calls: int, max_tokens: int, max_cost: float) -> None:
        self._max_calls, self._max_tokens, self._max_cost = max_calls, max_tokens, max_cost
        self._charges: list[Charge] = []

    @property
    def usage(self) -> Usage:
        is_known = all(charge.price or not charge.tokens.total for charge in self._charges)
        tokens = sum((charge.tokens for charge in self._charges), Tokens())
        return Usage(len(self._charges), tokens, self._known_cost if is_known else None)

    @property
    def _known_cost(self) -> float:
        return sum(charge.price.of(charge.tokens) for charge in self._charges if charge.price)

    def _affordable(self, price: Price | None, prompt: int, reply: int) -> int:
        shortest = min(reply, _SHORTEST_REPLY)
        if len(self._charges) >= self._max_calls:
            raise OverBudget(f"the job has made its {self._max_calls} calls (`max_calls`)")
        reply = min(reply, self._max_tokens - self.usage.tokens.total - prompt)
        if reply < shortest:
            raise OverBudget(f"another call could pass {self._max_tokens:,} tokens (`max_tokens`)")
        if price:
            dearest = max(price.input, price.cache_write)
            left = (self._max_cost - self._known_cost) * 1e6 - prompt * dearest
            if left < shortest * price.output:
                raise OverBudget(f"another call could pass ${self._max_cost:g} (`max_cost`)")
            reply = min(reply, int(left / price.output)) if price.output else reply
        return reply

    @contextmanager
    def call(self, price: Price | None, prompt: int, reply: int) -> Iterator[Charge]:
        """Holds back the worst case, so that calls made at once cannot pass a cap together.

        The reply must be limited to `charge.tokens.output`, and the real count be put in its
        place. A call that ends without a count is charged for its prompt.
        """
        held = Tokens(output=self._affordable(price, prompt, reply), cache_write=prompt)
        self._charges.append(charge := Charge(price, held))
        try:
            yield charge
        finally:
            if charge.tokens is held:
                charge.tokens = Tokens(input=prompt)
