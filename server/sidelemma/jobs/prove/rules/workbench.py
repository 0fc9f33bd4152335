"""What becomes of a proposed proof before another call is paid for: mend, automate, verify."""

import functools
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace

from sidelemma.core.graph import ProofText, Reduction
from sidelemma.core.proving import Proved, certify, solve
from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules import DEFAULT_RULES
from sidelemma.jobs.prove.rules.attempts import Attempts, Drafts
from sidelemma.jobs.prove.rules.mending import Complaint, likeliest, mended, problems_of
from sidelemma.jobs.prove.rules.proposals import Proposal, proposals_from, uniquely_named
from sidelemma.jobs.prove.rules.review import Gap, Review
from sidelemma_lean.backend import Counterexample, Goal, Hole, Rejection
from sidelemma_lean.backend.assistance import Problem
from sidelemma_lean.fills.draft import Draft, name_of
from sidelemma_lean.fills.layout import layouts
from sidelemma_lean.source.lexer import holes_in
from sidelemma_lean.source.text import Span

LONGEST_PROOF = 100_000
"""Characters."""
_MOST_HOLES_AUTOMATED = 12
_MOST_BULLETS = 4
_TOO_LONG = Complaint("", f"a proof may have {LONGEST_PROOF:,} characters at most")


@dataclass(frozen=True)
class Examined:
    """A proposal in its likeliest reading, with Lean's errors."""

    proposal: Proposal
    draft: Draft
    problems: list[Problem]


class Workbench:
    def __init__(
        self,
        task: Task,
        seconds: float,
        stored: Drafts | None = None,
        on_draft: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`seconds` are of automation, for each hole of a draft. `on_draft` hears how it grows."""
        self.task, self.seconds, self._on_draft = task, seconds, on_draft
        self.attempts = Attempts(task, stored)
        self._failed: set[tuple[object, ...]] = set()
        self._false: dict[str, Counterexample] = {}

    async def _proposals(
        self, blocks: Sequence[str], hole: Hole, is_public: bool = False
    ) -> list[Proposal]:
        self.task.announce("checking what the model wrote")
        if sum(map(len, blocks)) > LONGEST_PROOF:
            return []
        kept = self.attempts.lemmas if hole == self.task.goal.hole else None
        return await proposals_from(self.task.backend, hole, blocks, is_public, kept)

    async def examine(self, blocks: Sequence[str]) -> Proved | list[Examined]:
        """The proof of an answer that is right as it stands, or else all the answers."""
        task, hole, found = self.task, self.task.goal.hole, []
        proposals = await self._proposals(blocks, hole)
        has_others = len(holes_in(hole.snapshot[hole.command])) > 1
        if self.attempts.stored and has_others and any(one.is_whole for one in proposals):
            self.attempts.stored.keep_answer(hole, blocks)
        for proposal in proposals:
            found.append(one := Examined(proposal, *await likeliest(task, proposal.readings)))
            if proof := await self._as_it_stands(one):
                self._logged(Review(proof=proof))
                return proof
        return found

    async def _as_it_stands(self, one: Examined) -> Proved | None:
        draft, hint = one.draft.pruned(), one.proposal.hint
        if hint:
            found = await certify(self.task, ProofText(f"{draft.script}\n{hint}", draft.lemmas))
            if isinstance(found, Proved):
                return found
        is_finished = not (one.problems or holes_in(draft.text))
        if is_finished and (proof := (await self.assess(draft)).proof):
            return proof
        if one.proposal.as_lemma and not holes_in(one.proposal.as_lemma[0].text):
            return (await self._through_lemma(one.proposal, must_compile=True) or Review()).proof
        return None

    async def _through_lemma(self, proposal: Proposal, must_compile: bool) -> Review | None:
        """The lemma may say less than the goal, so it counts only if the hole follows from it."""
        draft, problems = await likeliest(self.task, proposal.as_lemma)
        if must_compile and any(p.offset < draft.spans[-1].start for p in problems):
            return None
        kept, complaints = await mended(self.task, draft, problems)
        for hole in (await self.holes(kept))[-1:] if kept and holes_in(kept.script) else ():
            proof = await self.automate(hole, kept)
            kept = (
                kept.filled(proof.certificate.fill.edit, proof.lemmas) if kept and proof else None
            )
        if not kept or holes_in(kept.script):
            return None
        review = await self.assess(await self.automated(kept))
        return replace(review, complaints=[*complaints, *review.complaints], is_altered=True)

    async def salvage(self, answers: Sequence[Examined]) -> Review:
        """The furthest that any of them gets, with steps from the others and from automation."""
        answers = sorted(answers, key=lambda one: not one.proposal.is_whole)
        mends = [await mended(self.task, one.draft, one.problems) for one in answers]
        for draft in filter(None, (draft for draft, _ in mends)):
            self.attempts.add(draft)
        reviews = []
        for one, (kept, complaints) in zip(answers, mends, strict=True):
            joined = kept and await self.attempts.joined(kept)
            review = await self._finished(joined, complaints)
            if not (review.proof or review.progress) and one.proposal.as_lemma:
                review = await self._through_lemma(one.proposal, must_compile=False) or review
            reviews.append(replace(review, is_altered=review.is_altered or joined != kept))
            if review.proof:
                break
        best = max(reviews, key=lambda r: (bool(r.proof), r.progress), default=Review([_TOO_LONG]))
        return self._logged(best)

    async def _finished(self, draft: Draft | None, complaints: Sequence[Complaint]) -> Review:
        review = await self.assess(await self.automated(draft)) if draft else Review()
        is_altered = bool(complaints) or review.draft != draft
        return replace(review, complaints=[*complaints, *review.complaints], is_altered=is_altered)

    def _logged(self, review: Review) -> Review:
        self.task.log(
            "check",
            certified=review.proof is not None,
            errors=[complaint.text for complaint in review.complaints],
            goals=[gap.goal for gap in review.gaps],
        )
        return review

    async def review(self, blocks: Sequence[str]) -> Review:
        found = await self.examine(blocks)
        return Review(proof=found) if isinstance(found, Proved) else await self.salvage(found)

    async def review_step(self, blocks: Sequence[str], outer: Draft, hole: Hole) -> Review:
        """Of a proof for one hole of an earlier draft."""
        draft, complaints = await self.mended(blocks, hole=hole)
        if draft and not (draft := await self._merged(outer, draft)):
            complaints.append(Complaint("", "the text does not fit in that place"))
        return self._logged(await self._finished(draft, complaints))

    async def mended(
        self, blocks: Sequence[str], is_public: bool = False, hole: Hole | None = None
    ) -> tuple[Draft | None, list[Complaint]]:
        """Of the likeliest answer in the blocks."""
        if not (found := await self._proposals(blocks, hole or self.task.goal.hole, is_public)):
            return None, [_TOO_LONG]
        readings = max(found, key=lambda one: one.is_whole).readings
        return await mended(self.task, *await likeliest(self.task, readings))

    def reduction(self, proof: Proved) -> Reduction:
        draft = uniquely_named(self.task, Draft.of(self.task.goal.hole, proof.script, proof.lemmas))
        return self.task.graph.reduction(draft.script, draft.lemmas)

    async def adopt(self, proof: Proved, draft: Draft | None) -> Review:
        """A proof for a hole of the draft, or with no draft for the job's own."""
        if draft is None:
            return await self.assess(Draft.of(self.task.goal.hole, proof.script, proof.lemmas))
        return await self.assess(draft.filled(proof.certificate.fill.edit, proof.lemmas))

    async def assess(self, draft: Draft) -> Review:
        """A draft with no hole goes to the verifier, which trusts nothing that was done here."""
        task, draft = self.task, draft.pruned()
        gaps = [await self.gap(hole) for hole in await self.holes(draft)]
        if gaps:
            self.attempts.note(review := Review(draft=draft, gaps=gaps))
            return review
        found = await certify(task, ProofText(draft.script, draft.lemmas))
        if isinstance(found, Rejection):
            return Review([Complaint("", f"the verifier rejects the proof: {found.reason}")], draft)
        return Review(draft=draft, proof=found)

    async def holes(self, draft: Draft) -> list[Hole]:
        found = await self.task.backend.holes(draft.snapshot, draft.extent)
        return [hole for hole in found if draft.piece_at(hole.span.start) is not None]

    async def gap(self, hole: Hole) -> Gap:
        if hole.role != "proof":
            return Gap(hole, "(this sorry has no goal that is a proposition)", None)
        goals = [await self.task.backend.describe(Goal(hole, index)) for index in range(hole.goals)]
        text = "\n\n".join(goal.text for goal in goals)
        return Gap(hole, text, self._false.get(text))

    async def _merged(self, outer: Draft, inner: Draft) -> Draft | None:
        for fill in layouts(inner.hole, inner.script):
            draft = outer.filled(fill.edit, inner.lemmas)
            if not await problems_of(self.task, draft):
                return draft
        return None

    async def _goal_by_goal(self, draft: Draft) -> Draft:
        """So that a goal that stays open does not take the proofs of its neighbours with it."""
        for hole in reversed(await self.holes(draft)):
            split = draft.with_bullets(hole) if 1 < hole.goals <= _MOST_BULLETS else draft
            if split != draft and not await problems_of(self.task, split):
                draft = split
        return draft

    async def automated(
        self, draft: Draft, spare: Container[str] = (), prune: bool = True
    ) -> Draft:
        """From the last hole to the first, so that a lemma that turns out unused costs nothing.

        The lemmas named in `spare` are left alone.
        """
        seen: set[str] = set()
        draft = await self._goal_by_goal(draft)

        def lead(hole: Hole) -> str:
            piece = draft.spans[draft.piece_at(hole.span.start) or 0]
            return draft.snapshot[Span(piece.start, hole.span.start)]

        while len(seen) < _MOST_HOLES_AUTOMATED and not draft.is_blank:
            self._on_draft(draft.text)
            leads = [(lead(hole), hole) for hole in await self.holes(draft)]
            waiting = [
                hole for text, hole in leads if text not in seen and name_of(text) not in spare
            ]
            if not waiting or self.task.budget.is_spent:
                break
            seen.add(lead(waiting[-1]))
            if proof := await self.automate(waiting[-1], draft):
                draft = draft.filled(proof.certificate.fill.edit, proof.lemmas)
                draft = draft.pruned() if prune else draft
        return draft

    async def automate(self, hole: Hole, draft: Draft | None, share: float = 1) -> Proved | None:
        """A goal is not tried twice with the same lemmas and time. It may rest on the draft's."""
        if hole.role != "proof":
            return None
        names = [name_of(lemma).rpartition(".")[2] for lemma in (draft.lemmas if draft else ())]
        names += self.task.taken
        goal = (await self.gap(hole)).goal
        if (key := (goal, share, *names)) in self._failed or goal in self._false:
            return None
        tasks = self.task.on(hole, min(share * self.seconds, self.task.budget.remaining))
        found = await solve(tasks, DEFAULT_RULES, functools.partial(_is_among, names))
        if isinstance(found, Proved):
            return found
        self._failed.add(key)
        for refutation in (task.notes.refutation for task in tasks if task.notes.refutation):
            self._false[goal] = refutation.counterexample
        return None


def _is_among(names: Sequence[str], declaration: str) -> bool:
    return declaration.rpartition(".")[2] in names
