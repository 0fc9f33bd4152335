"""What a job carries. It does not change while the job runs."""

from dataclasses import dataclass, replace

from sidelemma.core import events
from sidelemma.core.budget import Budget
from sidelemma.core.search import Task
from sidelemma.jobs.common.applying import Apply, unchecked
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.backend import Goal, Hole
from sidelemma_lean.cache import digest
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
    search_id: str = ""
    """If an earlier job had the same, its search goes on, provided that a worker still holds it."""
    guidance: str = ""
    """An informal proof, for a model to follow."""

    def emit(self, event: events.Event) -> None:
        """To the listener, and to the run log."""
        self.listener(event)
        if self.models:
            self.models.listen(event)

    def resumable(self, task: Task) -> Task:
        """A search holds only for its own goal, under the very same text."""
        if not self.search_id:
            return task
        hole = task.goal.hole
        above = hole.snapshot.text[: hole.span.stop]
        return replace(task, id=digest(self.search_id, above, str(task.goal.index)))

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
            guidance=self.guidance,
        )
