"""The evidence for `check`, from elaborating each file. No build is read, and none replayed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sidelemma_lean.backend.findings import UNREPLAYED, Entry, Error, Flaw, ProjectFindings
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.fallback import gate
from sidelemma_lean.lake.modules import Module, with_imports
from sidelemma_lean.lake.project import Project
from sidelemma_lean.source.commands import commands
from sidelemma_lean.source.lexer import code_of
from sidelemma_lean.stand_in.declarations import SORRY_WARNING, DeclarationReader, Dependency
from sidelemma_lean.stand_in.driver import ServerBackend

_OUT_OF_SIGHT = re.compile(r"#exit|:\s*command\b")
"""It cuts the file short, or can declare what has no name in the text."""


def _doubt(text: str) -> str | None:
    found = _OUT_OF_SIGHT.search(code_of(text))
    return gate.distrust(text, None) or (found and f"the file uses `{found[0]}`, {gate.WHY}")


@dataclass
class Checker:
    project: Project
    load_seconds: float
    entries: dict[Path, list[Entry]] = field(default_factory=dict)
    errors: dict[Path, list[Error]] = field(default_factory=dict)
    _flaws: dict[Dependency, Flaw | None] = field(default_factory=dict)

    def _flaw(self, node: Dependency) -> Flaw | None:
        if node not in self._flaws:
            uses = tuple(filter(None, map(self._flaw, node.uses)))
            is_axiom = node.kind == "axiom" and not node.is_marked("unsafe")
            axiom = "Lean.ofReduceBool" if node.is_native else None
            if is_axiom:
                axiom = node.place.name
            flaw = Flaw(node.place, node.has_sorry, axiom, node.is_native, None, uses)
            self._flaws[node] = flaw if uses or axiom or node.has_sorry else None
        return self._flaws[node]

    def _entry(self, module: Module, node: Dependency) -> Entry:
        assert node.written
        command, flaw = node.written.command, self._flaw(node)
        value = [t.text for t in command.tokens if command.value and t.span > command.value.span]
        expected, *rest = command.tokens
        pins_error = "error:" in expected.text and any(t.text == "#guard_msgs" for t in rest[:1])
        return Entry(
            node.place,
            node.kind,
            node.is_marked("unsafe"),
            (
                module.snapshot.position(command.span.start),
                module.snapshot.position(command.span.stop),
            ),
            (flaw,) if flaw else (),
            f"{UNREPLAYED}{node.meaning}" if flaw or node.kind == "theorem" else None,
            max(1, len(command.holes)) if node.has_sorry else 0,
            is_begun=bool({*value} - {"by", "sorry", "admit"}),
            is_test=pins_error and node.kind in ("example", "definition") and not command.holes,
        )

    async def _examine(self, reader: DeclarationReader, module: Module) -> None:
        """As far as the first command that only the worker can check."""
        snapshot, errors = module.snapshot, self.errors.setdefault(module.path, [])
        for other in with_imports([module]) - {module}:
            if doubt := _doubt(other.snapshot.text):
                raise SidelemmaError(f"it was not checked, since it imports {other.path}: {doubt}")
        if doubt := _doubt(snapshot.text):
            starts = (c.span.start for c in commands(snapshot.text) if _doubt(snapshot[c.span]))
            snapshot = snapshot.until(next(starts, 0))
            line = snapshot.position(len(snapshot.text)).line
            errors.append(Error(None, f"it was not checked from line {line} on: {doubt}"))
        nodes, reports = await reader.read(snapshot)
        self.entries[module.path] = [self._entry(module, node) for node in nodes]
        spans = [node.written.command.span for node in nodes if node.written]
        for report in reports:
            if report.is_error:
                errors.append(Error(report.message.position, report.message.text))
            elif SORRY_WARNING.match(report.message.text) and not any(map(report.is_in, spans)):
                errors.append(Error(report.message.position, "Lean warns of a sorry here"))

    async def run(self, wanted: Sequence[Module], modules: Collection[Module]) -> ProjectFindings:
        server = ServerBackend(self.project, self.load_seconds)
        reader = DeclarationReader(server, [module.path for module in modules], every_proof=False)
        try:
            for module in wanted:
                try:
                    server.adopt(await self.project.setup(module.path, module.header))
                    await self._examine(reader, module)
                except SidelemmaError as error:
                    self.errors.setdefault(module.path, []).append(Error(None, str(error)))
        finally:
            await server.stop()
        flaws = [flaw for flaw in self._flaws.values() if flaw]
        return ProjectFindings(self.entries, self.errors, flaws, is_replayed=False)
