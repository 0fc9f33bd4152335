"""Formalize and solve this problem: from a selected comment to a new Lean file beside this one."""

from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Span
from sidelemma.lsp.actions.action import Action, Offer
from sidelemma.lsp.document import Document
from sidelemma.lsp.job import EditorJob
from sidelemma.lsp.scan import is_in_comment, only_comments
from sidelemma.output.solutions import caveat, free_path


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if is_in_comment(document.current.snapshot.text, selection):
        yield Offer(selection)


async def _run(job: EditorJob, selection: Span) -> None:
    words = only_comments(job.document.current.snapshot.text, selection)
    problem = "\n".join(line.strip() for line in words.splitlines()).strip()
    if not (problem and job.models):
        job.tell("Select the text of a problem first.")
        return
    path = free_path(job.document.path.with_name("Problem.lean"))
    solved = await api.solve(
        job.pool, problem, path, job.settings, models=job.models, listener=job.listener
    )
    job.editor.log(f"{solved.reasoning}\n\n{solved.statement or ''}")
    if not solved.certificate:
        stated = f" The last statement was: {solved.statement}" if solved.statement else ""
        job.warn(f"UNCERTIFIED: {solved.reason}.{stated}")
        return
    text, path = solved.certificate.result.text, free_path(path)
    if not await job.editor.create(path, text):
        job.editor.log(text)
        job.warn(f"The editor did not create {path.name}. Its text is in the server's log.")
    answer = f"The answer is {solved.answer}, and " if solved.answer else ""
    job.tell(f"{answer}Lean has certified {path.name}. {caveat(solved.is_judged)}")


ACTION = Action(
    "sidelemma.solve", "Formalize and solve this problem", _offers, _run, is_for_declaration=False
)
