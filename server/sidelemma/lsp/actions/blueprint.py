"""Generate blueprint: lemmas above a theorem, and its proof from them, after a preview."""

from collections.abc import Iterator

from sidelemma import api
from sidelemma.api import Span
from sidelemma.jobs.common.applying import unchecked
from sidelemma.lsp import wording
from sidelemma.lsp.actions.action import Action, Offer, theorem_at
from sidelemma.lsp.actions.prove_blueprint import prove_beneath
from sidelemma.lsp.actions.show_blueprint import graph_at
from sidelemma.lsp.buffer import inserted
from sidelemma.lsp.document import Document
from sidelemma.lsp.filling import fill_and_count, next_steps
from sidelemma.lsp.job import EditorJob
from sidelemma.lsp.preview import Preview, answer_to, diff_of, is_long

_INSERT, _PROVE = "Insert", "Insert and prove"


def _offers(document: Document, selection: Span) -> Iterator[Offer]:
    theorem = theorem_at(document, selection)
    goals = document.goals_near(selection) or document.goals_among(theorem.holes if theorem else ())
    if goals:
        yield Offer(Span(goals[0].start, goals[-1].stop))


async def _choice(job: EditorJob, proof: api.Proved, name: str) -> str | None:
    """Only a short whole proof goes in unseen."""
    certificate, graph = proof.certificate, None
    diff = diff_of(certificate.snapshot, certificate.result)
    if proof.is_skeleton:
        lacking = "Its lemmas are not enough" if proof.lemmas else "No lemma was found"
        question, choices = f"{lacking}. Lean has checked this skeleton of a proof.", [_INSERT]
    elif certificate.depends_on:
        question, choices = "Lean has checked this blueprint.", [_INSERT, _PROVE]
        if name:
            graph = await api.dependencies(job.pool, certificate.result, name, job.settings)
    elif is_long(diff):
        question, choices = "A whole proof was found, so it needs no blueprint.", [_INSERT]
    else:
        return _INSERT
    job.progress.report("waiting for your answer")
    preview = Preview(
        about=name or job.subject, question=question, choices=choices, diff=diff, graph=graph
    )
    return await answer_to(job.editor, preview)


async def _plan(job: EditorJob, hole: Span) -> tuple[str, str | None]:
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
    proof = result.outcome
    if isinstance(proof, api.Open) and proof.partial and result.applied:
        proof = api.Proved(result.applied, proof.partial.script, proof.partial.lemmas)
    if not isinstance(proof, api.Proved):
        attempt = job.document.findings.record_attempt(revision, hole, result, was_asked_for=True)
        job.tell(wording.summary(result), *next_steps(job, attempt))
        return name, None
    choice = await _choice(job, proof, name)
    earlier = [*map(job.document.current.anchor, job.document.current.holes)]
    if not (choice and await inserted(job, revision, proof, "The blueprint")):
        return name, None
    if result.status == "proved":
        job.tell("A whole proof was found, so it was inserted in place of a blueprint.")
    elif choice == _PROVE and not name:  # An example has no graph to find its lemmas in.
        old = {anchor.now for anchor in earlier}
        new = [hole for hole in job.document.current.holes if hole not in old]
        await fill_and_count(job.with_settings(allow_conditional=True), new)
    return name, choice


async def _run(job: EditorJob, selection: Span) -> None:
    revision, name = job.document.current, ""
    if not (holes := job.document.holes_meant_by(selection)):
        name = (await graph_at(job, selection.start)).root.name
    choices: set[str | None] = set()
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
    if _PROVE in choices:
        await prove_beneath(job, name)


ACTION = Action("sidelemma.blueprint", "Generate blueprint", _offers, _run)
