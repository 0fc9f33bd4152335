"""One-line proofs to try in place of a search, made from the goal's printed form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sidelemma_lean.source.commands import commands
from sidelemma_lean.source.lexer import NAME
from sidelemma_lean.source.text import Snapshot

_RELATION = re.compile(r"[=≠<>≤≥∈∉∣∧∨↔¬∀∃⊆]|\b(?:True|False)\b")
_NOT_DATA = re.compile(r"→|\b(?:Type|Sort|Prop)\b")
_MOST_DEFINITIONS, _MOST_VARIABLES = 8, 4


@dataclass(frozen=True)
class Local:
    name: str
    type: str

    @property
    def is_hypothesis(self) -> bool:
        return bool(_RELATION.search(self.type.partition(":=")[0]))


def locals_of(goal: str) -> list[Local]:
    lines = re.sub(r"\n +", " ", goal.partition("⊢")[0]).split("\n")
    entries = (line.partition(" : ") for line in lines)
    return [
        Local(name, kind)
        for names, _, kind in entries
        if kind
        for name in re.findall(r"(?:«[^»]*»|\S)+", names)
    ]


def definitions_for(goal: str, above: Snapshot) -> list[str]:
    """Those of the file that the goal leads to, under the names by which it is written there."""
    known = {
        name.text.rpartition(".")[2]: (name.text, command)
        for command in commands(above.text)
        for word, name in command.heads
        if word.text in ("def", "abbrev") and not command.holes
    }
    found: dict[str, str] = {}
    waiting = NAME.findall(goal)
    for used in waiting:
        for part in (part for part in used.split(".") if part in known and part not in found):
            written, command = known[part]
            found[part] = used if used.endswith(f".{written}") else written
            waiting += [token.text for token in command.tokens]
    return [*found.values()][:_MOST_DEFINITIONS]


def scripts(goal: str, definitions: Sequence[str], tactics: Sequence[str]) -> Iterator[str]:
    """One that this toolchain does not have is a syntax error, and so fails like any other."""
    lemmas = f" [{', '.join(definitions)}]" if definitions else ""
    simp, grind = f"simp_all{lemmas}", f"grind{lemmas}"
    yield from (simp, grind, f"{simp} <;> omega", "trivial")
    finishers = (simp, grind, f"{simp} <;> omega", *tactics)
    yield from (f"{start} <;> omega" for start in ("intros", "constructor", "split"))
    data = [one for one in locals_of(goal) if not (one.is_hypothesis or _NOT_DATA.search(one.type))]
    named = [one.name for one in data if "✝" not in one.name]
    for one in [one for one in data if not one.name.startswith("inst")][:_MOST_VARIABLES]:
        target = one.name if one.name in named else f"‹{one.type}›"
        others = " ".join(name for name in named if name != one.name)
        starts = [f"induction {target}"]
        if others:
            starts.append(f"induction {target} generalizing {others}")
        yield from (f"{start} <;> {finish}" for start in starts for finish in finishers)
        yield f"cases {target} <;> rfl"
    for start in (*(f"fun_induction {name}" for name in definitions), "intros", "constructor"):
        yield from (f"{start} <;> {finish}" for finish in finishers)
    yield f"solve | rfl | omega | decide | {simp} | {grind}"
