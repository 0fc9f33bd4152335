"""The steps on one hole: what is stored, then automation, then a model."""

from collections.abc import Sequence

from sidelemma.api.memory import Memory, NothingFound, Uncertified
from sidelemma.api.results import Errored, Open, Outcome, Proved, Refuted, Skipped
from sidelemma.api.work import Work
from sidelemma.core.budget import Budget
from sidelemma.core.graph import ProofText
from sidelemma.core.proving import certify, solve
from sidelemma.core.search import Job, Rule, Task, search
from sidelemma.core.turns import Turns
from sidelemma.rules import CHEAP_RULES, DEFAULT_RULES, QUICK_TEST, REFUTING_RULES
from sidelemma.rules.explore import exploration_of
from sidelemma.rules.lift import from_draft
from sidelemma_lean.backend import Counterexample, Fill, Goal, Hole, Partial, Rejection
from sidelemma_lean.certify import Refutation, certify_refutation
from sidelemma_lean.fills.layout import layouts
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.source.lexer import holes_in

Finding = tuple[Outcome, tuple[str, ...]]
"""An outcome with its warnings."""

_QUICK_SECONDS, _QUICK_SHARE = 2.0, 0.25
_OVERTIME = 0.95
"""For tidying a proof that comes at the last moment, or for saying how far the search got."""
_ADMITTED = (
    "the goal is given up by `stop`, `sorryAx` or a macro. "
    "Write a plain `sorry` there to have it filled"
)


def not_a_goal(hole: Hole) -> Outcome | None:
    match hole.role:
        case "proof":
            return None
        case "broken":
            cause = hole.cause
            where = f" (line {cause.position.line}: {cause.headline})" if cause else ""
            return Errored(f"an error keeps Lean from knowing this goal; fix it first{where}")
        case "admitted":
            return Open(_ADMITTED)
        case reason:
            return Skipped(reason)


def _refuted(refutation: Refutation) -> Finding:
    found = refutation.counterexample
    return Refuted(dict(found.values), refutation.text, found.scope, found), ()


def _left_open(jobs: Sequence[Job], reason: str, partial: Partial | None = None) -> Finding:
    for job in (job for job in jobs if job.likely_false):
        return Open(f"when it is run, {job.likely_false}", partial), ("likely_false",)
    return Open(reason, partial), ()


class HoleSteps:
    def __init__(self, work: Work, lease: Lease, hole: Hole, searched: float = 0) -> None:
        self.searched = searched
        """The seconds of `time` that the quick round has used."""
        self.work, self.settings, self.hole = work, work.settings, hole
        self.job = work.job(lease, hole)
        self.memory = Memory(lease, hole, work.settings)

    def goals(self) -> list[Job]:
        jobs = self.job.on(self.hole, self.settings.time, _OVERTIME)
        jobs[0].budget.charge(self.searched)
        return jobs

    async def _with_warnings(self, proof: Proved) -> Finding:
        return proof, ("vacuous",) if await self.job.backend.is_vacuous(self.job.goal) else ()

    async def kept(self, proof: Proved) -> Finding:
        self.memory.keep(proof, ())
        return await self._with_warnings(proof)

    async def certified(self, found: Uncertified | None) -> Finding | None:
        """None if it does not hold here."""
        match found:
            case ProofText():
                if isinstance(proof := await certify(self.job, found), Proved):
                    return await self._with_warnings(proof)
            case Counterexample():
                for job in self.goals():
                    outcome = await certify_refutation(job.backend, job.goal, found, job.policy)
                    if isinstance(outcome, Refutation):
                        return _refuted(outcome)
            case NothingFound(failure, warnings):
                return failure, warnings
        return None

    async def stored(self) -> Finding | None:
        """A counterexample or a proof."""
        for found in (self.memory.counterexample(), self.memory.proof()):
            match finding := await self.certified(found):
                case Proved(certificate), _ if certificate.depends_on:
                    return finding if self.memory.was_searched else None
                case _, _:
                    return finding
        return None

    async def refute(self) -> Finding:
        for job in (jobs := self.goals()):
            with job.budget.at_most(self.settings.time / len(jobs)):
                await anext(search(Task(job), REFUTING_RULES), None)
            if job.refutation:
                return _refuted(job.refutation)
        return _left_open(jobs, "no counterexample found")

    def _refutation(self, jobs: Sequence[Job]) -> Finding | None:
        for refutation in (job.refutation for job in jobs if job.refutation):
            self.memory.keep(*(finding := _refuted(refutation)))
            return finding
        return None

    async def quick(self) -> Finding:
        """Only the cheap rules. What search could better is not stored."""
        seconds = min(_QUICK_SHARE * self.settings.time, _QUICK_SECONDS)
        jobs = self.job.on(self.hole, seconds, _OVERTIME)
        found = await solve(jobs, CHEAP_RULES if "automation" in self.settings.rules else ())
        self.searched = seconds + _OVERTIME - jobs[0].budget.leeway
        if refutation := self._refutation(jobs):
            return refutation
        if not isinstance(found, Proved):
            return Open("no single tactic proves it, and the run ended before its search"), ()
        return await (self._with_warnings if found.certificate.depends_on else self.kept)(found)

    async def search(self, jobs: Sequence[Job] = ()) -> Finding:
        """Even with automation off, the goal is tested: a false one is not worth a call."""
        jobs, is_on = jobs or self.goals(), "automation" in self.settings.rules
        found = await solve(jobs, DEFAULT_RULES if is_on else QUICK_TEST)
        if refutation := self._refutation(jobs):
            return refutation
        if isinstance(found, Proved):
            return await self.kept(found)
        partial = None
        for job in reversed(jobs):  # Only the last to have searched has anything.
            partial = partial or await job.backend.furthest(
                job.goal, exploration_of(job), job.budget.leeway
            )
        finding = _left_open(jobs, _why_open(jobs[0].budget, found), partial)
        if is_on:
            self.memory.keep(*finding)
        return finding

    def take_over(self, failure: Open, is_public: bool) -> list[Rule]:
        """Readies the job for what comes after automation. Gives the sketch of an earlier run."""
        job, settings = self.job, self.settings
        # A stuck induction misleads more often than not. A proof from tested lemmas is progress.
        is_progress = failure.partial and not holes_in(failure.partial.script)
        job.partial = failure.partial if is_progress else None
        job.was_automated = "automation" in settings.rules
        job.budget, job.turns = Budget(settings.model_time), Turns(settings.lemma_jobs)
        draft = self.memory.sketch(is_public)
        return [from_draft(draft, 0, is_new=False)] if draft else []

    async def ask(self, failure: Open) -> Finding:
        """A conditional proof ends the search: bettering it is not worth paying for."""
        job, graph, models = self.job, self.job.graph, self.work.models
        if not (models and models.can_prove(self.settings)):
            return failure, ()

        async def remember() -> None:
            if furthest := graph.furthest(None):
                self.memory.keep_sketch(graph.solution(furthest), is_public=False)

        job.on_progress = remember
        rules = self.take_over(failure, False) + models.rules(
            self.hole.snapshot.path, self.settings
        )
        found = await solve([job], rules, may_rest_on=lambda _: True)
        if isinstance(found, Proved):
            job.log("verdict", certified=True, proof=found.script, lemmas=found.lemmas)
            return await self.kept(found)
        why = job.setback or f"the model has had its {job.budget.seconds:g} s (`model_time`)"
        job.log("verdict", certified=False, reason=why)
        if (furthest := graph.furthest(None)) and furthest.offered:
            sketch = graph.solution(furthest)
            holes = [one.hole for one in graph.lemmas if one.hole and one.text in sketch.lemmas]
            goals = [(await job.backend.describe(Goal(hole))).text for hole in holes]
            job.partial = Partial(sketch.script, tuple(goals), sketch.lemmas)
        is_own = job.partial not in (None, failure.partial)
        skeleton = await self._skeleton(job.partial) if job.partial and is_own else None
        return Open(f"no proof found; {why}", job.partial or failure.partial, skeleton), ()

    async def _skeleton(self, partial: Partial) -> Fill | None:
        policy = self.job.policy_for(partial.lemmas)
        for fill in layouts(self.hole, partial.script, partial.lemmas):
            if not await self.job.backend.examine(fill, policy, self.settings.load_time):
                return fill
        return None


def _why_open(budget: Budget, rejection: Rejection | None) -> str:
    reason = "no proof found"
    if budget.is_spent:
        reason += f" in {budget.seconds:g} s (`time` sets this)"
    if rejection:
        reason += f"; one candidate was not certified: {rejection.reason.partition(chr(10))[0]}"
    return reason
