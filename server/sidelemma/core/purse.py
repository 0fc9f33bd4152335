"""What a job may spend on models, and what it has spent. All of its holes share one purse."""

import math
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
    cost: float
    """Dollars."""
    uncounted: int = 0
    """Calls that ended with no count from the server. Each is charged the most that it could be."""

    def __str__(self) -> str:
        bound = "at most " if self.uncounted else ""
        calls = "1 model call" if self.calls == 1 else f"{self.calls} model calls"
        return f"{calls}, {bound}{self.tokens.total:,} tokens, {bound}${self.cost:.4f}"


class OverBudget(Exception):
    """The message names the limit, and the setting that raises it."""


@dataclass
class Charge:
    """One call. Until it is settled, `tokens` is the most that it can come to."""

    price: Price
    tokens: Tokens
    is_settled: bool = False

    def settle(self, tokens: Tokens) -> None:
        self.tokens, self.is_settled = tokens, True


@dataclass
class Share:
    """What one rule may spend on a goal, so that the rules after it get a turn as well."""

    rule: str = ""
    most_calls: float = math.inf
    most_cost: float = math.inf
    seconds_kept: float = -math.inf
    attempts: int = 0
    """One can be several calls at once."""
    calls: int = 0
    cost: float = 0

    def is_spent(self, seconds_left: float) -> bool:
        """Never before the first call. A call that is under way is paid for, and so may end."""
        is_over = self.calls >= self.most_calls or self.cost > self.most_cost
        return self.calls > 0 and (is_over or seconds_left < self.seconds_kept)


class Purse:
    def __init__(
        self, max_calls: int, max_tokens: int, max_cost: float, within: "Purse | None" = None
    ) -> None:
        """What is paid from a purse `within` another counts against the caps of both."""
        self._max_calls, self._max_tokens, self._max_cost = max_calls, max_tokens, max_cost
        self._charges: list[Charge] = []
        self._payers: list[Purse] = [self, *within._payers] if within else [self]

    @property
    def usage(self) -> Usage:
        return Usage(
            len(self._charges),
            sum((charge.tokens for charge in self._charges), Tokens()),
            sum(charge.price.of(charge.tokens) for charge in self._charges),
            sum(not charge.is_settled for charge in self._charges),
        )

    def share(self, rule: str, rules_left: int, seconds: float) -> Share:
        """An equal part of what is left. The last rule has only the caps."""
        if rules_left == 1:
            return Share(rule)
        calls = min(purse._max_calls - purse.usage.calls for purse in self._payers)
        cost = min(purse._max_cost - purse.usage.cost for purse in self._payers)
        return Share(rule, calls / rules_left, cost / rules_left, seconds - seconds / rules_left)

    def _affordable(self, price: Price, prompt: int, reply: int) -> int:
        shortest, used = min(reply, _SHORTEST_REPLY), self.usage
        if used.calls >= self._max_calls:
            raise OverBudget(f"the job has made its {self._max_calls} calls (`max_calls`)")
        reply = min(reply, self._max_tokens - used.tokens.total - prompt)
        if reply < shortest:
            raise OverBudget(f"another call could pass {self._max_tokens:,} tokens (`max_tokens`)")
        left = (self._max_cost - used.cost) * 1e6 - prompt * max(price.input, price.cache_write)
        if left < shortest * price.output:
            raise OverBudget(f"another call could pass ${self._max_cost:g} (`max_cost`)")
        return min(reply, int(left / price.output)) if price.output else reply

    def hold(self, price: Price, prompt: int, reply: int) -> Charge:
        """Charges the worst case, so that calls made at once cannot pass a cap together.

        The reply must be limited to `charge.tokens.output`.
        """
        output = min(purse._affordable(price, prompt, reply) for purse in self._payers)
        if price.cache_write > price.input:
            charge = Charge(price, Tokens(output=output, cache_write=prompt))
        else:
            charge = Charge(price, Tokens(prompt, output))
        for purse in self._payers:
            purse._charges.append(charge)
        return charge
