"""What the attempts at one goal have achieved, so that the next need not do it again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules.mending import problems_of
from sidelemma.jobs.prove.rules.review import Review
from sidelemma_lean.backend import Hole, Partial
from sidelemma_lean.fills.draft import Draft, name_of
from sidelemma_lean.source.alignment import finished_blocks
from sidelemma_lean.source.text import Edit, Span

_DRAFTS_KEPT = 8
_MOST_GRAFTS = 16


class Drafts(Protocol):
    """Text that outlasts a hole's turn, each as the blocks of a reply. None of it is believed."""

    def recall(self, hole: Hole) -> list[list[str]]: ...

    def keep_best(self, hole: Hole, blocks: Sequence[str]) -> None: ...

    def keep_answer(self, hole: Hole, blocks: Sequence[str]) -> None:
        """For the other holes of its declaration."""


@dataclass
class Attempts:
    task: Task
    stored: Drafts | None = None
    best: Review = field(default_factory=Review)
    _drafts: list[Draft] = field(default_factory=list)

    @property
    def lemmas(self) -> dict[str, str]:
        return {name_of(lemma): lemma for draft in self._drafts for lemma in draft.lemmas}

    def add(self, draft: Draft) -> None:
        """One that Lean accepts but for its holes."""
        self._drafts = [*(d for d in self._drafts if d != draft), draft][-_DRAFTS_KEPT:]

    def note(self, review: Review) -> None:
        if not (draft := review.draft):
            return
        self.add(draft)
        if review.progress > self.best.progress:
            self.best = review
            goals = tuple(gap.goal for gap in review.gaps)
            self.task.notes.partial = Partial(draft.script, goals, draft.lemmas)
            if self.stored:
                self.stored.keep_best(draft.hole, [*draft.lemmas, draft.script])

    def _grafts(self, draft: Draft) -> list[Draft]:
        found = []
        for other in (other for other in reversed(self._drafts) if other != draft):
            for piece, span in zip(draft.pieces, draft.spans, strict=True):
                for edit in finished_blocks(piece, "\n\n".join(other.pieces)):
                    moved = Span(span.start + edit.span.start, span.start + edit.span.stop)
                    found.append(draft.edited([Edit(moved, edit.text)]))
        return found

    async def joined(self, draft: Draft) -> Draft:
        """With the proofs that other attempts have for its unfinished steps."""
        tried: set[Draft] = set()
        while len(tried) < _MOST_GRAFTS:
            if not (graft := next((g for g in self._grafts(draft) if g not in tried), None)):
                break
            tried.add(graft)
            draft = draft if await problems_of(self.task, graft) else graft
        return draft
