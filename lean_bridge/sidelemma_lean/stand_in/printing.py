"""What `#print` tells of a file's declarations: their names, meanings and axioms."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pygls.uris import to_fs_path

from sidelemma_lean.backend.declarations import Support
from sidelemma_lean.lake.paths import real
from sidelemma_lean.source.commands import Command, commands
from sidelemma_lean.source.header import header_of
from sidelemma_lean.source.lexer import NAME, Token
from sidelemma_lean.source.text import Edit, Position, Snapshot
from sidelemma_lean.stand_in import importing
from sidelemma_lean.stand_in.server import LeanServer

SORRY = "sorryAx"
_PLAIN = "set_option pp.all true in set_option pp.deepTerms true in "
_WITHOUT_PROOFS = (
    f"{_PLAIN}set_option pp.proofs false in set_option pp.proofs.threshold 0 in "
    "set_option pp.maxSteps 100000000 in "
)
"""A term is printed whole and with no notation, and `⋯` then stands only for a proof."""
_WITH_PROOFS = f"{_PLAIN}set_option pp.maxSteps 100000 in "
"""A proof can be huge once it is unshared, so its end may be left out."""
_HAS_NO_AXIOMS = "Nat.add_comm"
_BINDERS = re.compile(r"[({\[⦃]([^(){}\[\]⦃:]+) : |\b(?:let|have) (\S+) :")
_PANIC_PLACE = re.compile(r'(panicWithPos[^"]*)(?:"[^"]*"\s+)+(?:\(@OfNat[^"]*?\)\)\)\s+){2}')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_PRIVATE = re.compile(r"_private\.(?:«[^»]*»|[^\s«])*?\.0\.")
_EXAMPLE = re.compile(r"(?:^|\.)_example(?:_\d+)?(?:\.|$)")
_ATTRIBUTES = re.compile(r"^@\[.*?\] ")
_AXIOMS = re.compile(r"'.*' (?:does not depend on any axioms|depends on axioms: \[(.*)\])\s*", re.S)
_WORD = re.compile(
    rf'@?{NAME.pattern}(?:\.0\.{NAME.pattern})?(?:\.\{{[^}}]*\}})?|"(?:[^"\\]|\\.)*"|\S'
)
_GENERATED_PROOF = re.compile(r"\._proof_\d")


def shown(name: str) -> str:
    plain = re.sub(r"«(\w+)_external:[^»]*»", r"\1", _PRIVATE.sub("", name))
    return "example" if _EXAMPLE.search(name) else plain


def is_native(axiom: str) -> bool:
    return "._native." in axiom or axiom.startswith(("Lean.ofReduce", "Lean.trustCompiler"))


@dataclass(frozen=True)
class Declared:
    name: str | None
    """None if Lean has kept no constant."""
    command: Command
    token: Token


def naming_examples(text: str, among: Iterable[Command]) -> list[Edit]:
    """An example leaves no constant to ask about. All other text keeps its column."""
    words = [w for c in commands(text) for w, _ in c.heads if w.text == "example"]
    wanted = {word for command in among for word, _ in command.heads}
    return [
        Edit(word.span, f"def _example_{number}\n{' ' * (word.column + len(word.text))}")
        for number, word in enumerate(words)
        if word in wanted
    ]


def named(snapshot: Snapshot, start: int = 0) -> Snapshot:
    """With names for the examples from `start` on."""
    later = (command for command in commands(snapshot.text) if command.span.start >= start)
    return snapshot.apply(naming_examples(snapshot.text, later))


async def declared(server: LeanServer, snapshot: Snapshot, start: int = 0) -> list[Declared]:
    """By the commands from `start` on. An example has the name that `named` gives it."""
    wanted = [command for command in commands(snapshot.text) if command.span.start >= start]
    naming = naming_examples(snapshot.text, wanted)
    text = snapshot.apply(naming)

    async def name_at(token: Token) -> str | None:
        at = token.span.stop - 1 + sum(edit.growth for edit in naming if edit.span < token.span)
        hover = await server.about(text, at, "textDocument/hover")
        found = hover and re.match(rf"```lean\n@?({NAME.pattern})", hover["contents"]["value"])
        return found[1] if found else None

    found = []
    for command in wanted:
        own = [Declared(await name_at(token), command, token) for _, token in command.heads]
        parents = tuple(f"{one.name}." for one in own)
        for token in command.helpers if own else ():
            name = await name_at(token)
            if name and name.startswith(parents) and name not in (one.name for one in own):
                own.append(Declared(name, command, token))
        found += own
    return found


async def axioms_of(
    server: LeanServer, snapshot: Snapshot, names: Sequence[str]
) -> dict[str, frozenset[str]]:
    """A name that Lean does not know counts as a sorry."""
    asked = [f"{_PLAIN}#print axioms _root_.{name}" for name in [_HAS_NO_AXIOMS, *names]]
    control, *answers = await server.answers(snapshot, asked)
    if names and header_of(snapshot.text)["isModule"] and "does not" not in (control or ""):
        answers = await importing.axiom_answers(server, snapshot, names, _PLAIN)
    found = {}
    for name, answer in zip(names, answers, strict=True):
        listed = _AXIOMS.fullmatch(answer or "")
        plain = re.sub(r"\.\{[^}]*\}", "", _PRIVATE.sub("", listed[1] or "")) if listed else SORRY
        found[name] = frozenset(re.findall(r"(?:«[^»]*»|[^\s,])+", plain))
    return found


async def _printed(
    server: LeanServer, snapshot: Snapshot, names: Sequence[str], options: str = _WITHOUT_PROOFS
) -> list[str | None]:
    answers = await server.answers(snapshot, [f"{options}#print _root_.{name}" for name in names])
    return [answer and _ATTRIBUTES.sub("", answer) for answer in answers]


async def _imported(
    server: LeanServer, snapshot: Snapshot, names: Sequence[str]
) -> dict[str, Support]:
    lines = [f"\n\n#print _root_.{name}" for name in names]
    asking = replace(snapshot, text=snapshot.text + "".join(lines))
    found, at = {}, len(snapshot.text)
    for name, line in zip(names, lines, strict=True):
        at += len(line)
        for place in await server.about(asking, at - 1, "textDocument/definition") or []:
            file, start = Path(to_fs_path(place["targetUri"]) or ""), place["targetRange"]["start"]
            if real(file) != real(snapshot.path):
                found[name] = Support(name, file, Position(start["line"] + 1, 1))
    return found


def bound_in(printed: str) -> list[str]:
    groups = _BINDERS.findall(_STRING.sub("", printed))
    return [*dict.fromkeys(name for group in groups for name in "".join(group).split())]


def names_in(printed: str) -> list[str]:
    return [*dict.fromkeys(NAME.findall(_PRIVATE.sub("", _STRING.sub("", printed))))]


@dataclass(frozen=True)
class Printed:
    """Some constants, and all in the same file that they lead to."""

    texts: dict[str, str]
    imported: dict[str, Support]
    """The constants of other files that those mention."""


async def printed(
    server: LeanServer,
    snapshot: Snapshot,
    names: Sequence[str],
    *,
    with_proofs: bool = False,
    apart_from: Iterable[str] = (),
) -> Printed:
    found, asked = Printed({}, {}), {*names, *apart_from}
    options = _WITH_PROOFS if with_proofs else _WITHOUT_PROOFS
    while names:
        answers = zip(names, await _printed(server, snapshot, names, options), strict=True)
        found.texts.update(new := {name: answer for name, answer in answers if answer})
        used = sorted({name for text in new.values() for name in names_in(text)} - asked)
        found.imported.update(await _imported(server, snapshot, used))
        names = [name for name in used if name not in found.imported]
        asked.update(used)
    return found


def _words(printed: str) -> list[str]:
    """Without what a proof can change: generated names, a sorry's label, and `let` for `have`."""
    words: list[str] = []
    opened: list[int] = []
    for word in _WORD.findall(printed):
        words.append("⋯" if _GENERATED_PROOF.search(word) else "let" if word == "have" else word)
        if word == "(":
            opened.append(len(words))
        elif word == ")" and opened:
            group = words[(start := opened.pop()) :]
            if group[0].startswith("Lean.Name.") and '"_sorry"' in group:
                words[start:] = ["Lean.Name.", '"_sorry"', ")"]
    return words


def normal(printed: str) -> str:
    """The same whatever its bound names, its proofs and its place in the file."""
    bound = {name: f"#{number}" for number, name in enumerate(bound_in(printed))}
    plain = _PANIC_PLACE.sub(r"\1", _PRIVATE.sub("", printed))
    return " ".join(bound.get(word, word) for word in _words(plain))


def is_same(old: str, new: str) -> bool:
    """Up to proofs. Lean leaves out all of those but single names, which stand for nothing more."""
    before, after = _words(old), _words(new)
    return len(before) == len(after) and all(
        a == b or a == "⋯" for a, b in zip(before, after, strict=True)
    )


async def changes(server: LeanServer, old: dict[str, str], snapshot: Snapshot) -> dict[str, str]:
    """For each name whose meaning is another in `snapshot`, the end of a sentence about it."""
    names = [name for name in old if not _GENERATED_PROOF.search(name)]
    return {
        name: "has another type or value" if new else "is gone"
        for name, new in zip(names, await _printed(server, snapshot, names), strict=True)
        if not (new and is_same(old[name], new))
    }
