"""Is an error in the mathematics or in the Lean? Evidence comes first, and opinion last.

The text of an error cannot decide: Lean says the same of true goals and of false ones.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from sidelemma.core.budget import Budget
from sidelemma.core.search import Job, Rule, Task, search
from sidelemma.reasoning.mend import Mender, Version
from sidelemma.reasoning.repairs import Site
from sidelemma.reasoning.repairs.definitions import obligations
from sidelemma.rules.refute import refute
from sidelemma_lean.assistance import Claim
from sidelemma_lean.backend import Hole, Rejection
from sidelemma_lean.certify import Refutation, Repair, Suggestion, certify_repair
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.text import Snapshot, Span

Kind = Literal["math", "syntax"]

_QUICK, _THOROUGH = 2_000, 60_000
"""Trials."""
_LEAST_FOR_EDITS = 5.0
"""Seconds. Trying an edit is elaboration and not search, so a short `time` does not cut it off."""


@dataclass(frozen=True)
class Falsehood:
    refutation: Refutation
    step: str | None
    """The text that claims it; None for the statement."""
    rescue: str | None


@dataclass(frozen=True)
class Remedy:
    change: Repair | Suggestion
    diagnosis: str
    new_proof: str | None = None
    """If nothing of the old proof is left."""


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
            blanked, Span(fault.value, self.mender.region(blanked).stop - 1)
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

    def _proof_in(self, snapshot: Snapshot) -> str | None:
        """What follows the original's statement, without comments, or the `:=`."""
        fault = self.mender.original
        statement = fault.snapshot[Span(fault.span.start, fault.value or fault.span.start)]
        _, found, proof = snapshot[self.mender.region(snapshot)].rpartition(statement or "\0")
        if not (found and fault.is_theorem):
            return None
        lines = without_comments(proof).strip().removeprefix(":=").strip().splitlines()
        return "\n".join(line.rstrip() for line in lines if line.strip())

    def _is_blank(self, snapshot: Snapshot) -> bool:
        return set((self._proof_in(snapshot) or "none").split()) <= {"by", "·", "sorry"}

    async def remedy(
        self, snapshot: Snapshot | None, *diagnoses: str, is_anew: bool = False
    ) -> Remedy | None:
        if snapshot is None:
            return None
        mender = self.mender
        found = await certify_repair(mender.backend, mender.original, snapshot, mender.policy)
        said = ", and ".join(dict.fromkeys(diagnoses))
        new_proof = self._proof_in(snapshot) if is_anew else None
        return None if isinstance(found, Rejection) else Remedy(found, said, new_proof)

    async def searched(self, versions: Sequence[Version], share: float) -> Remedy | None:
        for version in versions:
            filled = await self.mender.filled(
                version.snapshot, share * self.seconds / len(versions)
            )
            diagnoses = version.diagnoses or ("a step needs another tactic",)
            if found := await self.remedy(
                filled, *diagnoses, is_anew=self._is_blank(version.snapshot)
            ):
                return found
        return None

    async def evidence(self) -> Falsehood | Remedy | None:
        mender, fault = self.mender, self.mender.original
        claims = [claim for problem in fault.problems for claim in problem.claims]
        if found := await self.false_statement(_QUICK, 0.05) or await self.false_claim(
            fault.snapshot, claims
        ):
            return found
        version, with_holes = await mender.edited(Budget(max(_LEAST_FOR_EDITS, self.seconds / 2)))
        if version.fault is None:
            return await self.remedy(version.snapshot, *version.diagnoses)
        # These wait for the edits: only then does the text parse, or has a measure had its chance.
        claims = [c for problem in version.problems for c in problem.claims if c not in claims]
        claims += obligations(Site(mender.backend, version.fault, version.problems[0]))
        if found := await self.false_claim(version.snapshot, claims) or await self.false_statement(
            _THOROUGH, 0.1
        ):
            return found
        starts = [] if with_holes else dict.fromkeys([version, Version(fault.snapshot, fault)])
        holed = with_holes or [*filter(None, [await mender.holed(start) for start in starts])]
        if remedy := await self.searched(holed, 0.4 if fault.blanked else 0.9):
            return remedy
        if fault.blanked:
            anew = Version(fault.blanked, None, ("the statement needs another proof",))
            return await self.searched([anew], 0.6)
        return None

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
        return await self.remedy(filled, "a model found another proof", is_anew=True) or opinion


async def attribute(mender: Mender, seconds: float, counsel: Counsel | None = None) -> Finding:
    inquiry = _Inquiry(mender, seconds)
    return await inquiry.evidence() or (await inquiry.counselled(counsel) if counsel else None)
