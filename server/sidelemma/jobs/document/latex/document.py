"""A leanblueprint document as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sidelemma_lean.source.text import Snapshot, Span


@dataclass(frozen=True, eq=False)
class Place:
    source: Snapshot = field(repr=False)
    span: Span
    is_written: bool = True
    """It can be edited there. Otherwise it comes from the macro that is called there."""


@dataclass(frozen=True, eq=False)
class Item:
    """A name or a label."""

    text: str
    place: Place


@dataclass(frozen=True, eq=False)
class Mark:
    """One of leanblueprint's commands, such as `\\leanok` or `\\uses{a, b}`."""

    name: str
    place: Place
    items: Sequence[Item] = ()


@dataclass(eq=False)
class Block:
    """An environment, with the marks that stand directly in it. Others do not count for it."""

    environment: str
    place: Place
    """From its `\\begin` to its `\\end`."""
    room: Place | None = None
    """Where a new mark can go."""
    marks: list[Mark] = field(default_factory=list)
    prose: str = ""
    """Its LaTeX as it is written, from the first thing that is no mark."""

    def all(self, *names: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.name in names]

    @property
    def claims(self) -> list[Mark]:
        """That it is formalised."""
        return self.all("leanok", "mathlibok")

    @property
    def uses(self) -> Sequence[Item]:
        """Each `\\uses` replaces the one before it."""
        return marks[-1].items if (marks := self.all("uses")) else ()


@dataclass(eq=False)
class Statement(Block):
    labels: list[Item] = field(default_factory=list)
    proof: Block | None = None
    is_node: bool = False
    """leanblueprint draws environments of its kind."""

    @property
    def label(self) -> str | None:
        return self.labels[-1].text if self.labels else None

    @property
    def names(self) -> list[Item]:
        return [item for mark in self.all("lean") for item in mark.items]

    @property
    def blocks(self) -> list[Block]:
        return [self, self.proof] if self.proof else [self]

    @property
    def is_definition(self) -> bool:
        return self.environment.lower().startswith(("def", "dfn"))

    @property
    def title(self) -> str:
        """For messages."""
        if self.label or self.names:
            return self.label or self.names[0].text
        source = self.place.source
        line = source.position(self.place.span.start).line
        return f"{self.environment} at {source.path.name}:{line}"


@dataclass(frozen=True)
class Document:
    path: Path
    statements: Sequence[Statement]
    proofs: Sequence[Block]
    labels: Mapping[str, Statement | None]
    """None for the label of something else, such as an equation."""
    sources: Sequence[Snapshot]
    """The file that was asked about, and all that it inputs. The rest is only their context."""

    def used_by(self, block: Block) -> list[Statement]:
        found = (self.labels.get(item.text) for item in block.uses)
        return [*dict.fromkeys(statement for statement in found if statement)]
