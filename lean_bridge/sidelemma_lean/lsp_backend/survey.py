"""Whole files: what each declaration rests on, and how a completion compares with its original."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sidelemma_lean.backend import Comparison, Footing, Judgement, Rejection
from sidelemma_lean.declarations import Declaration, Support
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lsp_backend import gate, printing
from sidelemma_lean.lsp_backend.audit import footing, named
from sidelemma_lean.lsp_backend.commands import THEOREMS, commands
from sidelemma_lean.lsp_backend.printing import SORRY, Declared, shown
from sidelemma_lean.lsp_backend.server import Server
from sidelemma_lean.source.text import Snapshot, Span

_ELSEWHERE = "another declaration"


@dataclass(frozen=True)
class _Survey:
    snapshot: Snapshot
    """With names for its examples."""
    declared: Mapping[str, Declared]
    axioms: Mapping[str, frozenset[str]]
    is_whole: bool

    @classmethod
    async def of(cls, server: Server, snapshot: Snapshot) -> "_Survey":
        text = named(snapshot, 0, len(snapshot.text))
        found = await printing.declared(server, text)
        known = {one.name: one for one in found if one.name}
        axioms = await printing.axioms_of(server, text, [*known])
        return cls(text, known, axioms, len(known) == len(found))

    def has_sorry(self, name: str) -> bool:
        command = self.declared[name].command
        is_written = command.holes or any(SORRY in token.text for token in command.tokens)
        return SORRY in self.axioms[name] and bool(is_written)

    def footing(self, name: str, is_new: bool = False) -> Footing:
        if name not in self.declared:
            return footing([SORRY], shown(name))
        return footing(
            self.axioms[name], shown(name) if is_new or self.has_sorry(name) else _ELSEWHERE
        )

    def line(self, name: str) -> int:
        """In the text as it was given: each example before it has gained a line."""
        start = self.declared[name].token.span.start
        return self.snapshot.position(start).line - self.snapshot.text.count(
            "def _example_", 0, start - 4
        )


async def judge(server: Server, before: Snapshot, after: Snapshot) -> Judgement | Rejection:
    if reason := (
        gate.distrust(before.text, server.setup)
        or gate.distrust(after.text, server.setup)
        or gate.new_means(before.text, after.text)
    ):
        return Rejection(reason)
    new = await _Survey.of(server, after)
    old = await _Survey.of(server, before)
    unusual = sorted(frozenset().union(*new.axioms.values()) - {SORRY})
    meant = await printing.meanings(server, old.snapshot, [*old.declared, *unusual])
    if not (new.is_whole or not old.is_whole):
        return Rejection(f"a declaration has left no constant, {gate.WHY}")
    changed = await printing.changes(server, meant, new.snapshot)
    stated = {name for name, text in meant.items() if _kind(text) == "axiom"}
    # Lean turns a declaration that the kernel rejected into an axiom.
    stated -= {
        name for name, one in old.declared.items() if one.command.heads[0][0].text != "axiom"
    }
    return Judgement(tuple(_comparisons(old, new, meant, changed)), frozenset(unusual) - stated)


def _kind(printed: str) -> str:
    return next(word for word in printed.split() if word not in ("private", "protected"))


def _comparisons(
    old: _Survey, new: _Survey, meant: Mapping[str, str], changed: Mapping[str, str]
) -> Iterator[Comparison]:
    nothing = footing([])
    for name in old.declared:
        yield Comparison(
            shown(name),
            old.line(name),
            was_open=old.has_sorry(name),
            is_unsafe=_kind(meant.get(name, "unsafe")) == "unsafe",
            change=changed.get(name),
            before=old.footing(name),
            after=new.footing(name),
        )
    for name in changed.keys() - old.declared.keys():
        yield Comparison(shown(name), None, False, False, changed[name], nothing, nothing)
    for name in new.declared.keys() - old.declared.keys():
        yield Comparison(shown(name), None, False, False, None, nothing, new.footing(name, True))


async def inspect(server: Server, snapshot: Snapshot, within: Span) -> list[Declaration]:
    """Lean says only that there is a sorry somewhere beneath, so which is guessed from the text."""
    wanted = [c for c in commands(snapshot.text) if c.heads and c.span.start <= within.stop]
    if not wanted:
        return []
    stop = wanted[-1].span.stop
    if reason := gate.distrust(snapshot.text[:stop], server.setup):
        raise SidelemmaError(f"{snapshot.path}: {reason}.")
    text = named(snapshot, 0, stop)
    errors = [report for report in await server.load(text) if report.is_error]
    found = [d for d in await printing.declared(server, text) if d.token in _names(d)]
    axioms = await printing.axioms_of(server, text, [one.name for one in found if one.name])
    heads = [(command, *head) for command in wanted for head in command.heads]
    declarations: list[Declaration] = []
    for (command, word, token), one in zip(heads, found, strict=True):
        rests = footing(axioms.get(one.name or "", [SORRY]))
        has_errors = any(error.is_in(one.command.span) for error in errors)
        has_sorry = bool(rests.sorries and (command.holes or has_errors))
        cited = {part for t in command.tokens for part in t.text.split(".")}
        beneath = _open_among(snapshot, declarations, cited) if rests.sorries else ()
        is_unexplained = rests.sorries and not (has_sorry or beneath)
        declarations.append(
            Declaration(
                name=shown(one.name or token.text),
                span=command.span,
                name_span=token.span,
                is_theorem=word.text in THEOREMS,
                is_unsafe=any(t.text == "unsafe" for t in command.outer),
                has_errors=has_errors,
                has_sorry=has_sorry,
                failure=None,
                sorries=(Support(SORRY, None, None),) if is_unexplained else beneath,
                axioms=tuple(Support(name, None, None) for name in sorted(rests.axioms)),
                native=tuple(Support(name, None, None) for name in sorted(rests.native)),
            )
        )
    return declarations


def _names(one: Declared) -> list[object]:
    return [name for _, name in one.command.heads]


def _open_among(
    snapshot: Snapshot, earlier: Sequence[Declaration], cited: set[str]
) -> tuple[Support, ...]:
    found: list[Support] = []
    for one in (one for one in earlier if one.name.rpartition(".")[2] in cited):
        own = Support(one.name, snapshot.path, snapshot.position(one.name_span.start))
        found += [*[own] * one.has_sorry, *one.sorries]
    return tuple(dict.fromkeys(found))
