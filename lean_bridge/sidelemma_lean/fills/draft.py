"""A proof in the making: a script and new lemmas for a hole, any of which may have holes."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from sidelemma_lean.backend import Fill, Hole, proof_text
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.text import Edit, Snapshot, Span

_NAME = re.compile(r"\b(?:theorem|def) ((?:«[^»]*»|[^\s:({\[⦃])+)")
_FOR_EACH_GOAL = re.compile(r"(?P<lead>[ ·]*)(?P<step>\S.*?) +<;> +")
_OPENS_MORE = re.compile(r"\bby\b|=>|(?<!<);")


def word(name: str) -> re.Pattern[str]:
    """Matches the last part of a name, however it is qualified."""
    return re.compile(rf"(?<![\w'!?]){re.escape(name.rpartition('.')[2])}(?![\w'!?])")


def name_of(lemma: str) -> str:
    """Only for the text of a declaration that we have put together."""
    found = _NAME.search(without_comments(lemma))
    return found[1].rstrip(".") if found else ""


def is_definition(lemma: str) -> bool:
    return bool((found := _NAME.search(without_comments(lemma))) and found[0].startswith("def"))


def is_private(lemma: str) -> bool:
    code = without_comments(lemma)
    return bool((found := _NAME.search(code)) and "private" in code[: found.start()].split())


@dataclass(frozen=True)
class Draft:
    hole: Hole
    pieces: tuple[str, ...]
    """The lemmas, then the indented script: each exactly as it stands in `snapshot`."""

    @classmethod
    def of(cls, hole: Hole, script: str, lemmas: Iterable[str] = ()) -> "Draft":
        return cls(hole, (*lemmas, textwrap.indent(script, "  ")))

    @property
    def script(self) -> str:
        return textwrap.dedent(self.pieces[-1]).strip("\n")

    @property
    def lemmas(self) -> tuple[str, ...]:
        return self.pieces[:-1]

    @property
    def text(self) -> str:
        return proof_text(self.lemmas, self.script)

    @property
    def is_blank(self) -> bool:
        """It is no more than the hole was."""
        return self.script == "sorry" and not self.lemmas

    @property
    def _opening(self) -> str:
        """Inside these brackets, no indentation around the hole matters, and no goal leaks out."""
        if self.hole.is_in_grind:
            return "(tactic => {\n"
        return "({\n" if self.hole.is_tactic else "(by {\n"

    @cached_property
    def fill(self) -> Fill:
        edit = Edit(self.hole.span, f"{self._opening}{self.pieces[-1]}\n}})")
        return Fill(self.hole, edit, "".join(lemma + "\n\n" for lemma in self.lemmas))

    @property
    def snapshot(self) -> Snapshot:
        return self.fill.result

    @cached_property
    def spans(self) -> list[Span]:
        """Of the pieces, in `snapshot`."""
        lengths = [len(lemma) + 2 for lemma in self.lemmas]
        starts = list(accumulate(lengths, initial=self.hole.command.start))
        starts[-1] += self.hole.span.start - self.hole.command.start + len(self._opening)
        return [Span(at, at + len(piece)) for at, piece in zip(starts, self.pieces, strict=True)]

    @property
    def extent(self) -> Span:
        return Span(self.spans[0].start, self.spans[-1].stop)

    def piece_at(self, offset: int) -> int | None:
        return next(
            (i for i, span in enumerate(self.spans) if span.touches(Span(offset, offset))), None
        )

    def edited(self, edits: Iterable[Edit]) -> "Draft":
        """Edits of `snapshot` that stay inside one piece. Of two that overlap, the outer counts."""
        pieces = list(self.pieces)
        kept: list[Edit] = []
        for edit in sorted(edits, key=lambda edit: (edit.span.start, -edit.span.stop)):
            if not kept or kept[-1].span.stop < edit.span.start:
                kept.append(edit)
        for edit in reversed(kept):
            index = self.piece_at(edit.span.start)
            if index is not None and index == self.piece_at(edit.span.stop):
                start, text = self.spans[index].start, pieces[index]
                head, tail = text[: edit.span.start - start], text[edit.span.stop - start :]
                pieces[index] = head + edit.text + tail
        return replace(self, pieces=tuple(pieces))

    def filled(self, edit: Edit, lemmas: tuple[str, ...]) -> "Draft":
        """With one of its own holes filled, and the lemmas for that before the hole's piece."""
        index, pieces = self.piece_at(edit.span.stop), self.edited([edit]).pieces
        assert index is not None
        return replace(self, pieces=pieces[:index] + lemmas + pieces[index:])

    def with_bullets(self, hole: Hole) -> "Draft":
        """A line `step <;> sorry` becomes the step, and a bullet with a sorry for each goal."""
        line = self.snapshot.line(self.snapshot.position(hole.span.start).line)
        found = _FOR_EACH_GOAL.fullmatch(self.snapshot.text, line.start, hole.span.start)
        if not found or _OPENS_MORE.search(found["step"]) or hole.span.stop != line.stop:
            return self
        bullets = f"\n{' ' * len(found['lead'])}· sorry" * hole.goals
        return self.edited([Edit(Span(found.end("step"), hole.span.stop), bullets)])

    def replaced(self, index: int, piece: str) -> "Draft":
        return replace(self, pieces=(*self.pieces[:index], piece, *self.pieces[index + 1 :]))

    def renamed(self, old: str, new: str) -> "Draft":
        last = new.rpartition(".")[2]
        return replace(self, pieces=tuple(last.join(word(old).split(p)) for p in self.pieces))

    def without(self, lemmas: Iterable[int]) -> "Draft":
        gone = set(lemmas)
        return replace(self, pieces=tuple(p for i, p in enumerate(self.pieces) if i not in gone))

    def pruned(self) -> "Draft":
        """Without the lemmas that nothing uses. While there is a hole, any lemma above it may."""
        kept = [self.pieces[-1]]
        for lemma in reversed(self.lemmas):
            below = Snapshot(self.snapshot.path, "\n".join(kept))
            if below.possible_holes or word(name_of(lemma)).search(below.text):
                kept.insert(0, lemma)
        return replace(self, pieces=tuple(kept))
