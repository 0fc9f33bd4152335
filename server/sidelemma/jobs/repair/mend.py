"""Looking for a repair: small edits, then search at the failing step, then a whole new proof."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import partial

from sidelemma.core.budget import Budget
from sidelemma.core.events import Listener
from sidelemma.core.graph import ProofText
from sidelemma.core.proving import Proved, certify, solve
from sidelemma.core.search import Rule, Task
from sidelemma.edits.listings import Listing, listings
from sidelemma.edits.repairs import Guess, Kind, Precedents, Site, bridges, guesses
from sidelemma.edits.repairs.site import reach
from sidelemma.edits.rewrites import certify_rewrite
from sidelemma.edits.shortening.lemmas import needed
from sidelemma.edits.syntax import tactics_tree
from sidelemma.jobs.prove.polishing import polished
from sidelemma.jobs.prove.rules import DEFAULT_RULES
from sidelemma.jobs.prove.rules.mending import unparsed_step
from sidelemma.jobs.repair.rehearsal import Rehearsal
from sidelemma_lean.backend import Backend, Closed, Goal, Hole, Limits, Policy, Rejection
from sidelemma_lean.backend.assistance import Fault, Problem
from sidelemma_lean.certify import Repair, Suggestion
from sidelemma_lean.errors import LeanStopped
from sidelemma_lean.fills.draft import word
from sidelemma_lean.source.comments import keeping_comments
from sidelemma_lean.source.text import Edit, Snapshot, Span, follow, narrowed, stretch

MOST_EDITS = 16
_TRIMMING = Limits(seconds=2)
_SLOW = 0.3
"""Seconds for a declaration. Beyond that, an edit is first tried on its own step."""
_EDITS_ASSURED = 30
"""For each error there is time to elaborate the declaration so often, within a limit for all."""
_EDITS_LIMIT = 40
"""That limit, in seconds. A long `time` raises it."""
_ALTERNATIVES = 3
"""Edits that get past one error, each followed up in turn."""


@dataclass(frozen=True)
class Diagnosis:
    """What an edit says was wrong."""

    text: str
    span: Span
    """Of the text that the edit put in."""
    is_translation: bool
    is_evident: bool
    """More speaks for it than that Lean gets past it."""

    def place_after(self, edit: Edit) -> Span | None:
        """A translation still stands when a part of it is mended."""
        return stretch(self.span, edit) if self.is_translation else follow(self.span, [edit])


@dataclass(frozen=True)
class Version:
    """The broken declaration, as far as it has been mended."""

    snapshot: Snapshot
    fault: Fault | None
    diagnoses: tuple[Diagnosis, ...] = ()
    """From those of its edits that still stand in it."""
    edit_count: int = 0
    fixes: tuple[tuple[str, Kind], ...] = ()
    """Those of its edits that can be made elsewhere too, by diagnosis."""
    is_guessed: bool = False
    """Nothing speaks for one of its edits but that Lean accepts it."""

    @property
    def said(self) -> list[str]:
        return [*dict.fromkeys(one.text for one in self.diagnoses)]

    @property
    def seconds(self) -> float:
        return self.fault.seconds if self.fault else 0

    @property
    def problems(self) -> Sequence[Problem]:
        return self.fault.problems if self.fault else ()

    @property
    def first_problem(self) -> Problem:
        assert self.fault
        return root_of(self.fault)


@dataclass(frozen=True)
class Mender:
    backend: Backend
    original: Fault
    policy: Policy
    tactics: tuple[str, ...]
    """The user's, and those with the lemmas of the old proof."""
    emit: Listener
    precedents: Precedents = field(default_factory=Precedents)
    tried: list[Guess] = field(default_factory=list)
    _verdicts: dict[Snapshot, Repair | Suggestion | Rejection] = field(default_factory=dict)
    _versions: dict[Snapshot, Version] = field(default_factory=dict)
    """The ways of making holes meet mostly the same texts."""

    async def site(self, version: Version) -> Site:
        assert version.fault
        return await Site.of(self.backend, version.fault, version.first_problem, self.precedents)

    def task(self, hole: Hole, seconds: float) -> Task:
        goal, budget = Goal(hole), Budget(seconds)
        return Task(self.backend, goal, self.policy, budget, self.emit, tactics=self.tactics)

    async def version(self, snapshot: Snapshot) -> Version:
        if snapshot not in self._versions:
            self._versions[snapshot] = await self._elaborated(snapshot)
        return self._versions[snapshot]

    async def _elaborated(self, snapshot: Snapshot) -> Version:
        found = await self.backend.faults(snapshot, self.original.span_in(snapshot), self.policy)
        if not found:
            return Version(snapshot, None)
        problems = tuple(problem for fault in found for problem in fault.problems)
        whole = replace(found[0], span=self.original.span_in(snapshot), problems=problems)
        return Version(snapshot, whole)

    async def certified(self, snapshot: Snapshot) -> Repair | Suggestion | None:
        if snapshot not in self._verdicts:
            successors = [guess.successor for guess in self.tried if guess.successor]
            self._verdicts[snapshot] = await certify_rewrite(
                self.backend, self.original, snapshot, self.policy, successors
            )
        verdict = self._verdicts[snapshot]
        return None if isinstance(verdict, Rejection) else verdict

    async def new_holes(self, snapshot: Snapshot) -> list[Hole]:
        """The user's own are left alone. They are known by their lines."""

        def line_of(text: Snapshot, hole: Span) -> str:
            return text[text.line(text.position(hole.start).line)]

        old, span = self.original.snapshot, self.original.span
        own = {line_of(old, hole) for hole in old.possible_holes if hole.touches(span)}
        holes = await self.backend.holes(snapshot, self.original.span_in(snapshot))
        return [hole for hole in holes if line_of(snapshot, hole.span) not in own]

    async def after(self, version: Version, guess: Guess) -> Version:
        self.tried.append(guess)
        edit = keeping_comments(version.snapshot, guess.edit)
        found = await self.version(version.snapshot.apply([edit]))
        diagnoses, place = _outliving(version, edit), edit.span.start
        if len(diagnoses) == len(version.diagnoses):  # Otherwise it speaks of a guess of ours.
            written = Span(place, place + len(edit.text))
            is_evident = guess.is_translation or guess.is_known
            diagnoses += (Diagnosis(guess.diagnosis, written, guess.is_translation, is_evident),)
        fixes = [(guess.diagnosis, guess.again)] if guess.again else []
        is_guessed = version.is_guessed or not guess.is_known
        return replace(
            found,
            diagnoses=diagnoses,
            edit_count=version.edit_count + 1,
            fixes=(*version.fixes, *fixes),
            is_guessed=is_guessed,
        )

    async def _tried(
        self, version: Version, budget: Budget
    ) -> AsyncGenerator[tuple[Guess, Version], None]:
        seen, rehearsal = {version.snapshot.text}, None
        site = await self.site(version)
        found = guesses(site, dict(version.fixes).values())
        while not budget.is_spent:
            with budget.paused():  # Some need the index of theorems.
                if not (guess := await anext(found, None)):
                    return
            if (text := version.snapshot.apply([guess.edit]).text) not in seen:
                seen.add(text)
                try:
                    if version.seconds > _SLOW:
                        seconds = max(2, 2 * version.seconds)
                        rehearsal = rehearsal or await Rehearsal.of(site, seconds)
                        if await rehearsal.fails(guess.edit):
                            self.tried.append(guess)
                            continue
                    yield guess, await self.after(version, guess)
                except LeanStopped:
                    return

    async def edited(self, start: Version, seconds: float) -> tuple[Version, list[Version]]:
        """As far as small edits get; and versions whose only fault is a sorry that we wrote.

        Lean stops at a proof's first error, so the errors are met, and mended, one after another.
        """
        pending, most = [furthest := start], Budget(max(_EDITS_LIMIT, 4 * seconds))
        budget = Budget(max(seconds, min(_EDITS_ASSURED * start.seconds, most.remaining)))
        with_holes: list[Version] = []
        while pending and not with_holes and not budget.is_spent:
            version, further = pending.pop(), []
            async with aclosing(self._tried(version, budget)) as outcomes:
                async for guess, other in outcomes:
                    if other.fault:
                        if _is_progress(guess, version, other):
                            further.append(other)
                    elif "sorry" in guess.edit.text and await self.new_holes(other.snapshot):
                        with_holes.append(other)
                    elif await self.certified(other.snapshot):
                        return other, []
                    if further and guess.is_known:
                        break
            # Of two that get equally far, the one that has deleted less is likelier to be right.
            further.sort(key=lambda one: (_cost(one), _deleted(version, one)))
            del further[_ALTERNATIVES:]
            if further and version is furthest and not with_holes:
                furthest = further[0]
                budget = Budget(
                    max(budget.remaining, min(_EDITS_ASSURED * furthest.seconds, most.remaining))
                )
            if version.edit_count < MOST_EDITS:
                pending += reversed(further)
        return furthest, with_holes

    async def _with_hole(self, version: Version, hole: Edit) -> Version:
        edit = keeping_comments(version.snapshot, hole)
        text, diagnoses = version.snapshot.apply([edit]), _outliving(version, edit)
        fault = (await self.version(text)).fault
        return replace(version, snapshot=text, fault=fault, diagnoses=diagnoses)

    async def _bridged(self, version: Version) -> Version | None:
        if not (gap := bridges.gap(await self.site(version))):
            return None
        later, stop = await self._with_hole(version, gap), gap.span.start + len(gap.text)
        return later if all(reach(problem) > stop for problem in later.problems) else None

    async def holed(self, version: Version, bridges_gaps: bool = False) -> Version | None:
        """With a sorry for each failing step; or, if it `bridges_gaps`, for less where it can."""
        for _ in range(MOST_EDITS):
            if not version.fault:
                return version
            if bridges_gaps and (bridged := await self._bridged(version)):
                version = bridged
            elif hole := hole_for(version):
                version = await self._with_hole(version, hole)
            else:
                return None
        return None

    def _is_cited(self, name: str) -> bool:
        return bool(word(name).search(self.original.snapshot[self.original.span]))

    async def proved(self, tasks: Sequence[Task], rules: Sequence[Rule]) -> Snapshot | None:
        """From nothing unfinished that the author did not cite: that could be false as well."""
        found = await solve(tasks, rules, self._is_cited)
        if isinstance(found, Proved) and all(map(self._is_cited, found.certificate.depends_on)):
            trimmed = await _trimmed(self.original, tasks, found)
            return (await polished(tasks[0], trimmed)).certificate.result
        return None

    async def filled(self, snapshot: Snapshot | None, seconds: float) -> Snapshot | None:
        """Each hole has that many seconds."""
        while snapshot and (holes := await self.new_holes(snapshot)):
            if holes[0].role != "proof":
                return None
            tasks = self.task(holes[0], 0).on(holes[0], seconds)
            snapshot = await self.proved(tasks, DEFAULT_RULES)
        return snapshot


async def _trimmed(scope: Fault, tasks: Sequence[Task], found: Proved) -> Proved:
    """A tactic with all the lemmas of the old proof needs few of them."""
    task, script = tasks[0], Snapshot(tasks[0].goal.hole.snapshot.path, found.script)
    if len(tasks) > 1 or found.lemmas or not any(one in script.text for one in task.tactics):
        return found

    async def closes(call: Listing, lemmas: Sequence[str]) -> bool:
        text = script.apply([call.listing(lemmas)]).text
        return await task.backend.attempt(task.goal, text, task.policy, _TRIMMING) == Closed()

    for call in listings(await tactics_tree(task.backend, scope, script.text))[::-1]:
        script = script.apply([call.listing(await needed(call.lemmas, partial(closes, call)))])
    shorter = await certify(task, ProofText(script.text))
    rests_on = set(found.certificate.depends_on)
    if isinstance(shorter, Proved) and rests_on.issuperset(shorter.certificate.depends_on):
        return shorter
    return found


def root_of(fault: Fault) -> Problem:
    """Where text does not parse, what Lean says of the part before it is of no account.

    A step that has an unknown name in it may fail for that reason alone, and so may an attribute.
    """
    problems = fault.causes or fault.deprecations
    first = min(problems, key=lambda problem: (not problem.is_syntax, reach(problem)))
    unknown = (one for one in problems if one.unknown_name and not first.is_syntax)
    causes = (
        one
        for one in sorted(unknown, key=reach)
        if first.offset <= one.offset < first.stop or f" {one.unknown_name} :" in first.text
    )
    return next(causes, first)


def hole_for(version: Version) -> Edit | None:
    """Makes a sorry of the first failing step, and of those that depend on it."""
    assert version.fault
    fault, first = version.fault, version.first_problem
    proof = Span(fault.value or fault.stop, fault.stop)
    edit = unparsed_step(fault.snapshot, proof, first) if first.is_syntax else first.mend
    if not edit or edit.span.start <= proof.start:
        return None
    return Edit(edit.span, edit.text.replace("\n", fault.snapshot.newline_at(edit.span.start)))


def _outliving(version: Version, edit: Edit) -> tuple[Diagnosis, ...]:
    """An edit that a later one overwrites was only a guess, and says nothing of what was wrong."""
    edit = narrowed(edit, version.snapshot)
    moved = ((one, one.place_after(edit)) for one in version.diagnoses)
    return tuple(replace(one, span=span) for one, span in moved if span)


def _cost(version: Version) -> tuple[bool, int, int]:
    unread = len(version.snapshot.text) - min(map(reach, version.problems), default=0)
    return any(problem.is_syntax for problem in version.problems), len(version.problems), unread


def _deleted(old: Version, new: Version) -> int:
    return max(0, len(old.snapshot.text) - len(new.snapshot.text))


def _is_progress(guess: Guess, old: Version, new: Version) -> bool:
    """The error is gone, and Lean gets past the edit; or the text now parses further."""

    def first_unparsed(version: Version) -> int:
        offsets = [problem.offset for problem in version.problems if problem.is_syntax]
        return len(version.snapshot.text) - min(offsets, default=len(version.snapshot.text))

    if guess.is_translation and first_unparsed(new) < first_unparsed(old):
        return True
    later = guess.edit.span.start + len(guess.edit.text)
    is_past = all(reach(problem) > later for problem in new.problems)
    is_fewer = _cost(new)[:2] < _cost(old)[:2]
    # Whatever step is deleted, Lean gets past it. That shows nothing unless an error goes too.
    is_further = _cost(new) < _cost(old) or (
        guess.again is not None and _cost(new)[::2] < _cost(old)[::2]
    )
    return is_past and (is_fewer or (bool(guess.edit.text) and is_further))
