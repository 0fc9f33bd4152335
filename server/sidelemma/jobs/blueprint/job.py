"""Breaking a theorem into lemmas, and proving those."""

import functools
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace

from sidelemma.core import events
from sidelemma.core.graph import ProofText
from sidelemma.core.proving import certify, solve
from sidelemma.core.search import Rule
from sidelemma.jobs.blueprint.dependencies import dependencies
from sidelemma.jobs.blueprint.drafts import (
    Skeleton,
    are_lemmas_public,
    extracted_draft,
    planned_draft,
    restates_theorem,
    skeleton_of,
)
from sidelemma.jobs.common.applying import Apply, guarded, unchecked
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.asking import at_most, model_rules
from sidelemma.jobs.prove.buffer import InMemory
from sidelemma.jobs.prove.filling import Filling, Step
from sidelemma.jobs.prove.hole import Finding, HoleSteps
from sidelemma.jobs.prove.job import results_of
from sidelemma.jobs.prove.linting import without_unused_names
from sidelemma.jobs.prove.memory import Memory
from sidelemma.jobs.prove.results import Open, Proved, Result
from sidelemma.jobs.prove.rules.sketches import from_draft
from sidelemma_lean.backend import Partial
from sidelemma_lean.guard.guard import Refused
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.lexer import holes_in
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_lean.words import counted

_NO_PROGRESS = "search found no lemma, and no way to divide the goal"


class _Planner:
    """The search for one hole's blueprint. It keeps the furthest one that was certified.

    Each is applied in place of the last, so that an interrupted run keeps what it had.
    """

    def __init__(
        self, steps: HoleSteps, failure: Open, memory: Memory | None, apply: Apply
    ) -> None:
        self.task = steps.for_models(failure, self._note_progress)
        self._memory, self._apply = memory, apply
        self._solution: ProofText | None = None
        self.best: Proved | None = None

    async def _note_progress(self) -> None:
        task, hole = self.task, self.task.goal.hole
        furthest = task.graph.furthest(None)
        if not furthest or (solution := task.graph.solution(furthest)) == self._solution:
            return
        self._solution = solution
        if self._memory:
            self._memory.keep_sketch(solution, are_lemmas_public(hole))
        if isinstance(found := await certify(task, solution), Proved):
            self.best = found
            await task.backend.release()
            with suppress(Refused):  # The hole's result will say why.
                await self._apply(found.certificate)

    async def sketch(self, rules: list[Rule]) -> None:
        """One level, with no attempt at the lemmas beyond automation."""
        for rule in rules:
            async with aclosing(rule(self.task)) as reductions:
                async for reduction in reductions:
                    self.task.graph.add(None, reduction)
                    return await self._note_progress()
        return None

    async def prove(self, rules: list[Rule]) -> None:
        found = await solve([self.task], rules, may_rest_on=lambda _: True)
        self.best = found if isinstance(found, Proved) else self.best


async def _plan(steps: HoleSteps, apply: Apply, proves: bool, may_lift: bool) -> Finding:
    if known := await steps.stored():
        return known
    hole, settings, models = steps.hole, steps.settings, steps.context.models
    failure, warnings = await steps.search(searches := steps.goals())
    if warnings or not isinstance(failure, Open):
        return failure, warnings
    asking = settings if proves else at_most("decompose", settings)
    is_public = are_lemmas_public(hole)
    rules = model_rules(models, hole.snapshot.path, asking, is_public) if models else []
    seconds = settings.time / 2
    draft = await planned_draft(searches[0], seconds) if may_lift else None
    is_skeleton = bool(draft and holes_in(draft.script))
    planner = _Planner(steps, failure, steps.memory if rules else None, apply)
    task, rules = planner.task, steps.earlier_sketch(is_public) + rules if rules else []
    rules += [from_draft(draft, seconds, is_new=True)] if draft and not is_skeleton else []
    await (planner.prove(rules) if proves else planner.sketch(rules))
    if draft and is_skeleton and not planner.best:
        planner.best = await skeleton_of(steps.task, draft, seconds)
    task.log("verdict", certified=planner.best is not None, reason=task.notes.setback)
    if planner.best is None:
        why = task.notes.setback or (_NO_PROGRESS if may_lift else failure.reason)
        return replace(failure, reason=f"no blueprint found; {why}" if may_lift else why), ()
    if planner.best.certificate.depends_on:
        return planner.best, ()
    return await steps.kept(planner.best)


async def _plan_hole(steps: HoleSteps, *, apply: Apply, proves: bool, may_lift: bool) -> Finding:
    outcome, warnings = await _plan(steps, apply, proves, may_lift)
    if isinstance(outcome, Proved) and not isinstance(outcome, Skeleton):
        outcome = await without_unused_names(steps.task, outcome)
    return outcome, warnings


def _as_reported(result: Result) -> Result:
    """A skeleton leaves its theorem open, though it is applied."""
    if not isinstance(skeleton := result.outcome, Skeleton):
        return result
    found = "its lemmas are not enough" if skeleton.lemmas else "no lemma was found"
    reason = f"{found}; the proof's skeleton leaves {counted(len(skeleton.goals), 'goal')}"
    partial = Partial(skeleton.script, skeleton.goals, skeleton.lemmas)
    return replace(result, outcome=Open(reason, partial))


async def blueprint(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    declaration: str | None = None,
    prove: bool = False,
    models: Models | None = None,
    listener: events.Listener = events.ignore,
    apply: Apply | None = None,
) -> AsyncGenerator[Result, None]:
    """A result for each hole. One that is `conditional` has new lemmas that still have a sorry.

    One that is `open` and yet `applied` is a skeleton, which has sorries in the proof itself.
    With `prove`, those are worked on too, and so are the file's open lemmas beneath `declaration`.
    """
    settings = replace(settings or Settings(), allow_conditional=True)
    on_progress = apply or unchecked  # A caller that applies the results never sees the progress.
    context = Context(pool, settings, models, listener, apply or guarded(pool))
    buffer = InMemory(snapshot, context.apply)
    untried = {
        buffer.current.anchor(s): snapshot.position(s.start) for s in snapshot.possible_holes
    }
    filling = Filling(buffer, within, declaration)
    plan = functools.partial(_plan_hole, apply=on_progress, proves=prove)
    step: Step | None = functools.partial(plan, may_lift=True)
    while True:
        anchors = {anchor.now: anchor for anchor in untried}
        async with aclosing(filling.advance(context, step=step)) as slots:
            async for slot in slots:
                anchor = anchors.get(slot.span)
                position = untried[anchor] if anchor else slot.position
                yield replace(_as_reported(slot.result), position=position)
        tried = {slot.span for slot in filling.slots or ()}
        untried = {anchor: untried[anchor] for span, anchor in anchors.items() if span not in tried}
        if not (prove and declaration and within is None):
            return
        graph = await dependencies(pool, buffer.current.snapshot, declaration, settings, test=False)
        lemmas = [n.span for n in graph.nodes if n.status == "open" and n.file == snapshot.path]
        spans = filter(None, (anchor.now for anchor in untried))
        filling = Filling(buffer)
        if not filling.choose(s for s in spans if any(at and at.touches(s) for at in lemmas)):
            return
        # With no step of its own, the loop searches several lemmas at once.
        has_model = models and models.can_prove(settings)
        step = functools.partial(plan, may_lift=False) if has_model else None


async def _extract_hole(steps: HoleSteps) -> Finding:
    task, hole = steps.task, steps.hole
    if hole.goals > 1:
        return Open(f"this sorry stands for {hole.goals} goals; give each its own"), ()
    if not (draft := await extracted_draft(task)):
        return Open("this goal does not print as a statement that Lean reads back"), ()
    if await restates_theorem(task, draft):
        return Open("the lemma would restate the theorem"), ()
    found = await certify(task, ProofText(draft.script, draft.lemmas, is_blueprint=True))
    if isinstance(found, Proved):
        return found, ()
    return Open(f"Lean rejects the lemma: {found.reason}"), ()


def extract(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    declaration: str | None = None,
    listener: events.Listener = events.ignore,
    apply: Apply | None = None,
) -> AsyncGenerator[Result, None]:
    """Each hole's goal as a new lemma with the hypotheses that it may need. Nothing is searched."""
    context = Context(
        pool,
        replace(settings or Settings(), allow_conditional=True),
        None,
        listener,
        apply or guarded(pool),
    )
    return results_of(context, snapshot, within, declaration, _extract_hole)
