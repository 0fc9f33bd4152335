"""One tactic in place of the rest of a block."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sidelemma.edits.listings import filled_list
from sidelemma.edits.shortening.lemmas import needed
from sidelemma.edits.shortening.trials import Place, Trials
from sidelemma_lean.backend import Tactic
from sidelemma_lean.source.style import size
from sidelemma_lean.source.text import Edit, Span

_BARE = ("rfl", "assumption", "omega", "trivial", "simp", "grind", "simp_all", "solve_by_elim")
_FROM_LIBRARIES = ("ring", "norm_num", "positivity", "linarith", "gcongr", "aesop")
"""Where one is not imported, it fails at once."""
_FOR_TERMS = ("omega", "simp", "grind", "simp_all")
_WITH_LEMMAS = (
    ("grind", (), ""),
    ("simp", ("*",), ""),
    ("simp_all", (), ""),
    ("simp", ("*",), " <;> omega"),
    ("solve_by_elim", (), ""),
)
"""Each with what its list has beside the lemmas, and with what follows it."""
_LONG_SHOTS = (("simp_all", (), " <;> omega"), ("simp_all", (), " <;> grind"))
_MOST_LEMMAS = 16
_LONG = 80
"""Tokens."""
_LEAST_SAVING = 2
"""Tokens. `exact h` is better left as it is."""
_FAILURES = 2
"""In a row, from the end of a block. Earlier steps are then taken to be needed."""
_BRANCHING = ("induction", "cases", "fun_induction", "fun_cases")
_CASES = ("·", "case", "next")
_UNFOLDING = ("simpLemma", "rwRule", "grindLemma", "unfold", "funInduction", "funCases")


@dataclass
class Closer:
    trials: Trials
    is_thorough: bool = False
    _for_grind: dict[str, bool] = field(default_factory=dict)

    def _may_use(self, tactic: str) -> bool:
        return not set(tactic.split()) & set(self.trials.bounds.avoided)

    @cached_property
    def _unfolded(self) -> set[int]:
        """The places at which a tactic is told to unfold what starts there."""
        return {part.span.start for one in self.trials.tree.find(*_UNFOLDING) for part in one.parts}

    def _cited(self, span: Span) -> list[str]:
        names = [
            one.name
            for one in self.trials.anatomy.citations
            if span.covers(one.span) and (one.is_theorem or one.span.start in self._unfolded)
        ]
        return [*dict.fromkeys(names)]

    async def _lemmas_for(self, tactic: str, step: Tactic, names: Sequence[str]) -> list[str]:
        """`grind` refuses a lemma that has no pattern, and warns of one that it has already."""
        for name in (name for name in names if tactic == "grind" and name not in self._for_grind):
            probe = f"have : True := by grind [{name}]"
            probe = f"(fun _ : True => ?_) (by grind [{name}])" if step.is_term else probe
            self._for_grind[name] = bool(await self.trials.run(step, probe, 2_000))
        return [name for name in names if tactic != "grind" or self._for_grind[name]]

    async def _with_list(
        self, place: Place, span: Span, head: str, lemmas: Sequence[str], tail: str = ""
    ) -> bool:
        """If it holds, it keeps only the lemmas that it needs."""

        def edit(names: Sequence[str]) -> Edit:
            return Edit(span, filled_list(self.trials.snapshot, span.start, head, names) + tail)

        if not await self.trials.holds(place, edit(lemmas), _LEAST_SAVING):
            return False
        await needed(lemmas, lambda fewer: self.trials.holds(place, edit(fewer)))
        return True

    async def _closes(self, place: Place, span: Span, lead: str, bare: Sequence[str]) -> bool:
        if size(self.trials.text(span)) <= _LEAST_SAVING:
            return False
        for tactic in filter(self._may_use, bare):
            if await self._with_list(place, span, lead + tactic, ()):
                return True
        whole = Span(self.trials.theorem.value or 0, self.trials.theorem.stop)
        lists = [self._cited(one) for one in (span, whole)[: 1 + self.is_thorough]]
        forms = (*_WITH_LEMMAS, *_LONG_SHOTS) if self.is_thorough else _WITH_LEMMAS
        for cited, (tactic, own, tail) in itertools.product(lists, forms):
            if len(cited) > _MOST_LEMMAS or not self._may_use(tactic + tail):
                continue
            tail = tail if "<;>" in lead else tail.replace(" <;>", ";")  # Linters object otherwise.
            lemmas = [*await self._lemmas_for(tactic, place.step, cited), *own]
            if (lemmas or tail) and await self._with_list(place, span, lead + tactic, lemmas, tail):
                return True
        return False

    async def proves(self, place: Place, term: Span) -> bool:
        """A tactic takes the place of this term within the step."""
        if await self.trials.holds(place, Edit(term, "rfl")):
            return True
        return await self._closes(place, term, "by ", _FOR_TERMS)

    def _branches(self, place: Place) -> list[str]:
        """What closes one of its cases on one line, the longest first."""
        inner = (block[0].span for block in self.trials.blocks if block)
        texts = (self.trials.text(span) for span in inner if place.span.covers(span))
        lines = {text for text in texts if "\n" not in text and ";" not in text}
        return sorted(lines, key=lambda line: (-len(line), line))[:3]

    def _opening(self, place: Place) -> str | None:
        """The step without its cases, if it has any."""
        step = self.trials.node(place.step)
        if place.step.goals > 1:
            return None
        if step.keyword in _BRANCHING:
            head = [piece for piece in step.pieces if piece.kind != "inductionAlts"]
            text = step.source[Span(step.span.start, head[-1].span.stop)]
            return None if "\n" in text else text
        if step.kind == "match" and len(step.parts) == 2 and step.parts[0].text.isidentifier():
            return f"cases {step.parts[0].text}"
        text = step.text
        return text if place.later and place.later[0].goals > 1 and "\n" not in text else None

    async def _replaces(self, place: Place) -> bool:
        by, bare = "by " if place.step.is_term else "", (*_BARE, *_FROM_LIBRARIES)
        lead = f"{by}all_goals " if place.step.goals > 1 else by
        if await self._closes(place, place.span, lead, bare):
            return True
        if not (opening := self._opening(place)):
            return False
        if not by:
            found = await self.trials.run(
                place.step, opening, self.trials.anatomy.heartbeats + 1_000
            )
            if not any(trial.goals > 1 for trial in found):
                return False
        each = (*_BARE, *self._branches(place))
        is_repeated = opening == "split" and self.is_thorough
        for one in (opening, "(repeat' split)") if is_repeated else (opening,):
            if await self._closes(place, place.span, f"{by}{one} <;> ", each):
                return True
        return False

    async def close(self, block: Sequence[Place]) -> None:
        if self.trials.is_gone(block[0].span) or await self._replaces(block[0]):
            return
        failures = 0
        for before, place in reversed([*itertools.pairwise(block)]):
            if self.trials.node(before.step).keyword in _CASES:  # Its siblings keep their form.
                continue
            if failures < _FAILURES or self._opening(place):
                failures = 0 if await self._replaces(place) else failures + (place.step.goals == 1)


async def close_blocks(trials: Trials, is_thorough: bool = False) -> None:
    """Long blocks come last: they seldom close at once, and failing on them is slow."""

    def promise(block: Sequence[Place]) -> int:
        return -length if (length := size(trials.text(block[0].span))) <= _LONG else length

    closer = Closer(trials, is_thorough)
    for block in sorted(filter(None, trials.blocks), key=promise):
        await closer.close(block)
