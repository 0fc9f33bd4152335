"""Telling whoever watches which lemmas the search has proved so far. It reduces nothing."""

from collections.abc import AsyncGenerator

from sidelemma.core.events import LemmaProved
from sidelemma.core.graph import Reduction
from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules.explore import exploration_of
from sidelemma_lean.backend.searching import watcher
from sidelemma_lean.fills.draft import name_of
from sidelemma_lean.source.lexer import holes_in


async def show_lemmas(task: Task) -> AsyncGenerator[Reduction, None]:
    """Those of its best line, as far as the first that is open: later ones may rest on that."""
    if not watcher.get():
        return
    with task.budget.paused():
        partial = await task.backend.furthest(task.goal, exploration_of(task))
    for lemma in partial.lemmas if partial else ():
        if holes_in(lemma):
            return
        task.emit(LemmaProved(task.goal.hole.snapshot.path, name_of(lemma)))
    return
    yield  # This makes the function a generator, as every rule is.
