"""The time that a search may take, shared by all of its loops. `purse` has what models cost."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Budget:
    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.seconds = seconds
        self._clock = clock
        self._deadline = clock() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - self._clock())

    @property
    def is_spent(self) -> bool:
        return self.remaining == 0

    def shorten_to(self, seconds: float) -> None:
        self._deadline -= max(0.0, self.remaining - seconds)

    @contextmanager
    def at_most(self, seconds: float) -> Iterator[None]:
        """Hold back all but `seconds` for the length of the block."""
        held = max(0.0, self.remaining - seconds)
        self._deadline -= held
        try:
            yield
        finally:
            self._deadline += held

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Time in the block is free: loading and certifying are not search."""
        start = self._clock()
        try:
            yield
        finally:
            self._deadline += self._clock() - start
