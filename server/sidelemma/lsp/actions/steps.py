"""Check this reasoning step by step: on selected comments, or in Markdown."""

from collections.abc import Iterator
from contextlib import aclosing

from sidelemma import api
from sidelemma.api import Ranking, Span
from sidelemma.jobs.steps.split import without_marker
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob
from sidelemma.lsp.scan import is_in_comment, only_comments
from sidelemma.output.steps.prose import passages
from sidelemma.output.steps.results import conclusion


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    text = document.current.snapshot.text
    if selection.start < selection.stop if document.is_prose else is_in_comment(text, selection):
        yield Offer(selection)


async def _run(job: EditorJob, selection: Span) -> None:
    revision, is_prose = job.document.current, job.document.is_prose
    snapshot = revision.snapshot
    if is_prose and selection.start == selection.stop:
        selection = Span(0, len(snapshot.text))
    elif is_prose:  # A selection that begins just after an item's number means the item.
        line = snapshot.line(snapshot.position(selection.start).line)
        if not without_marker(snapshot[Span(line.start, selection.start)].lstrip()):
            selection = Span(line.start, selection.stop)
    text = snapshot[selection] if is_prose else only_comments(snapshot.text, selection)
    if not (found := [one for one in passages(text) if one.solutions and text.strip()]):
        job.tell("Select the text of a worked solution first.")
        return
    exercises = [passage.exercise(text) for passage in found]
    search = api.check_steps(
        job.pool, exercises, snapshot.path, job.settings, models=job.models, listener=job.listener
    )
    async with aclosing(search):
        rankings = [ranking async for ranking in search]
    steps = []
    for passage, ranking in zip(found, rankings, strict=True):
        for place, solution in zip(passage.solutions, ranking.solutions, strict=True):
            start = selection.start + place.start
            for step in solution.steps:
                assert step.span
                steps.append((Span(start + step.span.start, start + step.span.stop), step))
                job.editor.log(f"{step.state}: {step.text}\n    {step.statement or step.remark}")
    job.document.findings.record_steps(revision, selection, steps)
    job.tell(" ".join(map(_summary, rankings[:10])))


def _summary(ranking: Ranking) -> str:
    text = conclusion(ranking)
    return f"{text} The model's work is incomplete: {ranking.setback}." if ranking.setback else text


ACTION = Action(
    "sidelemma.checkSteps",
    "Check this reasoning step by step",
    _offers,
    _run,
    is_for_prose=True,
    is_for_declaration=False,
)
