"""What a job carries. It does not change while the job runs."""

from dataclasses import dataclass

from sidelemma.core import events
from sidelemma.core.budget import Budget
from sidelemma.core.search import Task
from sidelemma.jobs.common.applying import Apply, unchecked
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.backend import Goal, Hole
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.pool.pool import Pool


@dataclass(frozen=True)
class Context:
    pool: Pool
    settings: Settings
    models: Models | None = None
    """Without these, no model is called."""
    listener: events.Listener = events.ignore
    apply: Apply = unchecked
    """Takes each change, before the job builds on it."""

    def emit(self, event: events.Event) -> None:
        """To the listener, and to the run log."""
        self.listener(event)
        if self.models:
            self.models.listen(event)

    def task(self, lease: Lease, hole: Hole) -> Task:
        """For the hole as a whole, with the time that a model gets."""
        settings, budget = self.settings, Budget(self.settings.model_time)
        return Task(
            lease.backend,
            Goal(hole),
            settings.policy,
            budget,
            self.emit,
            tactics=settings.tactics,
            is_traced=settings.trace,
        )
