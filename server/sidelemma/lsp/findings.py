"""What checks and attempts have shown about a buffer, each pinned to the text that it is about."""

import contextlib
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sidelemma.api import (
    Declaration,
    Explanation,
    Inspection,
    Proved,
    Result,
    SidelemmaError,
    Skipped,
    Snapshot,
    Span,
    Step,
    Support,
)
from sidelemma.jobs.common.revision import Anchor, Revision
from sidelemma.lsp.scan import lead_up
from sidelemma_lean.backend import STANDARD_AXIOMS, Role

NO_GOAL: tuple[Role, ...] = ("data", "statement", "unreached")
_CHECKS_REMEMBERED = 64


def own_axioms(declaration: Declaration) -> list[Support]:
    return [axiom for axiom in declaration.axioms if axiom.name not in STANDARD_AXIOMS]


@dataclass(frozen=True)
class Checked:
    declaration: Declaration
    revision: Revision
    reach: int | None
    """Text from this offset on cannot change the declaration. None is the end of the file."""
    from_build: bool
    name: Anchor
    text: Anchor
    extent: Anchor
    """Unlike `text`, this outlasts edits inside the declaration."""

    def holds_for(self, revision: Revision) -> bool:
        return self.revision.means_the_same(revision, self.reach)


@dataclass(frozen=True)
class Search:
    """What it takes to go on with a search."""

    id: str
    seconds: float


@dataclass(frozen=True)
class _Cast:
    """What Lean takes a hole to stand for, until the text that leads up to it is edited."""

    role: Role
    hole: Anchor
    lead_up: Anchor


@dataclass(frozen=True)
class Attempt:
    result: Result
    revision: Revision
    span: Span
    was_asked_for: bool
    hole: Anchor
    lead_up: Anchor
    search: Search | None

    @property
    def proof(self) -> Proved | None:
        outcome = self.result.outcome
        return outcome if isinstance(outcome, Proved) else None

    @property
    def may_go_on(self) -> bool:
        """Nothing was found, and nothing suggests that the goal is false."""
        return self.result.status == "open" and not self.result.warnings

    @property
    def is_alive(self) -> bool:
        return self.hole.now is not None and self.lead_up.now is not None

    def holds_for(self, revision: Revision) -> bool:
        return self.revision.means_the_same(revision, self.span.stop)


@dataclass(frozen=True)
class Vacuity:
    """Contradictory hypotheses. Unlike an attempt, this outlasts the filling of the hole."""

    revision: Revision
    span: Span
    statement: Anchor

    def holds_for(self, revision: Revision) -> bool:
        return self.revision.means_the_same(revision, self.span.stop)


@dataclass(frozen=True)
class Explained:
    explanation: Explanation
    revision: Revision
    was_asked_for: bool
    text: Anchor
    """Of the declaration."""
    error: Anchor

    def holds_for(self, revision: Revision) -> bool:
        return self.revision.means_the_same(revision, self.explanation.span.stop)

    def applies_to(self, revision: Revision) -> bool:
        repair = self.explanation.repair
        is_alone = repair is not None and repair.snapshot == self.revision.snapshot
        return is_alone and self.revision.means_the_same(revision)


@dataclass(frozen=True)
class Faulted:
    """A step of informal reasoning that is refuted or unproved."""

    step: Step
    place: Anchor
    text: Anchor
    """The step with one character more, so that typing at its end counts as an edit."""
    lead_up: Anchor
    """The reasoning as far as this step."""


class Findings:
    def __init__(self) -> None:
        self.checked: list[Checked] = []
        self.failure: SidelemmaError | None = None
        """Why the file as a whole could not be checked."""
        self.sources: dict[Path, Snapshot] = {}
        """The other files that its declarations point to."""
        self.vacuities: list[Vacuity] = []
        self._by_name: dict[str, Checked] = {}
        self._attempts: list[Attempt] = []
        self._casts: list[_Cast] = []
        self.explanations: list[Explained] = []
        self.steps: list[Faulted] = []
        self._header: tuple[Revision, int | None, frozenset[str]] | None = None
        self._checked_texts: deque[int] = deque(maxlen=_CHECKS_REMEMBERED)
        """Hashes, the latest last."""

    def forget_check(self) -> None:
        self.checked, self._by_name, self.sources = [], {}, {}
        self.failure, self._header = None, None

    def record_failure(self, failure: SidelemmaError) -> None:
        """The last findings stay, as outdated: a warning that went would look like a fix."""
        self.failure, self._header = failure, None

    def is_current(self, checked: Checked, revision: Revision) -> bool:
        return self.failure is None and checked.holds_for(revision)

    def record_check(self, revision: Revision, inspection: Inspection, is_whole: bool) -> None:
        """`revision` may lie in the past. A partial check replaces only its own declarations."""
        found = inspection.declarations
        fresh = []
        for index, declaration in enumerate(found):
            later = (
                d for d in found[index + 1 : index + 20] if d.span.start > declaration.span.stop
            )
            fresh.append(
                Checked(
                    declaration,
                    revision,
                    next((d.name_span.start for d in later), None),
                    inspection.from_build and declaration.name != "example",
                    revision.anchor(declaration.name_span),
                    revision.anchor(declaration.span),
                    revision.anchor(declaration.span, elastic=True),
                )
            )
        if is_whole:
            self.forget_check()
            self._checked_texts.append(hash(revision.snapshot.text))
            self._header = (revision, found[0].span.start if found else None, inspection.imports)
        replaced = {checked.name.now for checked in fresh}
        self.checked = [c for c in self.checked if c.name.now not in replaced] + fresh
        self._by_name = {checked.declaration.name: checked for checked in self.checked}
        self.failure = None
        supports = (s for d in found for s in (*d.sorries, *own_axioms(d), *d.native))
        for file in {support.file for support in supports if support.file}:
            with contextlib.suppress(SidelemmaError):
                is_own = file == revision.snapshot.path
                self.sources[file] = revision.snapshot if is_own else Snapshot.read(file)

    def is_misleading_after(self, before: Revision, after: Revision) -> bool:
        """The edit brought a sorry in, or went back to a text that had another check, as undo does.

        A missing warning cannot be marked as outdated, so this does not wait for a save.
        """
        if not self._checked_texts:
            return False
        text = hash(after.snapshot.text)
        is_return = text in self._checked_texts and text != self._checked_texts[-1]
        return is_return or len(after.holes) > len(before.holes)

    def imports(self, revision: Revision) -> frozenset[str] | None:
        """None if they are not known for this text."""
        if self._header and self._header[0].means_the_same(revision, self._header[1]):
            return self._header[2]
        return None

    def local(self, support: Support, path: Path) -> Checked | None:
        """The support's declaration, if it is in this buffer."""
        return self._by_name.get(support.name) if support.file == path else None

    def record_roles(self, revision: Revision, roles: Iterable[tuple[Span, Role]]) -> None:
        text, anchor = revision.snapshot.text, revision.anchor
        fresh = [_Cast(role, anchor(hole), anchor(lead_up(text, hole))) for hole, role in roles]
        replaced = {None, *(cast.hole.now for cast in fresh)}
        self._casts = [cast for cast in self._casts if cast.hole.now not in replaced] + fresh

    def roles(self) -> dict[Span, Role]:
        """By the present places of the holes."""
        return {at: one.role for one in self._casts if (at := one.hole.now) and one.lead_up.now}

    def record_attempt(
        self,
        revision: Revision,
        span: Span,
        result: Result,
        was_asked_for: bool,
        search: Search | None = None,
    ) -> Attempt:
        if result.status != "error":
            role: Role = result.outcome.reason if isinstance(result.outcome, Skipped) else "proof"
            self.record_roles(revision, [(span, role)])
        hole, before = map(revision.anchor, (span, lead_up(revision.snapshot.text, span)))
        attempt = Attempt(result, revision, span, was_asked_for, hole, before, search)
        self._attempts = [a for a in self.attempts if a.hole.now != attempt.hole.now] + [attempt]
        if "vacuous" in result.warnings:
            opening = lead_up(revision.snapshot.text, span).start
            length = len(revision.snapshot[Span(opening, span.start)].rstrip())
            self.record_vacuity(revision, Span(opening, opening + length))
        return attempt

    def record_vacuity(self, revision: Revision, span: Span) -> None:
        new = Vacuity(revision, span, revision.anchor(span))
        place = new.statement.now
        kept = [
            v
            for v in self.vacuities
            if (at := v.statement.now) and not (place and at.touches(place))
        ]
        self.vacuities = [*kept, new]

    def carry_vacuities(self, before: Revision, after: Revision) -> None:
        """Across the filling of a hole: a proof and its lemmas change no statement's meaning."""
        for vacuity in [v for v in self.vacuities if v.holds_for(before)]:
            if statement := vacuity.statement.now:
                self.record_vacuity(after, statement)

    def record_explanation(self, revision: Revision, one: Explanation, was_asked_for: bool) -> None:
        snapshot = revision.snapshot
        start = snapshot.offset(one.position)
        error = Span(start, max(start, snapshot.line(one.position.line).stop))
        stop = max(error.stop, one.span.start + len(snapshot[one.span].rstrip()))
        text = revision.anchor(Span(one.span.start, stop))
        kept = [e for e in self.explanations if e.text.now and e.text.now != text.now]
        new = Explained(one, revision, was_asked_for, text, revision.anchor(error))
        self.explanations = [*kept, new]

    def record_steps(
        self, revision: Revision, selection: Span, steps: Iterable[tuple[Span, Step]]
    ) -> None:
        anchor, now = revision.anchor, revision.anchor(selection, elastic=True).now
        self.steps = [
            old
            for old in self.steps
            if old.text.now and (at := old.place.now) and not (now and at.touches(now))
        ]
        self.steps += [
            Faulted(
                step,
                anchor(at),
                anchor(Span(at.start, at.stop + 1)),
                anchor(Span(selection.start, at.stop)),
            )
            for at, step in steps
            if step.state in ("refuted", "unproved")
        ]

    def forget_outdated(self, current: Revision) -> None:
        """Drops the claims that may no longer hold. That an attempt failed stays true."""
        self.vacuities = [v for v in self.vacuities if v.holds_for(current)]
        self.explanations = [e for e in self.explanations if e.holds_for(current)]
        self._attempts = [a for a in self.attempts if a.holds_for(current) or a.may_go_on]

    def forget_attempt(self, attempt: Attempt) -> None:
        self._attempts = [other for other in self._attempts if other is not attempt]

    @property
    def attempts(self) -> list[Attempt]:
        """The last on each hole, unless the hole or its statement was edited since."""
        return [attempt for attempt in self._attempts if attempt.is_alive]

    def attempt_at(self, hole: Span) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.hole.now == hole), None)
