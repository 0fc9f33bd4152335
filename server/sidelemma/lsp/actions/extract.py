"""Extract this goal as a lemma."""

import re
from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Span
from sidelemma.jobs.common.applying import unchecked
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.buffer import inserted
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob
from sidelemma.lsp.scan import lead_up

_WHOLE_PROOF = re.compile(r"(?>.*?:=)\s*(?:by\s+)?\w+", re.DOTALL)
"""Its lemma would only rename the theorem."""


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    snapshot = document.current.snapshot
    for hole in document.goals_near(selection)[:1]:
        if not _WHOLE_PROOF.fullmatch(snapshot[lead_up(snapshot.text, hole)]):
            yield Offer(hole)


async def _run(job: EditorJob, selection: Span) -> None:
    revision, holes = job.document.current, job.document.holes_meant_by(selection)
    search = api.extract(
        job.pool,
        revision.snapshot,
        job.settings,
        within=holes[0] if holes else selection,
        apply=unchecked,
    )
    match [result async for result in search]:
        case []:
            job.tell(wording.NO_SORRY)
        case [api.Result(outcome=api.Proved() as proof), *_]:
            await inserted(job, revision, proof, "The lemma")
        case [result, *_]:
            job.tell(wording.summary(result))


ACTION = Action("sidelemma.extract", "Extract this goal as a lemma", _offers, _run)
