"""Where a document and its project differ, and what would mend that."""

from dataclasses import dataclass
from typing import Literal

from sidelemma.jobs.document.latex.document import Block, Item, Mark, Place

Kind = Literal["false_leanok", "missing_leanok", "name", "missing_uses", "label", "cycle"]


@dataclass(frozen=True)
class Rewrite:
    item: Item
    text: str


@dataclass(frozen=True)
class Unmark:
    block: Block
    mark: Mark


@dataclass(frozen=True)
class Claim:
    """A new `\\leanok`."""

    block: Block


@dataclass(frozen=True)
class Cite:
    """One more label in `\\uses`."""

    block: Block
    label: str


@dataclass(frozen=True)
class Uncite:
    block: Block
    item: Item


Mend = Rewrite | Unmark | Claim | Cite | Uncite


def _can_be_made(mend: Mend) -> bool:
    """What comes from the body of a macro cannot be edited for one call of it."""
    match mend:
        case Rewrite(item) | Uncite(_, item):
            return item.place.is_written
        case Unmark(_, mark):
            return mark.place.is_written
        case Cite(block) if marks := block.all("uses"):
            return (marks[-1].items or marks)[-1].place.is_written
        case Claim(block) | Cite(block):
            return block.room is not None


@dataclass(frozen=True)
class Finding:
    kind: Kind
    place: Place
    subject: str
    """The title of the statement that it is about."""
    reason: str
    mends: tuple[Mend, ...] = ()
    """None, if only the author can decide."""

    @property
    def can_be_mended(self) -> bool:
        return bool(self.mends) and all(map(_can_be_made, self.mends))
