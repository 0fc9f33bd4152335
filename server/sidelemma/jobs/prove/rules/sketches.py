"""From a draft to a sketch in the graph: the goal has no sorry left, and only new lemmas do.

These checks cost no call, so they come before any reviewer.
"""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace

from sidelemma.core.graph import Lemma, ProofText, Reduction
from sidelemma.core.proving import certify
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.prove.rules.mending import Complaint, problems_of
from sidelemma.jobs.prove.rules.proposals import apart_from_project, uniquely_named
from sidelemma.jobs.prove.rules.review import Review
from sidelemma.jobs.prove.rules.workbench import Workbench
from sidelemma_lean.backend import Fingerprints, Goal, Hole, Rejection
from sidelemma_lean.fills.draft import Draft, is_definition, name_of, word
from sidelemma_lean.fills.layout import with_proof

MOST_LEMMAS = 12


@dataclass(frozen=True)
class Sketch:
    """Certified, given its open lemmas. Each of those has one `sorry` as its whole proof."""

    draft: Draft
    open_lemmas: tuple[str, ...]


def _rejected(text: str, line: str = "") -> Review:
    return Review([Complaint(line, text)])


@dataclass(frozen=True)
class Sketcher:
    bench: Workbench
    shares_lemmas: bool

    @classmethod
    def of(cls, task: Task, seconds: float, shares_lemmas: bool = True) -> "Sketcher":
        task = replace(task.branch(), policy=replace(task.policy, is_blueprint=True))
        return cls(Workbench(task, seconds), shares_lemmas)

    @property
    def task(self) -> Task:
        return self.bench.task

    async def checked(self, draft: Draft, is_new: bool = True) -> Sketch | Review:
        """The review says what is wrong. A draft that is not new has had automation already."""
        if is_new and len(await self._open(draft)) > MOST_LEMMAS:
            return _rejected(f"a sketch may have {MOST_LEMMAS} unproved lemmas at most")
        draft = await self._shared(apart_from_project(draft))
        if objection := await self._circular(draft):
            return objection
        if is_new:
            known = {lemma.name for lemma in self.task.graph.lemmas}
            draft = await self.bench.automated(draft, spare=known, prune=False)
        gaps = [await self.bench.gap(hole) for hole in await self.bench.holes(draft)]
        false = [g for g in gaps if g.counterexample and g.counterexample.scope == "statement"]
        own = [g for g in gaps if draft.piece_at(g.hole.span.start) == len(draft.lemmas)]
        if false or own:
            why = "a lemma is false" if false else "the goal itself may have no sorry"
            return Review([Complaint("", why)], draft, false or own, is_altered=not false)
        for index in (places := await self._open(draft)):
            draft = draft.replaced(index, await self._sorried(draft.lemmas[index]))
        found = await certify(self.task, ProofText(draft.script, draft.lemmas))
        if isinstance(found, Rejection):
            return _rejected(f"the verifier rejects the sketch: {found.reason}")
        return Sketch(draft, tuple(name_of(draft.lemmas[index]) for index in places))

    async def entered(self, sketch: Sketch, guidance: str = "") -> Reduction:
        """Other goals may have added lemmas since the check, so sharing is looked at again."""
        graph, draft = self.task.graph, await self._shared(sketch.draft)
        marks, places = (await fingerprints(self.task, draft)).named, await self._open(draft)
        offered = []
        for index, text in enumerate(draft.lemmas):
            hole = None
            if index in places:
                so_far = Draft.of(draft.hole, "sorry", draft.lemmas[: index + 1])
                hole = (await self.bench.holes(so_far))[-2]
            name = name_of(text)
            graph.enter(lemma := Lemma(name, text, hole, marks.get(name, ""), guidance))
            offered.append(next(known for known in graph.lemmas if known == lemma))
        return Reduction(draft.script, graph.mentioned_in(draft.script), tuple(offered))

    async def _open(self, draft: Draft) -> list[int]:
        pieces = {draft.piece_at(hole.span.start) for hole in await self.bench.holes(draft)}
        return [index for index in range(len(draft.lemmas)) if index in pieces]

    async def _sorried(self, text: str) -> str:
        (parts,) = await self.task.backend.outline(self.task.goal.hole, text)
        return with_proof(f"{text.removesuffix(parts.value).rstrip()} := by", "sorry")

    def _known(self, fingerprint: str | None) -> Lemma | None:
        lemmas = self.task.graph.lemmas if self.shares_lemmas and fingerprint else ()
        return next((lemma for lemma in lemmas if lemma.fingerprint == fingerprint), None)

    async def _shared(self, draft: Draft) -> Draft:
        """A lemma that the graph has already becomes that node, if the sketch holds with it."""
        same = [text for text in draft.lemmas if self.shares_lemmas or is_definition(text)]
        draft = uniquely_named(self.task, draft, unless_known=same)
        for name, mark in (await fingerprints(self.task, draft)).named.items():
            if not (known := self._known(mark)) or known.name == name:
                continue
            names = [name_of(text) for text in draft.lemmas]
            index, other = names.index(name), draft.renamed(name, known.name)
            if known.name in names or _is_above(draft.hole, known):
                other = other.without([index])
            else:
                other = other.replaced(index, await self._sorried(known.text))
            draft = draft if await problems_of(self.task, other) else other
        return draft

    async def _circular(self, draft: Draft) -> Review | None:
        graph, marks = self.task.graph, await fingerprints(self.task, draft)
        own = frozenset(filter(None, [marks.goal, marks.statement]))
        if not self.task.path:
            graph.root_fingerprints = own
        above = {*own, *graph.root_fingerprints, *(a.fingerprint for a in self.task.path)}
        for name in (name_of(draft.lemmas[index]) for index in await self._open(draft)):
            known = self._known(mark := marks.named.get(name))
            if mark in above or (known and graph.leads_to(known, self.task.lemma)):
                return _rejected("this restates the goal, or a goal that rests on it", name)
            if known in graph.failed:
                return _rejected(f"this was tried already: {graph.failed[known]}", name)
        return None


async def fingerprints(task: Task, draft: Draft) -> Fingerprints:
    """Of the draft's goal and of its lemmas."""
    blank = Draft.of(draft.hole, "sorry", draft.lemmas)
    *_, hole = await task.backend.holes(blank.snapshot, blank.spans[-1])
    names = [name_of(text) for text in draft.lemmas if not is_definition(text)]
    return await task.backend.fingerprints(Goal(hole), names)


def _is_above(hole: Hole, lemma: Lemma) -> bool:
    return word(lemma.name).search(hole.snapshot.text, 0, hole.command.start) is not None


def from_draft(draft: Draft, seconds: float, is_new: bool) -> Rule:
    """A sketch for the first goal that needs no reviewer: one from the search, or a stored one."""

    async def rule(task: Task) -> AsyncGenerator[Reduction, None]:
        sketcher = Sketcher.of(task, seconds)
        if not task.path and not await problems_of(sketcher.task, draft):
            task.announce("checking the blueprint")
            if isinstance(sketch := await sketcher.checked(draft, is_new), Sketch):
                yield await sketcher.entered(sketch)

    return rule
