"""The furthest attempt of a search that failed: showing it beside its goal, and inserting it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidelemma.api import Edit, Open, Snapshot, Span
from sidelemma.jobs.prove.looking import placed
from sidelemma.lsp.applying import apply_or_tell
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob
from sidelemma.lsp.preview import Preview, answer_to, diff_of
from sidelemma_lean.backend import Partial
from sidelemma_lean.backend.changes import Reach
from sidelemma_lean.fallback.reading import reach_of

_NONE = "No attempt is known for this sorry. Search first."


@dataclass(frozen=True)
class _Skeleton:
    """A partial proof has no certificate, so its reach is told from its text."""

    snapshot: Snapshot
    edits: Sequence[Edit]

    @property
    def result(self) -> Snapshot:
        return self.snapshot.apply(self.edits)

    @property
    def reach(self) -> Reach:
        return reach_of(self.snapshot, self.result, self.edits[-1].span.start)


def partial_near(document: Document, selection: Span) -> tuple[Span, Partial] | None:
    """With the place of its hole."""
    attempt = document.attempt_near(selection)
    if attempt and isinstance(outcome := attempt.result.outcome, Open) and outcome.partial:
        return attempt.hole.now or selection, outcome.partial
    return None


async def insert_skeleton(job: EditorJob, selection: Span) -> None:
    """It is fitted to the text as it is now."""
    if not (found := partial_near(job.document, selection)):
        job.tell(_NONE)
        return
    revision = job.document.current
    if fill := (await placed(job, revision.snapshot, *found)).skeleton:
        skeleton = _Skeleton(revision.snapshot, fill.edits)
        await apply_or_tell(job, revision, skeleton, "Insert a skeleton")
    else:
        job.warn("The attempt was not inserted: Lean does not accept it in the present text.")


async def show_attempt(job: EditorJob, selection: Span) -> None:
    if not (found := partial_near(job.document, selection)):
        job.tell(_NONE)
        return
    (hole, partial), revision = found, job.document.current
    anchor, there = revision.anchor(hole), await placed(job, revision.snapshot, hole, partial)
    sections = [("The goal", there.goal)]
    sections += [("Left to prove", goal) for goal in partial.goals]
    if fill := there.skeleton:
        question = "Lean accepts this attempt, but for its sorries."
        choices, diff = ["Insert"], diff_of(revision.snapshot, fill.result)
    else:
        question, choices, diff = "Lean does not accept this attempt in the present text.", [], []
        sections.append(("The attempt", partial.text))
    preview = Preview(
        about=job.subject,
        question=question,
        choices=choices,
        dismissal="Close",
        sections=sections,
        diff=diff,
    )
    job.progress.report("waiting for your answer")
    if await answer_to(job.editor, preview):
        if now := anchor.now:
            await insert_skeleton(job, now)
        else:
            job.warn("The attempt was not inserted: its sorry was edited meanwhile.")
