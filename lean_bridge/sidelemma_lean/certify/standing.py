"""The state of each declaration of a project, from what Lean found in its constants."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from sidelemma_lean.backend.declarations import Support
from sidelemma_lean.backend.findings import Entry, Error, Flaw, Kind, ProjectFindings
from sidelemma_lean.source.text import Position

State = Literal["proved", "sorry", "conditional", "axiom", "native", "unsafe", "test", "error"]

_ALL_STEPS = 100_000
"""Beyond this many in one project, long chains are cut: n theorems in a row have n²/2 steps."""
_STEPS_AT_EACH_END = 5


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One declaration; or, with no name, an error that belongs to none."""

    file: Path
    position: Position | None
    """None if the file could not be examined."""
    declaration: str | None
    kind: Kind | None = None
    status: State
    """The worst that applies."""
    statement: str | None = None
    """A digest that changes with what it says, and not with its layout or its proof."""
    sorries: tuple[str, ...] = ()
    """Other declarations with a sorry that it rests on."""
    sorry_count: int = 0
    """The goals that it gives up itself."""
    is_begun: bool = False
    """It has a sorry, and more than that."""
    axioms: tuple[str, ...] = ()
    """Beyond Lean's three, whether allowed or not."""
    native: tuple[str, ...] = ()
    """The declarations, itself included, whose native evaluation it rests on."""
    chain: tuple[Support, ...] = ()
    """The shortest way down to the cause of its status, from what it uses directly."""
    steps_left_out: int = 0
    """From the middle of `chain`."""
    reason: str | None = None
    """Of an error."""
    is_replayed: bool = True
    """Otherwise `lean --server` stood in, and the kernel checked it only once."""


@dataclass(frozen=True, eq=False)
class _Way:
    """From a declaration down to a cause. Ways that meet share the rest."""

    place: Support
    rest: "_Way | None" = field(repr=False)
    length: int
    ending: tuple[Support, ...]
    """Its last few places."""
    cause: Flaw

    def from_(self, place: Support) -> "_Way":
        if place == self.place:
            return self
        is_short = len(self.ending) < _STEPS_AT_EACH_END
        ending = (place, *self.ending) if is_short else self.ending
        return _Way(place, self, self.length + 1, ending, self.cause)

    def __iter__(self) -> Iterator[Support]:
        way: _Way | None = self
        while way:
            yield way.place
            way = way.rest


class _Causes:
    """For one kind of cause: those beneath each flaw, and the way to the nearest."""

    def __init__(self, flaws: Iterable[Flaw], is_cause: Callable[[Flaw], object]) -> None:
        self._beneath: dict[Flaw, frozenset[Flaw]] = {}
        self._way: dict[Flaw, _Way] = {}
        for flaw in flaws:
            found = self.beneath(flaw.uses)
            if is_cause(flaw):
                self._beneath[flaw] = found | {flaw}
                self._way[flaw] = _Way(flaw.place, None, 1, (flaw.place,), flaw)
            elif nearest := self.way(flaw.uses):
                self._beneath[flaw], self._way[flaw] = found, nearest.from_(flaw.place)

    def beneath(self, flaws: Iterable[Flaw]) -> frozenset[Flaw]:
        found = [self._beneath[flaw] for flaw in flaws if flaw in self._beneath]
        return found[0] if len(found) == 1 else frozenset().union(*found)

    def way(self, flaws: Iterable[Flaw]) -> _Way | None:
        ways = (self._way[flaw] for flaw in flaws if flaw in self._way)
        return min(ways, key=lambda way: (way.length, way.place.name), default=None)


def _entry_of(error: Error, entries: Sequence[Entry]) -> Entry | None:
    for place in filter(None, (error.position, error.command)):
        around = [
            (e.extent[0], e) for e in entries if e.extent and e.extent[0] <= place <= e.extent[1]
        ]
        if around:
            return max(around, key=lambda pair: pair[0])[1]
    return None


class _Judge:
    def __init__(self, findings: ProjectFindings, allowed: Collection[str]) -> None:
        self.loose: dict[Path, list[Error]] = {}
        self._failed: dict[Support, Error] = {}
        for path, errors in findings.errors.items():
            for error in errors:
                if entry := _entry_of(error, findings.entries.get(path, ())):
                    self._failed.setdefault(entry.place, error)
                else:
                    self.loose.setdefault(path, []).append(error)
        flaws = findings.flaws
        self._sorries_at: dict[Support, set[Flaw]] = {}
        for flaw in (flaw for flaw in flaws if flaw.has_sorry):
            self._sorries_at.setdefault(flaw.place, set()).add(flaw)
        self._all_axioms = _Causes(flaws, lambda f: f.axiom and not f.is_native)
        self._causes: dict[State, _Causes] = {
            "error": _Causes(flaws, lambda f: f.rejection or f.place in self._failed),
            "conditional": _Causes(flaws, lambda f: f.has_sorry),
            "axiom": _Causes(
                flaws, lambda f: f.axiom and not f.is_native and f.axiom not in allowed
            ),
            "native": _Causes(flaws, lambda f: f.is_native),
        }
        ways = (self._worst(entry)[1] for found in findings.entries.values() for entry in found)
        self._cuts_chains = sum(way.length for way in ways if way) > _ALL_STEPS

    def _worst(self, entry: Entry) -> tuple[State, _Way | None]:
        for state, causes in self._causes.items():
            if way := causes.way(entry.flaws):
                is_own = state == "conditional" and way.cause.place == entry.place
                return "sorry" if is_own else state, way
        if entry.kind == "axiom" and not entry.is_unsafe:
            return "axiom", None
        return "unsafe" if entry.is_unsafe else "proved", None

    def _chain(self, entry: Entry, way: _Way | None) -> tuple[tuple[Support, ...], int]:
        """With the number of steps that are left out."""
        if not (way := way and way.from_(entry.place).rest):
            return (), 0
        if self._cuts_chains and (left_out := way.length - 2 * _STEPS_AT_EACH_END) > 0:
            return (*islice(way, _STEPS_AT_EACH_END), *way.ending), left_out
        return tuple(place for place in way if place != entry.place), 0

    def standing(self, path: Path, entry: Entry) -> Standing:
        status, way = self._worst(entry)
        chain, left_out = self._chain(entry, way)
        own = self._sorries_at.get(entry.place, set())
        sorries = self._causes["conditional"].beneath(entry.flaws) - own
        standing = Standing(
            file=path,
            position=entry.place.position or Position(1, 1),
            declaration=entry.place.name,
            kind=entry.kind,
            status=status,
            statement=entry.statement,
            sorries=_sorted([flaw.place.name for flaw in sorries]),
            sorry_count=entry.sorry_count if status == "sorry" else 0,
            is_begun=entry.is_begun and status == "sorry",
            axioms=_sorted(f.axiom for f in self._all_axioms.beneath(entry.flaws)),
            native=_sorted(f.place.name for f in self._causes["native"].beneath(entry.flaws)),
            chain=chain,
            steps_left_out=left_out,
        )
        if error := self._failed.get(entry.place):
            return replace(standing, status="error", position=error.position, reason=error.text)
        if status == "sorry" and entry.is_test:
            place = standing.position
            return Standing(
                file=path,
                position=place,
                declaration=entry.place.name,
                kind=entry.kind,
                status="test",
            )
        if status != "error" or not way:
            return standing
        cause = way.cause
        if cause.place == entry.place:
            return replace(standing, reason=f"the kernel rejects it: {cause.rejection}")
        fault = "the kernel rejects" if cause.rejection else "has an error"
        return replace(standing, reason=f"it rests on `{cause.place.name}`, which {fault}")


def _sorted(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, names))))


def standings(
    findings: ProjectFindings, paths: Iterable[Path], allowed_axioms: Collection[str]
) -> Iterator[Standing]:
    """File by file, from the top down."""
    judge = _Judge(findings, allowed_axioms)
    for path in paths:
        found = [judge.standing(path, entry) for entry in findings.entries.get(path, ())]
        found += [
            Standing(
                file=path, position=e.position, declaration=None, status="error", reason=e.text
            )
            for e in judge.loose.get(path, ())
        ]
        found = [replace(standing, is_replayed=findings.is_replayed) for standing in found]
        yield from sorted(found, key=lambda s: (s.position or Position(0, 0), s.declaration or ""))
