"""The AND-OR graph: a goal is proved by any one reduction, which needs all of its lemmas."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sidelemma_lean.backend import Hole
from sidelemma_lean.fills.draft import name_of, word
from sidelemma_lean.fills.layout import with_proof
from sidelemma_lean.source.comments import without_comments


@dataclass(frozen=True)
class Lemma:
    """A declaration that is to stand above the hole's own. No two in a graph have one name."""

    name: str
    text: str = field(compare=False)
    """Finished, though perhaps from other lemmas; or with `hole` as its whole proof."""
    hole: Hole | None = field(default=None, compare=False)
    """In the text of the sketch that proposed it, where the lemmas before it can be used."""
    fingerprint: str = field(default="", compare=False)
    guidance: str = field(default="", compare=False)
    """The informal blueprint that it is part of."""


Node = Lemma | None
"""None is the root: the hole itself."""


@dataclass(frozen=True)
class Reduction:
    """A script that Lean has seen close a goal, given these lemmas. A direct proof needs none."""

    script: str
    lemmas: tuple[Lemma, ...] = ()
    offered: tuple[Lemma, ...] = ()
    """All of a sketch's lemmas. The anticipatory ones, which it does not use, never block it."""


@dataclass(frozen=True)
class ProofText:
    script: str
    lemmas: tuple[str, ...] = ()
    """Whole declarations, each after those that it uses."""
    is_blueprint: bool = False
    is_skeleton: bool = False
    """The script may have sorries."""


class Graph:
    def __init__(self) -> None:
        self._mentions: dict[Lemma, tuple[Lemma, ...]] = {}
        self._reductions: dict[Node, list[Reduction]] = {}
        self._proofs: dict[Lemma, Reduction] = {}
        self.failed: dict[Lemma, str] = {}
        """Each with what went wrong, for the goal that needed it."""
        self.root_fingerprints: frozenset[str] = frozenset()

    @property
    def lemmas(self) -> tuple[Lemma, ...]:
        return tuple(self._mentions)

    def mentioned_in(self, text: str) -> tuple[Lemma, ...]:
        """New lemmas have no attributes, so a proof can use one only by its name."""
        code = without_comments(text)
        return tuple(lemma for lemma in self._mentions if word(lemma.name).search(code))

    def enter(self, lemma: Lemma) -> None:
        if lemma in self._mentions:
            return
        self._mentions[lemma] = used = self.mentioned_in(lemma.text)
        if lemma.hole is None:
            self.add(lemma, reduction := Reduction("", used))
            if all(map(self.is_proved, used)):
                self.settle(lemma, reduction)

    def reduction(self, script: str, helpers: Iterable[str] = ()) -> Reduction:
        """For a script that comes with finished theorems of its own."""
        for text in helpers:
            self.enter(Lemma(name_of(text), text))
        return Reduction(script, self.mentioned_in(script))

    def reductions_of(self, node: Node) -> tuple[Reduction, ...]:
        return tuple(self._reductions.get(node, ()))

    def add(self, node: Node, reduction: Reduction) -> bool:
        """Refuses a reduction that is known, or that would make `node` depend on itself."""
        known = self._reductions.setdefault(node, [])
        if reduction in known or any(self.leads_to(lemma, node) for lemma in reduction.lemmas):
            return False
        known.append(reduction)
        return True

    def leads_to(self, start: Lemma, end: Node) -> bool:
        seen, pending = {start}, [start]
        while pending:
            for reduction in self.reductions_of(pending.pop()):
                fresh = [lemma for lemma in reduction.lemmas if lemma not in seen]
                seen.update(fresh)
                pending += fresh
        return end in seen

    def is_proved(self, lemma: Lemma) -> bool:
        return lemma in self._proofs

    def settle(self, lemma: Lemma, reduction: Reduction) -> None:
        """Record the proof of a lemma. The first one stays: refinement is monotone."""
        assert all(map(self.is_proved, reduction.lemmas))
        self._proofs.setdefault(lemma, reduction)
        self.failed.pop(lemma, None)

    def furthest(self, node: Node) -> Reduction | None:
        """Its proof; or else the reduction with the least failure, and then the most done."""

        def promise(reduction: Reduction) -> tuple[int, float]:
            done = sum(map(self.is_proved, reduction.lemmas)) / (len(reduction.lemmas) or 1)
            return -sum(lemma in self.failed for lemma in reduction.lemmas), done

        proof = self._proofs.get(node) if node else None
        return proof or max(self.reductions_of(node), key=promise, default=None)

    def solution(self, reduction: Reduction) -> ProofText:
        """A lemma that is not proved is written as far as it has got."""
        lemmas = tuple(self._texts(self._parts(reduction), set()))
        is_blueprint = any(r.offered for known in self._reductions.values() for r in known)
        return ProofText(reduction.script, lemmas, is_blueprint)

    def _parts(self, reduction: Reduction) -> tuple[Lemma, ...]:
        is_finished = all(map(self.is_proved, reduction.lemmas))
        offered = (one for one in reduction.offered if not is_finished or one in reduction.lemmas)
        return (*offered, *reduction.lemmas)

    def _texts(self, lemmas: Iterable[Lemma], seen: set[Lemma]) -> Iterator[str]:
        for lemma in (lemma for lemma in lemmas if lemma not in seen):
            seen.add(lemma)
            reduction = self.furthest(lemma)
            parts = self._parts(reduction) if reduction else ()
            yield from self._texts([*self._mentions.get(lemma, ()), *parts], seen)
            yield (
                with_proof(lemma.text, reduction.script) if reduction and lemma.hole else lemma.text
            )

    def check_invariants(self) -> None:
        for node, reductions in self._reductions.items():
            assert not any(self.leads_to(one, node) for r in reductions for one in r.lemmas)
        earlier: set[Lemma] = set()
        for lemma, proof in self._proofs.items():
            assert proof in self._reductions[lemma] and earlier.issuperset(proof.lemmas)
            earlier.add(lemma)
        assert not self.failed.keys() & earlier
