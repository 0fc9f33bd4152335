"""What `#print` tells of a file's declarations: their names, meanings and axioms."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sidelemma_lean.lsp_backend.commands import Command, commands
from sidelemma_lean.lsp_backend.server import Server
from sidelemma_lean.source.lexer import NAME, Token
from sidelemma_lean.source.text import Edit, Snapshot

SORRY = "sorryAx"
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


async def _name_at(server: Server, snapshot: Snapshot, token: Token) -> str | None:
    hover = await server.about(snapshot, token.span.stop - 1, "textDocument/hover")
    found = re.match(rf"```lean\n@?({NAME.pattern})", hover["contents"]["value"]) if hover else None
    return found[1] if found else None


async def declared(server: Server, snapshot: Snapshot, start: int = 0) -> list[Declared]:
    """By the commands from `start` on. Examples have to have been given names."""
    found = []
    for command in (c for c in commands(snapshot.text) if c.span.start >= start):
        own = [Declared(await _name_at(server, snapshot, t), command, t) for _, t in command.heads]
        parents = tuple(f"{one.name}." for one in own)
        for token in command.helpers if own else ():
            name = await _name_at(server, snapshot, token)
            if name and name.startswith(parents) and name not in (one.name for one in own):
                own.append(Declared(name, command, token))
        found += own
    return found


async def axioms_of(
    server: Server, snapshot: Snapshot, names: Sequence[str]
) -> dict[str, frozenset[str]]:
    """A name that Lean does not know counts as a sorry."""
    answers = await server.in_full(snapshot, [f"#print axioms _root_.{name}" for name in names])
    found = {}
    for name, answer in zip(names, answers, strict=True):
        listed = _AXIOMS.fullmatch(answer or "")
        plain = re.sub(r"\.\{[^}]*\}", "", _PRIVATE.sub("", listed[1] or "")) if listed else SORRY
        found[name] = frozenset(re.findall(r"(?:«[^»]*»|[^\s,])+", plain))
    return found


async def _printed(server: Server, snapshot: Snapshot, names: Sequence[str]) -> list[str | None]:
    answers = await server.in_full(snapshot, [f"#print _root_.{name}" for name in names])
    return [answer and _ATTRIBUTES.sub("", answer) for answer in answers]


async def _not_imported(server: Server, snapshot: Snapshot, names: Sequence[str]) -> list[str]:
    lines = [f"\n\n#print _root_.{name}" for name in names]
    asking = replace(snapshot, text=snapshot.text + "".join(lines))
    found, at = [], len(snapshot.text)
    for name, line in zip(names, lines, strict=True):
        at += len(line)
        places = await server.about(asking, at - 1, "textDocument/definition") or []
        found += [name] * all(server.is_own(place["targetUri"]) for place in places)
    return found


async def meanings(server: Server, snapshot: Snapshot, names: Sequence[str]) -> dict[str, str]:
    """Of those that exist, and of all in the same file that they lead to."""
    found: dict[str, str] = {}
    asked = set(names)
    while names:
        answers = zip(names, await _printed(server, snapshot, names), strict=True)
        new = {name: answer for name, answer in answers if answer}
        found |= new
        used = {name for text in new.values() for name in NAME.findall(_PRIVATE.sub("", text))}
        names = await _not_imported(server, snapshot, sorted(used - asked))
        asked |= used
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


def is_same(old: str, new: str) -> bool:
    """Up to proofs. Lean leaves out all of those but single names, which stand for nothing more."""
    before, after = _words(old), _words(new)
    return len(before) == len(after) and all(
        a == b or a == "⋯" for a, b in zip(before, after, strict=True)
    )


async def changes(server: Server, old: dict[str, str], snapshot: Snapshot) -> dict[str, str]:
    """For each name whose meaning is another in `snapshot`, the end of a sentence about it."""
    names = [name for name in old if not _GENERATED_PROOF.search(name)]
    return {
        name: "has another type or value" if new else "is gone"
        for name, new in zip(names, await _printed(server, snapshot, names), strict=True)
        if not (new and is_same(old[name], new))
    }
