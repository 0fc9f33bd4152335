"""The declarations of whole files, each with what it uses.

`#print axioms` says what one rests on. Its printed term says only through which others, so whatever
those do not account for is put down to the declaration itself.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from pathlib import Path

from sidelemma_lean.backend import STANDARD_AXIOMS
from sidelemma_lean.backend.declarations import Support
from sidelemma_lean.backend.findings import Kind
from sidelemma_lean.cache import digest
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.fallback import gate
from sidelemma_lean.lake.paths import real
from sidelemma_lean.source.text import Snapshot
from sidelemma_lean.stand_in import printing
from sidelemma_lean.stand_in.printing import SORRY, Declared, Printed
from sidelemma_lean.stand_in.server import Diagnostic, LeanServer

SORRY_WARNING = re.compile(r"declaration uses .sorry.")
_KIND = re.compile(r"(?:\w+ )*?(theorem|axiom) ")


@dataclass(eq=False)
class Dependency:
    """A declaration of the project; or, if nobody wrote it there, an axiom or a library's sorry."""

    place: Support
    kind: Kind
    axioms: frozenset[str]
    """All beneath it but Lean's three, `sorryAx` included."""
    written: Declared | None = None
    has_sorry: bool = False
    is_native: bool = False
    error: str | None = None
    meaning: str = ""
    statement_uses: list["Dependency"] = field(default_factory=list)
    uses: list["Dependency"] = field(default_factory=list)

    def is_marked(self, modifier: str) -> bool:
        return modifier in (t.text for t in self.written.command.outer) if self.written else False


@dataclass
class _File:
    """What Lean said of one file, and the nodes so far."""

    snapshot: Snapshot
    names: Collection[str]
    reports: Sequence[Diagnostic]
    axioms: Mapping[str, frozenset[str]]
    stated: Printed
    proved: Printed
    nodes: dict[str, Dependency] = field(default_factory=dict)

    def reached(self, name: str, text: str, printed: Printed) -> dict[str, str]:
        """The names in a text. Generated ones are followed, and come with their own text."""
        found = {name: text}
        for one in (waiting := [text]):
            for used in sorted({*printing.names_in(one)} - {*printing.bound_in(one), *found}):
                found[used] = "" if used in self.names else printed.texts.get(used, "")
                waiting.append(found[used])
        return found


class DeclarationReader:
    """Of the imports, it reads those in `own`, and only if something of theirs is used."""

    def __init__(self, server: LeanServer, own: Collection[Path], every_proof: bool) -> None:
        self._server, self._own, self._every_proof = server, {*map(real, own)}, every_proof
        self._files: dict[Path, _File] = {}

    async def read(self, snapshot: Snapshot) -> tuple[list[Dependency], Sequence[Diagnostic]]:
        """Each declaration comes after those that it uses. Also gives Lean's messages."""
        if reason := gate.distrust(snapshot.text, self._server.setup):
            raise SidelemmaError(f"{snapshot.path}: {reason}.")
        server, text = self._server, printing.named(snapshot)
        reports, found = await server.load(snapshot), await printing.declared(server, snapshot)
        names = [one.name for one in found if one.name]
        axioms = await printing.axioms_of(server, text, names)
        flawed = [name for name in names if axioms[name] - STANDARD_AXIOMS]
        wanted = names if self._every_proof else flawed
        stated = await printing.printed(server, text, names)
        proved = await printing.printed(server, text, wanted, with_proofs=True, apart_from=names)
        axioms |= await printing.axioms_of(server, text, [*proved.imported] if flawed else [])
        file = _File(snapshot, {*names}, reports, axioms, stated, proved)
        self._files[real(snapshot.path)] = file
        for support in (stated.imported | proved.imported).values():
            if support.file and real(support.file) in self._own - self._files.keys():
                await self.read(Snapshot.read(support.file))
        for command, group in groupby(found, lambda one: one.command):
            helpers_first = sorted(group, key=lambda one: -(one.name or "").count("."))
            nodes = [self._add(file, one) for one in helpers_first]
            # A sorry in a `partial def`, or in the default of a field, is beneath no constant.
            said = (r.message.text for r in reports if r.is_in(command.span))
            if (command.holes and not command.is_theorem) or any(map(SORRY_WARNING.match, said)):
                nodes[-1].has_sorry |= not any(SORRY in node.axioms for node in nodes)
        return [*file.nodes.values()], reports

    def _node_for(self, file: _File, name: str) -> Dependency | None:
        """A constructor, a field or a generated constant counts as its declaration."""
        support = file.stated.imported.get(name) or file.proved.imported.get(name)
        home = self._files.get(real(support.file)) if support and support.file else file
        for owner in reversed([*accumulate(name.split("."), "{}.{}".format)]):
            if home and owner in home.names:
                return home.nodes.get(owner)
        if support and name != SORRY and SORRY in file.axioms.get(name, ()):
            return Dependency(support, "theorem", frozenset([SORRY]), has_sorry=True)
        return None

    def _add(self, file: _File, one: Declared) -> Dependency:
        name, text = one.name or "", file.stated.texts.get(one.name or "", "")
        keyword = next((word.text for word, token in one.command.heads if token == one.token), "")
        kind: Kind = "example" if keyword == "example" else "definition"
        if keyword == "axiom":
            kind = "axiom"
        elif kind != "example" and (keyword in ("theorem", "lemma") or _KIND.match(text)):
            kind = "theorem"
        if kind in ("theorem", "example"):
            text = text.partition(":=\n")[0].partition(" : ")[2]
        stated = file.reached(name, text, file.stated)
        proved = file.reached(name, file.proved.texts.get(name, ""), file.proved)
        used = {part: node for part in stated | proved if (node := self._node_for(file, part))}
        own = {n for part in proved.keys() - used.keys() for n in printing.names_in(proved[part])}

        axioms = file.axioms.get(name, frozenset([SORRY])) - STANDARD_AXIOMS
        # Lean turns a declaration that the kernel rejected into an axiom, and carries on.
        kinds = {a: kind if a == name else file.nodes[a].kind for a in axioms & {name, *file.nodes}}
        if rejected := {axiom for axiom in kinds if kinds[axiom] != "axiom"}:
            axioms = axioms - rejected | {SORRY}
        uses = [node for node in dict.fromkeys(used.values()) if node.axioms <= axioms]
        rest = axioms.difference([name], *(node.axioms for node in uses))
        others = sorted(a for a in rest - {SORRY} if not printing.is_native(a))
        meant = [printing.normal(t) for t in stated.values() if t is text or not _KIND.match(t)]
        meant += [used[n].meaning for n in stated if n in used and used[n].kind != "theorem"]
        errors = [r.message.text for r in file.reports if r.is_error and r.is_in(one.command.span)]
        position = file.snapshot.position(one.token.span.start)
        file.nodes[name or str(position)] = node = Dependency(
            Support(printing.shown(name or one.token.text), file.snapshot.path, position),
            kind,
            axioms,
            one,
            has_sorry=SORRY in own & axioms | rest,
            is_native=any(map(printing.is_native, own & axioms | rest)),
            error=errors[0] if errors else None,
            meaning=digest(*filter(None, meant)),
            statement_uses=[node for node in uses if node in map(used.get, stated)],
            uses=uses
            + [Dependency(Support(a, None, None), "axiom", frozenset([a])) for a in others],
        )
        return node
