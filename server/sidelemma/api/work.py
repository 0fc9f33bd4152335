"""What a job carries."""

from dataclasses import dataclass

from sidelemma.api.models import Models
from sidelemma.api.settings import Settings
from sidelemma.core import events
from sidelemma.core.budget import Budget
from sidelemma.core.search import Job
from sidelemma_lean.backend import Goal, Hole
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.pool.pool import Pool


@dataclass(frozen=True)
class Work:
    pool: Pool
    settings: Settings
    models: Models | None = None
    """Without these, no model is called."""
    listener: events.Listener = events.ignore

    def emit(self, event: events.Event) -> None:
        """To the listener, and to the run log."""
        self.listener(event)
        if self.models:
            self.models.listen(event)

    def job(self, lease: Lease, hole: Hole) -> Job:
        """For the hole as a whole, with the time that a model gets."""
        settings, budget = self.settings, Budget(self.settings.model_time)
        job = Job(lease.backend, Goal(hole), settings.policy, budget, self.emit, settings.tactics)
        job.is_traced = settings.trace
        return job
