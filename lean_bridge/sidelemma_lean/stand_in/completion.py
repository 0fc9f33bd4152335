"""How a completed file compares with its original."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from sidelemma_lean.backend import Assumptions, Comparison, Judgement, Rejection
from sidelemma_lean.fallback import gate
from sidelemma_lean.source.text import Snapshot
from sidelemma_lean.stand_in import printing
from sidelemma_lean.stand_in.audit import assumptions
from sidelemma_lean.stand_in.printing import SORRY, Declared, named, shown
from sidelemma_lean.stand_in.server import LeanServer

_ELSEWHERE = "another declaration"


@dataclass(frozen=True)
class _Version:
    snapshot: Snapshot
    """With names for its examples."""
    declared: Mapping[str, Declared]
    axioms: Mapping[str, frozenset[str]]
    is_whole: bool

    @classmethod
    async def of(cls, server: LeanServer, snapshot: Snapshot) -> "_Version":
        text, found = named(snapshot), await printing.declared(server, snapshot)
        known = {one.name: one for one in found if one.name}
        axioms = await printing.axioms_of(server, text, [*known])
        return cls(text, known, axioms, len(known) == len(found))

    def has_sorry(self, name: str) -> bool:
        command = self.declared[name].command
        is_written = command.holes or any(SORRY in token.text for token in command.tokens)
        return SORRY in self.axioms[name] and bool(is_written)

    def assumptions(self, name: str, is_new: bool = False) -> Assumptions:
        if name not in self.declared:
            return assumptions([SORRY], shown(name))
        return assumptions(
            self.axioms[name], shown(name) if is_new or self.has_sorry(name) else _ELSEWHERE
        )


async def judge(server: LeanServer, before: Snapshot, after: Snapshot) -> Judgement | Rejection:
    if reason := (
        gate.distrust(before.text, server.setup)
        or gate.distrust(after.text, server.setup)
        or gate.new_means(before.text, after.text)
    ):
        return Rejection(reason)
    new = await _Version.of(server, after)
    old = await _Version.of(server, before)
    unusual = sorted(frozenset().union(*new.axioms.values()) - {SORRY})
    meant = (await printing.printed(server, old.snapshot, [*old.declared, *unusual])).texts
    if not (new.is_whole or not old.is_whole):
        return Rejection(f"a declaration has left no constant, {gate.WHY}")
    changed = await printing.changes(server, meant, new.snapshot)
    stated = {name for name, text in meant.items() if _kind(text) == "axiom"}
    # Lean turns a declaration that the kernel rejected into an axiom.
    stated -= {
        name for name, one in old.declared.items() if one.command.heads[0][0].text != "axiom"
    }
    comparisons = tuple(_comparisons(before, old, new, meant, changed))
    return Judgement(comparisons, frozenset(unusual) - stated, is_replayed=False)


def _kind(printed: str) -> str:
    return next(word for word in printed.split() if word not in ("private", "protected"))


def _comparisons(
    before: Snapshot,
    old: _Version,
    new: _Version,
    meant: Mapping[str, str],
    changed: Mapping[str, str],
) -> Iterator[Comparison]:
    nothing = assumptions([])
    for name in old.declared:
        yield Comparison(
            shown(name),
            before.position(old.declared[name].token.span.start).line,
            was_open=old.has_sorry(name),
            is_unsafe=_kind(meant.get(name, "unsafe")) == "unsafe",
            change=changed.get(name),
            before=old.assumptions(name),
            after=new.assumptions(name),
        )
    added = partial(Comparison, line=None, was_open=False, is_unsafe=False, before=nothing)
    for name in changed.keys() - old.declared.keys():
        yield added(shown(name), change=changed[name], after=nothing)
    for name in new.declared.keys() - old.declared.keys():
        yield added(shown(name), change=None, after=new.assumptions(name, is_new=True))
