"""What can be found out about one broken declaration. `repair` and `explain` each list these.

The text of an error cannot tell mathematics from Lean: Lean says the same of true goals and of
false ones. So evidence comes first, and a model's opinion last.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from sidelemma.core.search import search
from sidelemma.edits.repairs.definitions import obligations
from sidelemma.edits.repairs.site import Site
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.prove.asking import at_most, model_rules
from sidelemma.jobs.prove.rules.refute import refute
from sidelemma.jobs.repair.mend import Mender, Version
from sidelemma.jobs.repair.remedies import Remedies, Remedy
from sidelemma.models.opinion import Opinion
from sidelemma_lean.backend import Hole
from sidelemma_lean.backend.assistance import Claim, Problem
from sidelemma_lean.certify import Refutation
from sidelemma_lean.source.text import Snapshot, Span

_QUICK, _THOROUGH = 2_000, 60_000
"""Trials."""


@dataclass(frozen=True)
class Falsehood:
    refutation: Refutation
    step: str | None
    """The text that claims it; None for the statement."""
    rescue: str | None


Finding = Falsehood | Remedy | Opinion | None
Stage = Callable[["Inquiry"], Awaitable[Falsehood | Remedy | None]]


@dataclass
class Inquiry:
    context: Context
    remedies: Remedies
    opinion: Opinion | None = None
    """A model's. It counts only if no stage finds evidence."""

    @property
    def mender(self) -> Mender:
        return self.remedies.mender

    async def through(self, stages: Sequence[Stage]) -> Finding:
        if not self.mender.original.is_broken:
            return await self.remedies.renewed()
        for stage in stages:
            if found := await stage(self):
                return found
        return self.opinion


async def _refuted(
    inquiry: Inquiry, holes: Sequence[Hole], step: str | None, trials: int, share: float
) -> Falsehood | None:
    for hole in (hole for hole in holes if hole.role == "proof"):
        for task in inquiry.mender.task(hole, 0).on(hole, share * inquiry.remedies.seconds):
            await anext(search(task, [refute(1.0, trials)]), None)
            if refutation := task.notes.refutation:
                scope = refutation.counterexample.scope
                rescue = await task.backend.rescue(task.goal, scope)
                return Falsehood(refutation, step if scope == "step" else None, rescue)
    return None


async def _statement_holes(mender: Mender) -> list[Hole]:
    fault = mender.original
    if not (blanked := fault.blanked) or fault.value is None:
        return []
    return await mender.backend.holes(blanked, Span(fault.value, fault.span_in(blanked).stop - 1))


def _claims(problems: Sequence[Problem]) -> list[Claim]:
    return [claim for problem in problems for claim in problem.claims]


async def _false_claim(
    inquiry: Inquiry, snapshot: Snapshot, claims: Sequence[Claim]
) -> Falsehood | None:
    for claim in dict.fromkeys(claims):
        if not inquiry.remedies.may_rerun:
            break
        written = Span(claim.hole.span.start, claim.hole.span.start + len(claim.hole.text))
        holes = await inquiry.mender.backend.holes(snapshot.apply([claim.hole]), written)
        step = " ".join(snapshot[claim.span].split())
        if found := await _refuted(inquiry, holes, step, trials=_QUICK * 5, share=0.05):
            return found
    return None


async def taken_name(inquiry: Inquiry) -> Remedy | None:
    return await inquiry.remedies.without_duplicate()


async def missing_include(inquiry: Inquiry) -> Remedy | None:
    """Without the hypothesis the statement is mostly false, but that is not what was meant."""
    return await inquiry.remedies.with_variables()


async def false_statement(inquiry: Inquiry) -> Falsehood | None:
    holes = await _statement_holes(inquiry.mender)
    return await _refuted(inquiry, holes, None, trials=_QUICK, share=0.05)


async def false_statement_at_length(inquiry: Inquiry) -> Falsehood | None:
    holes = await _statement_holes(inquiry.mender)
    return await _refuted(inquiry, holes, None, trials=_THOROUGH, share=0.1)


async def false_step(inquiry: Inquiry) -> Falsehood | None:
    fault = inquiry.mender.original
    return await _false_claim(inquiry, fault.snapshot, _claims(fault.problems))


async def small_edits(inquiry: Inquiry) -> Remedy | None:
    version = await inquiry.remedies.edited()
    return None if version.fault else await inquiry.remedies.certified(version.snapshot, version)


async def false_step_after_edits(inquiry: Inquiry) -> Falsehood | None:
    """Only after the edits does the text parse, or has a termination measure had its chance."""
    mender, version = inquiry.mender, inquiry.remedies.furthest
    assert version.fault
    tested = _claims(mender.original.problems)
    claims = [claim for claim in _claims(version.problems) if claim not in tested]
    site = await Site.of(mender.backend, version.fault, version.problems[0], mender.precedents)
    claims += obligations(site)
    return await _false_claim(inquiry, version.snapshot, claims)


async def search_at_the_failing_step(inquiry: Inquiry) -> Remedy | None:
    return await inquiry.remedies.at_failing_steps()


async def search_for_a_new_proof(inquiry: Inquiry) -> Remedy | None:
    return await inquiry.remedies.anew()


async def model(inquiry: Inquiry) -> Remedy | None:
    """It judges the error first, and writes a proof unless it blames the mathematics."""
    mender, models, settings = inquiry.mender, inquiry.context.models, inquiry.context.settings
    if not (models and (broker := models.broker_for("error_judge", settings))):
        return None
    if not (holes := await _statement_holes(mender)) or holes[0].role != "proof":
        return None
    from sidelemma.jobs.prove.rules.judges import judge_error

    fault, task = mender.original, mender.task(holes[0], settings.model_time)
    text = fault.snapshot[Span(fault.span.start, fault.stop)]
    errors = "\n\n".join(problem.text for problem in fault.problems[:4])
    inquiry.opinion = await judge_error(broker, task, text, errors)
    if inquiry.opinion and inquiry.opinion.kind == "math":
        return None
    guidance = f"The author's attempt, to keep if you can:\n{text}\nLean says:\n{errors}"
    rules = model_rules(models, fault.snapshot.path, at_most("direct", settings))
    filled = await mender.proved([replace(task, was_automated=True, guidance=guidance)], rules)
    inquiry.remedies.searches.append("a model")
    anew, said = Version(fault.snapshot, None), "a model found another proof"
    return await inquiry.remedies.certified(filled, anew, said, is_anew=True)


async def older_behaviour(inquiry: Inquiry) -> Remedy | None:
    return await inquiry.remedies.as_before()
