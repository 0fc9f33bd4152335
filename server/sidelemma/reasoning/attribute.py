"""Is an error in the mathematics or in the Lean? Evidence comes first, and opinion last.

The text of an error cannot decide: Lean says the same of true goals and of false ones.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from sidelemma.core.search import Job, Rule, Task, search
from sidelemma.reasoning.mend import Mender, Version
from sidelemma.reasoning.remedies import Remedies, Remedy
from sidelemma.reasoning.repairs import Site
from sidelemma.reasoning.repairs.definitions import obligations
from sidelemma.rules.refute import refute
from sidelemma_lean.backend import Hole
from sidelemma_lean.backend.assistance import Claim
from sidelemma_lean.certify import Refutation
from sidelemma_lean.source.text import Snapshot, Span

Kind = Literal["math", "syntax"]

_QUICK, _THOROUGH = 2_000, 60_000
"""Trials."""


@dataclass(frozen=True)
class Falsehood:
    refutation: Refutation
    step: str | None
    """The text that claims it; None for the statement."""
    rescue: str | None


@dataclass(frozen=True)
class Opinion:
    kind: Kind
    reason: str


@dataclass(frozen=True)
class Counsel:
    """What a model can add."""

    judge: Callable[[Job, str, str], Awaitable[Opinion | None]]
    """Given the broken declaration and its errors."""
    rules: Sequence[Rule]
    seconds: float


Finding = Falsehood | Remedy | Opinion | None


@dataclass(frozen=True)
class _Inquiry:
    mender: Mender
    seconds: float
    remedies: Remedies

    async def _false(
        self, holes: Sequence[Hole], step: str | None, trials: int, share: float
    ) -> Falsehood | None:
        for hole in (hole for hole in holes if hole.role == "proof"):
            for job in self.mender.job(hole, 0).on(hole, share * self.seconds):
                await anext(search(Task(job), [refute(1.0, trials)]), None)
                if job.refutation:
                    scope = job.refutation.counterexample.scope
                    rescue = await job.backend.rescue(job.goal, scope)
                    return Falsehood(job.refutation, step if scope == "step" else None, rescue)
        return None

    async def _statement_holes(self) -> list[Hole]:
        fault = self.mender.original
        if not (blanked := fault.blanked) or fault.value is None:
            return []
        return await self.mender.backend.holes(
            blanked, Span(fault.value, self.mender.original.span_in(blanked).stop - 1)
        )

    async def false_statement(self, trials: int, share: float) -> Falsehood | None:
        return await self._false(await self._statement_holes(), None, trials, share)

    async def false_claim(self, snapshot: Snapshot, claims: Sequence[Claim]) -> Falsehood | None:
        for claim in dict.fromkeys(claims):
            start = claim.hole.span.start
            edited = snapshot.apply([claim.hole])
            holes = await self.mender.backend.holes(
                edited, Span(start, start + len(claim.hole.text))
            )
            step = " ".join(snapshot[claim.span].split())
            if found := await self._false(holes, step, _QUICK * 5, 0.05):
                return found
        return None

    async def evidence(self, insists: bool) -> Falsehood | Remedy | None:
        """If it `insists`, a false step is told only when no repair gets around it."""
        mender, fault = self.mender, self.mender.original
        claims = [claim for problem in fault.problems for claim in problem.claims]
        if found := await self.false_statement(_QUICK, 0.05):
            return found
        if not insists and (found := await self.false_claim(fault.snapshot, claims)):
            return found
        version = await self.remedies.edited()
        if version.fault is None:
            return await self.remedies.certified(version.snapshot, version)
        if insists:
            return (
                await self.remedies.beyond_edits()
                or await self.false_statement(_THOROUGH, 0.1)
                or await self.false_claim(fault.snapshot, claims)
            )
        # These wait for the edits: only then does the text parse, or has a measure had its chance.
        claims = [c for problem in version.problems for c in problem.claims if c not in claims]
        claims += obligations(Site(mender.backend, version.fault, version.problems[0]))
        return (
            await self.false_claim(version.snapshot, claims)
            or await self.false_statement(_THOROUGH, 0.1)
            or await self.remedies.beyond_edits()
        )

    async def counselled(self, counsel: Counsel) -> Remedy | Opinion | None:
        mender, fault = self.mender, self.mender.original
        if not (holes := await self._statement_holes()) or holes[0].role != "proof":
            return None
        text = fault.snapshot[Span(fault.span.start, fault.stop)]
        errors = "\n\n".join(problem.text for problem in fault.problems[:4])
        job = mender.job(holes[0], counsel.seconds)
        opinion = await counsel.judge(job, text, errors)
        if opinion and opinion.kind == "math":
            return opinion
        job.was_automated = True
        job.guidance = f"The author's attempt, to keep if you can:\n{text}\nLean says:\n{errors}"
        filled = await mender.proved([job], counsel.rules)
        self.remedies.searches.append("a model")
        anew, said = Version(fault.snapshot, None), "a model found another proof"
        return await self.remedies.certified(filled, anew, said, is_anew=True) or opinion


async def attribute(remedies: Remedies, counsel: Counsel | None, insists: bool) -> Finding:
    if not remedies.mender.original.problems:
        return await remedies.renewed()
    inquiry = _Inquiry(remedies.mender, remedies.seconds, remedies)
    if found := await inquiry.evidence(insists):
        return found
    counselled = await inquiry.counselled(counsel) if counsel else None
    if isinstance(counselled, Remedy):
        return counselled
    return await remedies.as_before() or counselled
