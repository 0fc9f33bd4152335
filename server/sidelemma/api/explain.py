"""Explaining the errors of one file, in order, each on the text that the earlier repairs left."""

import time
from collections.abc import AsyncGenerator, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal

from sidelemma.api.applying import Apply, Refused, guarded
from sidelemma.api.limits import leased, require_within_limits
from sidelemma.api.models import Models
from sidelemma.api.settings import Settings
from sidelemma.api.work import Work
from sidelemma.core import events
from sidelemma.reasoning.attribute import Falsehood, Finding, Kind, Opinion, attribute
from sidelemma.reasoning.mend import Mender, root_of
from sidelemma.reasoning.remedies import Remedies, Remedy
from sidelemma.reasoning.repairs import Precedents as Precedents
from sidelemma.reasoning.repairs.imports import Renewal, renewals
from sidelemma.reasoning.sorries import with_sorries
from sidelemma_lean.backend import Message
from sidelemma_lean.backend.assistance import Fault, Problem
from sidelemma_lean.certify import Repair, Suggestion, certify_renewal
from sidelemma_lean.fills.draft import word
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.text import Position, Snapshot, Span
from sidelemma_lean.words import quoted


@dataclass(frozen=True, kw_only=True)
class Explanation:
    declaration: str
    span: Span
    """Of the declaration. This and the errors refer to the text as it was given."""
    errors: tuple[Message, ...]
    """Lean's, with those that follow from the first."""
    kind: Kind = "syntax"
    basis: Literal["certified", "judged", "default"] = "default"
    summary: str
    counterexample: Mapping[str, str] | None = None
    refutation: str | None = None
    step: str | None = None
    """The text that is refuted; None if that is the statement."""
    sides: tuple[str, ...] = ()
    rescue: str | None = None
    repair: Repair | Suggestion | None = None
    """For the text with the earlier certified repairs."""
    new_proof: str | None = None
    """Set if the repair keeps nothing of the old proof but its comments."""
    seconds: float = 0
    cause: str = ""
    """What it has in common with others: the first diagnosis, or a name that Lean lacks."""
    goal: str = ""
    """At the failing step, if Lean's message does not show it."""
    tried: tuple[str, ...] = ()
    is_deprecation: bool = False
    """Its `errors` are only warnings of deprecated names."""
    is_stopgap: bool = False
    """Its repair only asks Lean for an older behaviour, which a later release may drop."""
    sorried: Repair | None = None
    """Puts a sorry in place of what could not be repaired."""

    @property
    def applied(self) -> Repair | None:
        """What later explanations take for granted."""
        return self.repair if isinstance(self.repair, Repair) else self.sorried

    @property
    def position(self) -> Position:
        return self.errors[0].position


def _of_falsehood(base: Explanation, found: Falsehood) -> Explanation:
    example = found.refutation.counterexample
    values = ", ".join(f"{name} = {value}" for name, value in example.values)
    claim = f"The step `{found.step}`" if found.step else "The statement"
    summary = f"{claim} is false for {values}" if values else f"{claim} is false"
    if example.sides:
        summary += ": the left side is {}, and the right side {}".format(*example.sides)
    return replace(
        base,
        kind="math",
        basis="certified",
        summary=f"{summary}. With `{found.rescue}` it passes tests."
        if found.rescue
        else f"{summary}.",
        counterexample=dict(example.values),
        refutation=found.refutation.text,
        step=found.step,
        sides=example.sides,
        rescue=found.rescue,
    )


def _explanation(base: Explanation, finding: Finding) -> Explanation:
    match finding:
        case Falsehood():
            return _of_falsehood(base, finding)
        case Remedy(Repair() as repair, diagnosis, _, cause, is_stopgap=True):
            summary = (
                f"This is only a stopgap: {diagnosis}. No real repair was found, and a later "
                "release may drop the option."
            )
            return replace(
                base,
                basis="certified",
                summary=summary,
                repair=repair,
                cause=cause,
                is_stopgap=True,
            )
        case Remedy(Repair() as repair, diagnosis, new_proof, cause):
            given = f", given {quoted(repair.depends_on)}" if repair.depends_on else ""
            summary = f"The mathematics stands{given}: {diagnosis}. Lean has checked a repair"
            if new_proof:
                shown = f":\n{new_proof}" if "\n" in new_proof else f" `{new_proof}`."
                summary += f" that replaces the whole proof with{shown}"
            else:
                summary += "."
            return replace(
                base,
                basis="certified",
                summary=summary,
                repair=repair,
                new_proof=new_proof,
                cause=cause,
            )
        case Remedy(change, diagnosis, _, cause):
            warning = "The suggested change compiles, but check that it says what you mean."
            return replace(
                base, summary=f"It seems that {diagnosis}. {warning}", repair=change, cause=cause
            )
        case Opinion(kind, reason):
            where = "mathematics" if kind == "math" else "Lean"
            summary = f"In a model's opinion, the fault is in the {where}: {reason}"
            return replace(base, kind=kind, basis="judged", summary=summary.rstrip(": "))
    return base


def _of_renewal(found: Renewal, repair: Repair, given: Snapshot) -> Explanation:
    start = max(0, given.text.find(f"import {found.module}"))
    cause = f"the module `{found.module}` should be {quoted(found.successors) or 'left out'}"
    return Explanation(
        declaration="",
        span=given.line((place := given.position(start)).line),
        errors=(Message(place, f"`{found.module}` has been deprecated", "warning"),),
        basis="certified",
        summary=f"An import is deprecated: {cause}. The file sees the same declarations.",
        repair=repair,
        cause=cause,
        is_deprecation=True,
    )


async def _handed_over(apply: Apply, one: Explanation) -> Explanation:
    """A repair that is refused stays as a suggestion."""
    try:
        if one.applied:
            await apply(one.applied)
    except Refused as why:
        if isinstance(one.repair, Repair):
            summary = f"{one.summary}\nIt is only suggested: {why}."
            return replace(one, repair=one.repair.as_suggestion, summary=summary)
        return replace(one, sorried=None, summary=f"{one.summary} No sorry was put in: {why}.")
    return one


def _follows_from(later: Fault, cause: Fault) -> bool:
    """A theorem with a broken proof can still be used. Anything else takes its users with it."""
    name = word(cause.declaration)
    if not (cause.declaration and cause.problems):
        return False
    if any("nknown" in p.text and name.search(p.text.partition("\n")[0]) for p in later.problems):
        return True
    return not cause.is_theorem and bool(name.search(without_comments(later.snapshot[later.span])))


def _said(fault: Fault) -> list[Problem]:
    """The root first."""
    if not fault.problems:
        return [*fault.deprecations]
    return sorted(fault.problems, key=root_of(fault.problems).__ne__)


def _default(fault: Fault, remedies: Remedies, lines_added: int) -> str:
    said = " ".join(_said(fault)[0].text.partition("\n")[0].split())
    summary, tried = f"Lean says: {said.rstrip('.:')}.", remedies.tried
    if not fault.problems:
        return f"{summary} No replacement was found that compiles."
    if headway := remedies.headway:
        diagnoses, line = ", and ".join(dict.fromkeys(headway[0])), headway[1] - lines_added
        summary += f" It seems that {diagnoses}, but then the proof fails near line {line}."
    summary += " Nothing was shown either way: no counterexample was found, and no repair."
    return f"{summary} These were tried: {', '.join(tried)}." if tried else summary


@dataclass
class _Pass:
    """Through one file. Each fault is met on the text that the earlier changes left."""

    work: Work
    lease: Lease
    given: Snapshot
    _: KW_ONLY
    within: Span
    apply: Apply
    precedents: Precedents = field(default_factory=Precedents)
    insists: bool = False
    leaves_sorries: bool = False
    minds_deprecations: bool = False
    current: Snapshot = field(init=False)

    async def _faults(self, within: Span) -> list[Fault]:
        policy = self.work.settings.policy
        return await self.lease.backend.faults(
            self.current, within, policy, self.minds_deprecations
        )

    def _shifted(self, fault: Fault, to: Snapshot) -> Span:
        """Every change so far lies before the fault."""
        shift = len(to.text) - len(fault.snapshot.text)
        return Span(fault.span.start + shift, fault.span.stop + shift)

    async def _now(self, fault: Fault) -> Fault | None:
        """None if the changes have mended it too."""
        if fault.snapshot == self.current:
            return fault
        span = self._shifted(fault, self.current)
        return next(iter(await self._faults(Span(span.start, span.stop - 1))), None)

    async def _waiting(self, start: int) -> list[Fault]:
        stop = self.within.stop + len(self.current.text) - len(self.given.text)
        found = await self._faults(_onward(self.current, within := Span(start, max(start, stop))))
        return [one for one in found if Span(one.span.start, one.stop).touches(within)]

    def _messages(self, fault: Fault) -> Iterator[Message]:
        shift = len(self.given.text) - len(fault.snapshot.text)
        for problem in _said(fault):
            yield Message(self.given.position(problem.offset + shift), problem.text)

    async def _handed_over(self, one: Explanation) -> Explanation:
        if one.applied:
            await self.lease.release()
        return await _handed_over(self.apply, one)

    async def _explained(self, fault: Fault, place: Fault) -> Explanation:
        """`place` is the same command, in a text that no change within it has touched."""
        work, settings, start = self.work, self.work.settings, time.monotonic()
        mender = Mender(
            self.lease.backend, fault, settings.policy, settings.tactics, work.emit, self.precedents
        )
        remedies = Remedies(mender, settings.time)
        counsel = work.models.counsel(self.given.path, settings) if work.models else None
        finding = await attribute(remedies, counsel, self.insists)
        first = _said(fault)[0]
        name = first.text.partition("\n")[0] if first.unknown_name or not fault.problems else ""
        base = Explanation(
            declaration=fault.declaration,
            span=self._shifted(place, self.given),
            errors=tuple(self._messages(place)),
            summary=_default(
                fault, remedies, fault.snapshot.text.count("\n") - self.given.text.count("\n")
            ),
            cause=headway[0][0] if (headway := remedies.headway) else name,
            goal="" if "⊢" in first.text else first.goals,
            tried=remedies.tried,
            is_deprecation=not fault.problems,
        )
        one = await self._handed_over(_explanation(base, finding))
        if self.leaves_sorries and fault.problems and not one.applied:
            one = await self._handed_over(replace(one, sorried=await with_sorries(mender)))
        self.current = one.applied.result if one.applied else self.current
        return replace(one, seconds=time.monotonic() - start)

    async def explanations(self) -> AsyncGenerator[Explanation, None]:
        self.current, number = self.given, 0
        waiting = await self._waiting(self.within.start)
        while waiting:
            known, number = waiting.pop(0), number + 1
            if not (fault := await self._now(known)):
                continue
            line, total = next(self._messages(fault)).position.line, number + len(waiting)
            self.work.emit(
                events.HoleStarted(self.given.path, fault.declaration, line, number, total)
            )
            one = await self._explained(fault, fault)
            following = [other for other in waiting if _follows_from(other, known)]
            if one.applied:
                following = [other for other in following if not await self._now(other)]
            waiting = [other for other in waiting if other not in following]
            more = (error for other in following for error in self._messages(other))
            yield replace(one, errors=(*one.errors, *more))
            if one.applied and fault.problems and self.minds_deprecations:
                for rest in (await self._faults(Span(fault.span.start, fault.span.start)))[:1]:
                    place = replace(
                        fault, problems=(), deprecations=fault.deprecations or fault.problems
                    )
                    if rest.span.start == fault.span.start and not rest.problems:
                        yield await self._explained(rest, place)
            if one.applied and not fault.is_theorem:  # Its users may only now show their errors.
                waiting = await self._waiting(self._shifted(fault, self.current).stop)


async def explain(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    models: Models | None = None,
    listener: events.Listener = events.ignore,
    deprecations: bool = False,
    apply: Apply | None = None,
) -> AsyncGenerator[Explanation, None]:
    """One explanation for each cause. Raises `SidelemmaError` if the file cannot load."""
    work = Work(pool, settings or Settings(), models, listener)
    work.emit(events.Loading(snapshot.path))
    async with leased(pool, snapshot, work.settings, "explanation") as lease:
        through = _Pass(
            work,
            lease,
            snapshot,
            within=within or Span(0, len(snapshot.text)),
            apply=apply or guarded(pool),
            minds_deprecations=deprecations,
        )
        async for one in through.explanations():
            yield one


async def _renewed_imports(
    pool: Pool, given: Snapshot, current: Snapshot, setup: Setup, apply: Apply
) -> AsyncGenerator[Explanation, None]:
    project, tried = await pool.project(given.path), set[str]()
    while found := next((r for r in renewals(project, current) if r.module not in tried), None):
        tried.add(found.module)
        repair = await certify_renewal(pool, current, found.edit, found.module, given, setup)
        if isinstance(repair, Repair):
            one = await _handed_over(apply, _of_renewal(found, repair, given))
            current = one.applied.result if one.applied else current
            yield one


async def repair(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    sorry: bool = False,
    models: Models | None = None,
    listener: events.Listener = events.ignore,
    precedents: Precedents | None = None,
    setup: Setup | None = None,
    apply: Apply | None = None,
) -> AsyncGenerator[Explanation, None]:
    """Like `explain`, but a repair comes before a false step, and deprecations count too."""
    work, apply = Work(pool, settings or Settings(), models, listener), apply or guarded(pool)
    work.emit(events.Loading(snapshot.path))
    require_within_limits(snapshot, work.settings)
    async with leased(pool, snapshot, work.settings, "explanation", setup) as lease:
        through = _Pass(
            work,
            lease,
            snapshot,
            within=Span(0, len(snapshot.text)),
            apply=apply,
            precedents=precedents or Precedents(),
            insists=True,
            leaves_sorries=sorry,
            minds_deprecations=True,
        )
        async for one in through.explanations():
            yield one
    async for one in _renewed_imports(pool, snapshot, through.current, lease.setup, apply):
        yield one


def _onward(snapshot: Snapshot, within: Span) -> Span:
    """Out to blank lines, since a declaration that does not parse comes in pieces."""
    text = snapshot.text
    stops = [at for gap in ("\n\n", "\n\r\n") if (at := text.find(gap, within.stop)) >= 0]
    starts = [text.rfind(gap, 0, within.start) for gap in ("\n\n", "\n\r\n")]
    return Span(max(0, *starts), min(stops, default=len(text)))
