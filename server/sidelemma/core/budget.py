"""The time that a search may take, shared by all of its loops. `purse` has what models cost."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Budget:
    def __init__(
        self,
        seconds: float,
        clock: Callable[[], float] = time.monotonic,
        overtime: float = math.inf,
    ) -> None:
        """What is under way when the time is up may take the `overtime` to finish."""
        self.seconds = seconds
        self._end = clock() + seconds + overtime
        self._clock = clock
        self._deadline = clock() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - self._clock())

    @property
    def leeway(self) -> float:
        """How long until Lean has to be stopped, whatever it is doing."""
        return max(0.0, self._end - self._clock())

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
            free = self._clock() - start
            self._deadline, self._end = self._deadline + free, self._end + free

    def charge(self, seconds: float) -> None:
        """For search that was done before this budget began."""
        self._deadline, self._end = self._deadline - seconds, self._end - seconds
