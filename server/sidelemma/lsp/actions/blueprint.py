"""Generate blueprint: lemmas above a theorem, and its proof from them, after a preview."""

from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Span
from sidelemma.jobs.common.applying import unchecked
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer, on_theorem
from sidelemma.lsp.actions.prove_blueprint import prove_beneath
from sidelemma.lsp.actions.show_blueprint import graph_at
from sidelemma.lsp.board import Choice
from sidelemma.lsp.buffer import inserted
from sidelemma.lsp.document import Document
from sidelemma.lsp.filling import fill_and_count, next_steps
from sidelemma.lsp.job import EditorJob


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    if holes := document.current.holes_near(selection):
        yield Offer(Span(holes[0].start, holes[-1].stop))
    else:
        yield from on_theorem(document, selection)


async def _plan(job: EditorJob, hole: Span) -> tuple[str, Choice]:
    """The hole's declaration, and what the user chose."""
    revision = job.document.current
    # After a discarded blueprint, the stored one will not do.
    settings = job.with_settings(cache=False).settings
    search = api.blueprint(
        job.pool,
        revision.snapshot,
        settings,
        within=hole,
        models=job.models,
        listener=job.listener,
        apply=unchecked,
    )
    if not (results := [result async for result in search]):
        job.tell("Lean sees no sorry here.")
        return "", None
    result = results[0]
    name = "" if result.declaration == "example" else result.declaration
    if not isinstance(proof := result.outcome, api.Proved):
        attempt = job.document.findings.record_attempt(revision, hole, result, was_asked_for=True)
        job.tell(wording.summary(result), *next_steps(job, attempt))
        return name, None
    choice: Choice = "insert"
    if result.status != "proved":
        planned = proof.certificate.result
        graph = await api.dependencies(job.pool, planned, name, settings) if name else None
        job.progress.report("waiting for your answer")
        choice = await job.board.preview(graph, proof)
    earlier = [*map(job.document.current.anchor, job.document.current.holes)]
    if not (choice and await inserted(job, revision, proof, "The blueprint")):
        return name, None
    if result.status == "proved":
        job.tell("A whole proof was found, so it was inserted in place of a blueprint.")
    elif choice == "prove" and not name:  # An example has no graph to find its lemmas in.
        old = {anchor.now for anchor in earlier}
        new = [hole for hole in job.document.current.holes if hole not in old]
        await fill_and_count(job.with_settings(allow_conditional=True), new)
    return name, choice


async def _run(job: EditorJob, selection: Span) -> None:
    revision, name = job.document.current, ""
    if not (holes := revision.holes_near(selection)):
        root = (await graph_at(job, selection.start)).root
        name, holes = root.name, revision.holes_touching(root.span or selection)
    choices: set[Choice] = set()
    for anchor in [revision.anchor(hole) for hole in holes]:
        if anchor.now:
            planned, choice = await _plan(job, anchor.now)
            name = name or planned
            choices.add(choice)
    if not name or choices == {None}:
        return
    if job.board.has(job.document, name):
        await job.board.refresh(job.pool, job.settings, reveal=True)
    else:
        await job.board.show(job.pool, job.settings, job.document, name)
    if "prove" in choices:
        await prove_beneath(job, name)


ACTION = Action("sidelemma.blueprint", "Generate blueprint", _offers, _run)
