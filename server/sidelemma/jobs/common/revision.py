"""One version of a buffer, and places in it that move as the user types."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from functools import cached_property, lru_cache, partial

from sidelemma_lean.source.lexer import holes_in
from sidelemma_lean.source.text import Edit, Snapshot, Span, follow, narrowed, stretch


@dataclass
class _Link:
    """The edits after some version, as a chain. Holding one keeps no later text alive."""

    following: "tuple[Edit, _Link] | None" = None


class Anchor:
    """A span that follows edits. An edit inside it ends it, unless it is elastic."""

    def __init__(self, span: Span, link: _Link, elastic: bool) -> None:
        self._span: Span | None = span
        self._link = link
        self._elastic = elastic

    @property
    def now(self) -> Span | None:
        while self._link.following:
            edit, self._link = self._link.following
            if self._span:
                moved = stretch(self._span, edit) if self._elastic else follow(self._span, [edit])
                self._span = moved
        return self._span


@dataclass(frozen=True, eq=False)
class Revision:
    snapshot: Snapshot
    version: int
    era: int = 0
    """Counts changes outside the text that can change its meaning: imports, the lakefile."""
    _link: _Link = field(default_factory=_Link, repr=False)

    def edited(self, edit: Edit, version: int) -> "Revision":
        """The next revision; anchors made on this one, or before it, follow the edit."""
        link = _Link()
        # Editors may report a whole line, or the whole text, for a change of one letter.
        self._link.following = (narrowed(edit, self.snapshot), link)
        return Revision(self.snapshot.apply([edit]), version, self.era, link)

    @cached_property
    def holes(self) -> list[Span]:
        return holes_in(self.snapshot.text)

    def anchor(self, span: Span, elastic: bool = False) -> Anchor:
        return Anchor(span, self._link, elastic)

    def means_the_same(self, other: "Revision", through: int | None = None) -> bool:
        """Lean reads both alike, as far as the offset `through`."""
        mine, theirs = self.snapshot.text, other.snapshot.text
        return self.era == other.era and mine[:through] == theirs[:through]

    def holes_touching(self, span: Span) -> list[Span]:
        first = bisect_left(self.holes, span.start, key=lambda hole: hole.stop)
        return self.holes[first : bisect_right(self.holes, span.stop, key=lambda hole: hole.start)]

    @cached_property
    def _holes_on(self) -> Callable[[Span], list[Span]]:
        """Several actions ask about the cursor's line, and none needs the rest of the file."""
        return lru_cache(1)(partial(holes_in, self.snapshot.text))

    def holes_near(self, selection: Span) -> list[Span]:
        """Those that the selection touches, or else the nearest on its lines."""
        snapshot = self.snapshot
        first, last = (snapshot.line(snapshot.position(at).line) for at in astuple(selection))
        lines = Span(first.start, last.stop)
        if "holes" in vars(self):  # The whole text has been scanned already.
            holes = [
                hole
                for hole in self.holes_touching(lines)
                if lines.start <= hole.start < lines.stop
            ]
        else:
            holes = self._holes_on(lines)
        touched = [hole for hole in holes if hole.touches(selection)]
        return touched or sorted(holes, key=lambda hole: abs(hole.start - selection.start))[:1]
