"""The steps on one hole: what is stored, then automation, then a model."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from sidelemma.core.budget import Budget
from sidelemma.core.graph import ProofText
from sidelemma.core.proving import certify, solve
from sidelemma.core.search import Notes, Rule, Task, search
from sidelemma.core.turns import Turns
from sidelemma.jobs.common.context import Context
from sidelemma.jobs.prove.asking import model_rules
from sidelemma.jobs.prove.memory import Memory, NothingFound, Uncertified
from sidelemma.jobs.prove.polishing import polished
from sidelemma.jobs.prove.results import Errored, Open, Outcome, Proved, Refuted, Skipped
from sidelemma.jobs.prove.rules import CHEAP_RULES, DEFAULT_RULES, QUICK_TEST, REFUTING_RULES
from sidelemma.jobs.prove.rules.explore import exploration_of
from sidelemma.jobs.prove.rules.sketches import from_draft
from sidelemma_lean.backend import Counterexample, Diagnosis, Fill, Goal, Hole, Partial, Rejection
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
        case "invariant":
            return Skipped("data")
        case "broken":
            cause = hole.cause
            where = f" (line {cause.position.line}: {cause.headline})" if cause else ""
            return Errored(f"an error keeps Lean from knowing this goal; fix it first{where}")
        case "admitted":
            return Open(_ADMITTED)
        case reason:
            return Skipped(reason)


def not_for_search(hole: Hole) -> Outcome | None:
    """Only the search may fill an invariant, since it alone proves what that leaves to show."""
    return None if hole.role == "invariant" else not_a_goal(hole)


def _refuted(refutation: Refutation) -> Finding:
    found = refutation.counterexample
    return Refuted(dict(found.values), refutation.text, found.scope, found), ()


def _left_open(tasks: Sequence[Task], reason: str, partial: Partial | None = None) -> Finding:
    for task in (task for task in tasks if task.notes.likely_false):
        return Open(f"when it is run, {task.notes.likely_false}", partial), ("likely_false",)
    return Open(reason, partial), ()


class HoleSteps:
    def __init__(self, context: Context, lease: Lease, hole: Hole, searched: float = 0) -> None:
        self.searched = searched
        """The seconds of `time` that the quick round has used."""
        self.context, self.settings, self.hole = context, context.settings, hole
        self.task = context.task(lease, hole)
        self.memory = Memory(lease, hole, context.settings)

    def goals(self) -> list[Task]:
        tasks = self.task.on(self.hole, self.settings.time, _OVERTIME)
        tasks[0].budget.charge(self.searched)
        return [self.context.resumable(task) for task in tasks]

    async def _with_warnings(self, proof: Proved) -> Finding:
        return proof, ("vacuous",) if await self.task.backend.is_vacuous(self.task.goal) else ()

    async def kept(self, proof: Proved) -> Finding:
        self.memory.keep(proof, ())
        return await self._with_warnings(proof)

    async def certified(self, found: Uncertified | None) -> Finding | None:
        """None if it does not hold here."""
        match found:
            case ProofText():
                if isinstance(proof := await certify(self.task, found), Proved):
                    return await self._with_warnings(proof)
            case Counterexample():
                for task in self.goals():
                    outcome = await certify_refutation(task.backend, task.goal, found, task.policy)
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
        for task in (tasks := self.goals()):
            with task.budget.at_most(self.settings.time / len(tasks)):
                await anext(search(task, REFUTING_RULES), None)
            if task.notes.refutation:
                return _refuted(task.notes.refutation)
        return _left_open(tasks, "no counterexample found")

    def _refutation(self, tasks: Sequence[Task]) -> Finding | None:
        for refutation in (task.notes.refutation for task in tasks if task.notes.refutation):
            self.memory.keep(*(finding := _refuted(refutation)))
            return finding
        return None

    async def quick(self) -> Finding:
        """Only the cheap rules. What search could better is not stored."""
        seconds = min(_QUICK_SHARE * self.settings.time, _QUICK_SECONDS)
        tasks = self.task.on(self.hole, seconds, _OVERTIME)
        found = await solve(tasks, CHEAP_RULES if "automation" in self.settings.rules else ())
        self.searched = seconds + _OVERTIME - tasks[0].budget.leeway
        if refutation := self._refutation(tasks):
            return refutation
        if not isinstance(found, Proved):
            return Open("no single tactic proves it, and the run ended before its search"), ()
        if found.certificate.depends_on:
            return await self._with_warnings(found)
        return await self.kept(await polished(tasks[0], found))

    async def search(self, tasks: Sequence[Task] = ()) -> Finding:
        """Even with automation off, the goal is tested: a false one is not worth a call."""
        tasks, is_on = tasks or self.goals(), "automation" in self.settings.rules
        found = await solve(tasks, DEFAULT_RULES if is_on else QUICK_TEST)
        if refutation := self._refutation(tasks):
            return refutation
        if isinstance(found, Proved):
            return await self.kept(await polished(tasks[0], found))
        partial = None
        for task in reversed(tasks):  # Only the last to have searched has anything.
            partial = partial or await task.backend.furthest(
                task.goal, exploration_of(task), task.budget.leeway
            )
        diagnosis = None
        if is_on and len(tasks) == 1:
            (task,) = tasks
            leeway = task.budget.leeway
            diagnosis = await task.backend.diagnose(task.goal, exploration_of(task), leeway)
        finding = _left_open(tasks, _why_open(tasks[0].budget, diagnosis, found), partial)
        if is_on:
            self.memory.keep(*finding)
        return finding

    def for_models(self, failure: Open, on_progress: Callable[[], Awaitable[None]]) -> Task:
        """For what comes after automation."""
        # A stuck induction misleads more often than not. A proof from tested lemmas is progress.
        is_progress = failure.partial and not holes_in(failure.partial.script)
        return replace(
            self.task,
            budget=Budget(self.settings.model_time),
            was_automated="automation" in self.settings.rules,
            turns=Turns(self.settings.lemma_jobs),
            on_progress=on_progress,
            notes=Notes(partial=failure.partial if is_progress else None),
        )

    def earlier_sketch(self, is_public: bool) -> list[Rule]:
        draft = self.memory.sketch(is_public)
        return [from_draft(draft, 0, is_new=False)] if draft else []

    async def ask(self, failure: Open) -> Finding:
        """A conditional proof ends the search: bettering it is not worth paying for."""
        graph, models = self.task.graph, self.context.models
        if not (models and models.can_prove(self.settings)):
            return failure, ()

        async def remember() -> None:
            if furthest := graph.furthest(None):
                self.memory.keep_sketch(graph.solution(furthest), is_public=False)

        task = self.for_models(failure, remember)
        rules = self.earlier_sketch(is_public=False)
        rules += model_rules(models, self.hole.snapshot.path, self.settings)
        found = await solve([task], rules, may_rest_on=lambda _: True)
        if isinstance(found, Proved):
            task.log("verdict", certified=True, proof=found.script, lemmas=found.lemmas)
            return await self.kept(found)
        why = (
            task.notes.setback or f"the model has had its {task.budget.seconds:g} s (`model_time`)"
        )
        task.log("verdict", certified=False, reason=why)
        if (furthest := graph.furthest(None)) and furthest.offered:
            sketch = graph.solution(furthest)
            holes = [one.hole for one in graph.lemmas if one.hole and one.text in sketch.lemmas]
            goals = [(await task.backend.describe(Goal(hole))).text for hole in holes]
            task.notes.partial = Partial(sketch.script, tuple(goals), sketch.lemmas)
        is_own = task.notes.partial not in (None, failure.partial)
        skeleton = (
            await self.skeleton(task.notes.partial) if task.notes.partial and is_own else None
        )
        return Open(f"no proof found; {why}", task.notes.partial or failure.partial, skeleton), ()

    async def skeleton(self, partial: Partial) -> Fill | None:
        policy = self.task.policy_for(partial.lemmas)
        for fill in layouts(self.hole, partial.script, partial.lemmas):
            if not await self.task.backend.examine(fill, policy, self.settings.load_time):
                return fill
        return None


def _why_open(budget: Budget, diagnosis: Diagnosis | None, rejection: Rejection | None) -> str:
    reason = "no proof found"
    if budget.is_spent:
        reason += f" in {budget.seconds:g} s (`time` sets this)"
    elif diagnosis:
        reason += ", and the search has nothing more to try"
    if diagnosis and diagnosis.needs_native:
        reason += "; it can be proved with `--allow-native`"
    elif diagnosis:
        reason += "; it passed its tests" if diagnosis.is_tested else "; it could not be tested"
    if rejection:
        reason += f"; one candidate was not certified: {rejection.reason.partition(chr(10))[0]}"
    return reason
