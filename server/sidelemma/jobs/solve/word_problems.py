"""Magenta: from a problem in words to an answer with a certificate.

A rejected statement is resampled, and the reasoning kept. A fault in the Lean is repaired by the
prover. A fault in the mathematics goes back to the reasoner.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sidelemma.core.proving import Proved, solve
from sidelemma.core.refine import Retry, refine
from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules import DEFAULT_RULES
from sidelemma.jobs.prove.rules.briefing import briefing, feedback, prompt
from sidelemma.jobs.prove.rules.direct import Failure, proposer, reviewed
from sidelemma.jobs.prove.rules.judges import judge_error, ruling
from sidelemma.jobs.prove.rules.workbench import Workbench
from sidelemma.jobs.solve.answers import answer_in
from sidelemma.jobs.solve.formalize import Objection, Rejected, Statement, guarded
from sidelemma.models.broker import Broker, NoReply
from sidelemma.models.protocol import Prompt, Reply, Request
from sidelemma.models.replies import last_block, prose, without_thoughts
from sidelemma_lean.backend import Goal


@dataclass(frozen=True, kw_only=True)
class Plan:
    rounds: int
    statements: int
    proofs: int
    memory: int
    seconds: float
    """Of automation."""
    automates: bool
    has_statement_judge: bool
    has_completeness_judge: bool
    library: str


@dataclass(frozen=True)
class Round:
    """How far one chain of reasoning got."""

    reasoning: str = ""
    answer: str | None = None
    statement: str | None = None
    proof: Proved | None = None
    reason: str = ""
    """Why there is no certificate."""


@dataclass(frozen=True)
class _MathError:
    diagnostic: str


class Solver:
    def __init__(self, broker: Broker, task: Task, problem: str, plan: Plan) -> None:
        self._broker, self._task, self._problem, self._plan = broker, task, problem, plan
        self.last = Round()
        self.rounds = 0
        self.is_cut_short = False

    async def run(self) -> Round:
        plan = self._plan
        try:
            if done := await refine(self._reason, self._certify, plan.rounds, plan.memory):
                return done
            reason = f"{plan.rounds} rounds brought no certificate (`rounds`): {self.last.reason}"
        except NoReply as error:
            self.is_cut_short, reason = True, str(error)
        return replace(self.last, reason=reason)

    def _case(self, **more: object) -> str:
        shown = {"reasoning": self.last.reasoning, "answer": self.last.answer, "lean": ""} | more
        return prompt(self._task, "problem", problem=self._problem, **shown)

    async def _ask(self, role: str, *parts: str) -> Reply:
        system = prompt(self._task, role, library=self._plan.library)
        request = Request(system, (Prompt(tuple(filter(None, parts))),))
        return await self._broker.ask(self._task, role, request)

    async def _reason(self, failed: Sequence[Round]) -> Reply:
        earlier = prompt(self._task, "rounds", failed=failed)
        reply = await self._ask("reasoner", self._case(reasoning="", answer=None), earlier)
        self.rounds += 1
        return reply

    def _again(self, reason: str) -> Retry[Round]:
        self.last = replace(self.last, reason=reason)
        return Retry(self.last)

    async def _certify(self, reply: Reply) -> Round | Retry[Round]:
        plan, reasoning = self._plan, without_thoughts(reply.text)
        self.last = Round(reasoning, answer_in(reasoning))
        if self.last.answer is None:
            return self._again("the reply did not end in a line `Answer: …`")
        statement = await refine(self._formalize, self._judged, plan.statements, plan.memory)
        if statement is None:
            why = f"none of {plan.statements} statements was accepted (`statements`)"
            return replace(self.last, reason=f"{why}; the last: {self.last.reason}")
        self.last = replace(self.last, statement=statement.text)
        if statement.refutation:
            return self._again(f"Lean has checked that {statement.refutation.counterexample}")
        match await self._prove(statement):
            case _MathError(diagnostic):
                return self._again(diagnostic)
            case Proved() as proof:
                return await self._filtered(proof)
        return replace(self.last, reason=f"{plan.proofs} proofs failed (`attempts`)")

    async def _formalize(self, rejected: Sequence[Rejected]) -> Reply:
        earlier = prompt(self._task, "statements", rejected=rejected)
        return await self._ask("formalizer", self._case(), earlier)

    async def _judged(self, reply: Reply) -> Statement | Retry[Rejected]:
        """The judge sees only what elaborates, and no reasoning that could sway it."""
        task, plan, code = self._task, self._plan, last_block(reply.text)
        found = await guarded(task, code, self.last.answer or "", plan.seconds)
        if isinstance(found, Statement) and plan.has_statement_judge:
            case = self._case(reasoning="", lean=found.text)
            said = await ruling(self._broker, task, "statement_judge", ("accept", "reject"), case)
            if said.verdict != "accept":
                false = found.refutation and f" Also, {found.refutation.counterexample}."
                found = Objection(f"The judge does not accept it: {said.reason}{false or ''}")
        if isinstance(found, Statement):
            return found
        self.last = replace(self.last, reason=found.text)
        return Retry(Rejected(code, found.text))

    async def _prove(self, statement: Statement) -> Proved | _MathError | None:
        plan, broker = self._plan, self._broker
        task = replace(
            self._task.branch(),
            goal=Goal(statement.hole),
            guidance=self.last.reasoning,
            was_automated=plan.automates,
        )
        if plan.automates:
            (search,) = task.on(statement.hole, plan.seconds)
            if isinstance(found := await solve([search], DEFAULT_RULES), Proved):
                return found
            if refutation := search.notes.refutation:
                return _MathError(f"Lean has checked that {refutation.counterexample}")
        bench = Workbench(task, plan.seconds / 2)

        async def check(reply: Reply) -> Proved | _MathError | Retry[Failure]:
            review, code = await reviewed(bench, reply), last_block(reply.text)
            if review.proof:
                return review.proof
            said = feedback(task, review)
            opinion = await judge_error(broker, task, code, said) if code else None
            if opinion and opinion.kind == "math":
                return _MathError(f"{opinion.reason}\n\n{said}")
            return Retry(Failure(prose(reply.text), code, review))

        propose = proposer(
            broker, task, "prover", [*await briefing(task), prompt(task, "following")]
        )
        return await refine(propose, check, plan.proofs, plan.memory)

    async def _filtered(self, proof: Proved) -> Round:
        """The completeness judge only filters: nothing is sent back on its word."""
        if proof.certificate.depends_on:
            return replace(self.last, reason="the proof rests on a sorry in an import")
        if self._plan.has_completeness_judge:
            case = self._case(lean=proof.certificate.result.text)
            words = ("complete", "incomplete")
            said = await ruling(self._broker, self._task, "completeness_judge", words, case)
            if said.verdict != "complete":
                reason = f"a judge finds that the proof does not cover the solution: {said.reason}"
                return replace(self.last, reason=reason)
        return replace(self.last, proof=proof, reason="")
