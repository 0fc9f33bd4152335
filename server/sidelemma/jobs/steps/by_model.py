"""A step that a model states in Lean, with the problem and the earlier steps as premises."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sidelemma.core.proving import Proved, solve
from sidelemma.core.refine import Retry, refine
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.prove.rules import DEFAULT_RULES
from sidelemma.jobs.prove.rules.briefing import prompt
from sidelemma.jobs.prove.rules.judges import ruling
from sidelemma.jobs.solve.formalize import Objection, Rejected, Statement, guarded
from sidelemma.jobs.steps.by_rule import Read
from sidelemma.jobs.steps.results import State, Step
from sidelemma.models.broker import Broker
from sidelemma.models.protocol import Prompt, Reply, Request
from sidelemma.models.replies import last_block, prose, verdict
from sidelemma_lean.backend import Goal
from sidelemma_lean.ladder import single_tactics
from sidelemma_lean.source.text import Snapshot

_NEGATION = "\ntheorem negation : ¬ type_of% @problem := by\n  sorry\n"
_VARIABLE = re.compile(r"[^:]+ : (?!Prop)[\w.]+")


@dataclass(frozen=True, kw_only=True)
class StepPlan:
    statements: int
    memory: int
    seconds: float
    """Of automation."""
    automates: bool
    has_judge: bool
    library: str
    provers: Sequence[Rule]


@dataclass(frozen=True)
class Stated:
    step: Step
    may_assume: bool = False
    """Its statement may have a hypothesis, or a definition that could serve as one."""


def _is_outright(found: object) -> bool:
    return isinstance(found, Proved) and not found.certificate.depends_on


class StepCheck:
    """`job` is on the placeholder. `run` raises `NoReply` if there is no statement for that."""

    def __init__(
        self,
        broker: Broker,
        task: Task,
        plan: StepPlan,
        problem: str,
        earlier: Sequence[str],
        read: Read,
    ) -> None:
        self._broker, self._task, self._plan, self._read = broker, task, plan, read
        self._case = {"problem": problem, "earlier": earlier, "step": read.step.text}
        self._objection = ""

    async def run(self) -> Stated:
        plan, step = self._plan, self._read.step
        found: Statement | Step | None
        found = await refine(self._formalize, self._accepted, plan.statements, plan.memory)
        if isinstance(found, Statement):
            return await self._settled(found)
        if found or step.statement:
            return Stated(found or step)
        remark = f"no statement was accepted; the last: {' '.join(self._objection.split())[:300]}"
        return Stated(replace(step, state="unformalized", remark=remark))

    async def _formalize(self, rejected: Sequence[Rejected]) -> Reply:
        task, role, may_skip = self._task, "step_formalizer", not self._read.is_numerical
        system = prompt(task, role, library=self._plan.library, may_skip=may_skip)
        parts = (self._shown(), prompt(task, "statements", rejected=rejected))
        request = Request(system, (Prompt(tuple(filter(None, parts))),))
        return await self._broker.ask(task, role, request)

    def _shown(self, lean: str = "") -> str:
        return prompt(self._task, "step", **self._case, lean=lean)

    async def _accepted(self, reply: Reply) -> Statement | Step | Retry[Rejected]:
        task, code = self._task, last_block(reply.text)
        found: Statement | Objection
        if code or not verdict(prose(reply.text), ("unneeded",)):
            found = await guarded(task, code, "", self._plan.seconds)
        elif self._read.is_numerical:
            found = Objection("A step with figures always needs a statement.")
        else:
            return replace(self._read.step, state="unneeded", remark="")
        if isinstance(found, Statement) and self._plan.has_judge:
            case = self._shown(found.text)
            said = await ruling(self._broker, task, "step_judge", ("accept", "reject"), case)
            if said.verdict != "accept":
                found = Objection(f"The judge does not accept it: {said.reason}")
        if isinstance(found, Statement):
            return found
        self._objection = found.text
        return Retry(Rejected(code, found.text))

    async def _settled(self, statement: Statement) -> Stated:
        (search,) = self._task.on(statement.hole, self._plan.seconds)
        context, _, claim = (await search.backend.describe(search.goal)).text.rpartition("⊢")
        has_only_variables = all(map(_VARIABLE.fullmatch, context.splitlines()))
        has_premise = re.search(r"→|\blet\b|\bhave\b|∀", claim) or not has_only_variables
        may_assume = bool(has_premise) or not statement.text.startswith("theorem")
        state, remark = await self._verdict(statement, search, claim.strip())
        text = re.sub(r"(?m)^theorem problem\b", "theorem step", statement.text)
        step = replace(
            self._read.step,
            state=state,
            statement=text.removesuffix(" := by\n  sorry"),
            stated_by="model",
            remark=remark,
        )
        return Stated(step, may_assume)

    async def _verdict(self, statement: Statement, search: Task, claim: str) -> tuple[State, str]:
        plan = self._plan
        search.notes.refutation = statement.refutation
        if not search.notes.refutation and await search.closes("intros\nwith_reducible assumption"):
            return "unneeded", "it only repeats a premise"
        found = await solve([search], DEFAULT_RULES if plan.automates else ())
        if refutation := search.notes.refutation:
            return "refuted", str(refutation.counterexample)
        if not _is_outright(found) and plan.automates and await self._is_false(statement):
            return "refuted", "Lean proves its negation"
        prover = self._prover(statement)
        if not _is_outright(found):
            found = await solve([prover], plan.provers)
        if not (isinstance(found, Proved) and _is_outright(found)):
            return "unproved", prover.notes.setback or "neither it nor its negation was proved"
        if claim != "False" and await self._proves_anything(statement, found):
            return "unproved", "its premises contradict each other"
        return "proved", ""

    async def _is_false(self, statement: Statement) -> bool:
        """For claims that cannot be tested on values, such as those about real numbers."""
        given = statement.hole.snapshot
        *_, hole = await self._task.backend.holes(Snapshot(given.path, given.text + _NEGATION))
        if hole.declaration != "negation" or hole.role != "proof":
            return False
        return _is_outright(await solve(self._task.on(hole, self._plan.seconds / 3), DEFAULT_RULES))

    def _prover(self, statement: Statement) -> Task:
        """The name tells this step's calls from the others' in the run log."""
        own = self._task
        hole = replace(statement.hole, declaration=f"{own.goal.hole.declaration}.problem")
        automates, guidance = self._plan.automates, self._read.step.text
        return replace(own.branch(), goal=Goal(hole), was_automated=automates, guidance=guidance)

    async def _proves_anything(self, statement: Statement, proof: Proved) -> bool:
        """The guards have looked for a contradiction already, but a prover may know more."""
        (task,) = self._task.on(statement.hole, self._plan.seconds)
        scripts = [f"exfalso\n{proof.script}"]
        tactics = (proof.script, *single_tactics(), *task.tactics)
        scripts += [f"intros\nexfalso\n{tactic}" for tactic in tactics]
        return any([await task.closes(script) for script in scripts])


def without_false_premises(solution: Sequence[Stated]) -> list[Step]:
    """After a refuted step, only a statement that assumes nothing counts as proved."""
    steps, first = [], None
    for number, stated in enumerate(solution, 1):
        step = stated.step
        if first and stated.may_assume and step.state == "proved":
            remark = (
                f"it follows from its premises, but they may rest on step {first}, which is false"
            )
            step = replace(step, state="unproved", remark=remark)
        first = first or (number if step.state == "refuted" else None)
        steps.append(step)
    return steps
