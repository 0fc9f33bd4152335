"""What the server does unasked: checking a file, redrawing its blueprint, proving easy holes."""

from dataclasses import replace

from sidelemma import api
from sidelemma.api import SidelemmaError, Span
from sidelemma.jobs.common.revision import Revision
from sidelemma.jobs.prove.job import results_of
from sidelemma.jobs.prove.looking import holes_of
from sidelemma.lsp.actions.repair import explained
from sidelemma.lsp.job import EditorJob

_PAUSE_SECONDS = 0.8


async def _is_the_users_own(job: EditorJob) -> bool:
    """Going to a definition opens files of Mathlib, or of Lean itself. Those need no check."""
    path = job.document.path
    if ".lake" in path.parts or path.name == "lakefile.lean":
        return False
    return not path.is_relative_to((await job.pool.project_at_once(path)).toolchain.prefix)


async def _note_roles(job: EditorJob, revision: Revision, found: api.Inspection) -> None:
    """Where the build was read, only a definition's sorry is worth loading the file for."""
    unfinished = [d for d in found.declarations if d.has_sorry]
    if asked := [d.span for d in unfinished if not (found.from_build and d.is_theorem)]:
        within = Span(min(span.start for span in asked), max(span.stop for span in asked))
        holes = await holes_of(job, revision.snapshot, within)
        job.document.findings.record_roles(revision, [(hole.span, hole.role) for hole in holes])


async def _check(job: EditorJob) -> None:
    findings = job.document.findings
    revision = job.document.current
    found = await api.inspect(job.pool, revision.snapshot, job.settings, use_build=True)
    findings.record_check(revision, found, is_whole=True)
    await _note_roles(job, revision, found)
    source = "read from Lake's build" if found.from_build else "checked"
    job.editor.log(f"{job.document.path}: {source} at version {revision.version}")


async def check(job: EditorJob) -> None:
    try:
        if job.settings.check_on_save and await _is_the_users_own(job):
            async with job.pool.for_checks(job.document.path) as pool:
                await _check(replace(job, pool=pool))
        else:
            job.document.findings.forget_check()
    except SidelemmaError as error:
        job.document.findings.record_failure(error)
    job.show_findings()


async def draw(job: EditorJob) -> None:
    await job.document.at_rest(_PAUSE_SECONDS)
    await job.board.refresh(job.pool, job.settings)


async def prove_ahead(job: EditorJob) -> None:
    """Interrupted, it later goes on where it stopped, since each result is recorded at once."""
    document, findings = job.document, job.document.findings
    findings.forget_outdated(document.current)
    job.show_findings()
    if findings.failure or not (job.settings.background and await _is_the_users_own(job)):
        return
    await job.pool.project(document.path)  # Until the worker is built, its compiler has the cores.
    quick = job.with_settings(time=job.settings.background_time)
    for anchor in [*map(document.current.anchor, document.unclaimed(document.current.holes))]:
        if not (hole := anchor.now):
            continue
        last = findings.attempt_at(hole)
        if not (last and last.holds_for(document.current)):
            revision, was_asked_for = document.current, bool(last and last.was_asked_for)
            async for result in results_of(quick, revision.snapshot, hole, None):
                findings.record_attempt(revision, hole, result, was_asked_for)
            job.show_findings()
    for checked in [c for c in findings.checked if c.declaration.has_errors]:
        known = (e.text.now for e in findings.explanations)
        if (name := checked.name.now) and not any(text and text.touches(name) for text in known):
            await explained(quick, name, was_asked_for=False)
    job.editor.log(f"{document.path}: background proving is done")
