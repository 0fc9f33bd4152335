"""Text as Lean's parser divides it. Whatever takes up no text is left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sidelemma_lean.backend import Backend, SyntaxNode
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.source.text import Snapshot, Span

_SILENT = ("atom", "hygienicLParen")


@dataclass(eq=False)
class Node:
    source: Snapshot
    span: Span
    kind: str
    is_proof: bool = False
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.source[self.span]

    @property
    def owner(self) -> str:
        """The kind of the nearest node around it that is more than a list."""
        return next((node.kind for node in self.ancestors() if node.kind != "null"), "")

    @property
    def pieces(self) -> list["Node"]:
        """Its children, with the members of each list in the place of that list."""
        groups = (child.pieces if child.kind == "null" else [child] for child in self.children)
        return [piece for group in groups for piece in group]

    @property
    def parts(self) -> list["Node"]:
        """Its pieces without keywords and punctuation."""
        return [piece for piece in self.pieces if piece.kind not in _SILENT]

    @property
    def keyword(self) -> str:
        """Its first token."""
        return self.children[0].keyword if self.children else self.text

    @property
    def following(self) -> str:
        """The token after it."""
        if not self.parent:
            return ""
        later = self.parent.children[self.parent.children.index(self) + 1 :]
        return later[0].keyword if later else self.parent.following

    def ancestors(self) -> Iterator["Node"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def walk(self) -> Iterator["Node"]:
        """Itself and all within it, in the order of the text."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def find(self, *kinds: str) -> list["Node"]:
        return [node for node in self.walk() if node.kind in kinds]

    def after(self, word: str) -> "Node | None":
        """The piece that follows this keyword."""
        pairs = zip(pieces := self.pieces, pieces[1:], strict=False)
        return next((b for a, b in pairs if a.kind == "atom" and a.text == word), None)


def tree(source: Snapshot, nodes: Sequence[SyntaxNode]) -> Node:
    """With no nodes it is empty, and no edit applies to it."""
    path = [root := Node(source, Span(0, 0), "")]
    for one in nodes:
        parent = path[one.depth]
        parent.children.append(node := Node(source, one.span, one.kind, one.is_proof, parent))
        path[one.depth + 1 :] = [node]
    return root.children[0] if root.children else root


async def command_tree(backend: Backend, snapshot: Snapshot, offset: int) -> Node:
    return tree(snapshot, await backend.tree(snapshot, offset))


async def tactics_tree(backend: Backend, scope: Original, text: str) -> Node:
    """Of text that is not in the file, with the notation that holds at `scope`."""
    tactics = Snapshot(scope.snapshot.path, text)
    return tree(tactics, await backend.parse(scope.snapshot, scope.span.start, tactics))


def steps_of(node: Node) -> list[Node]:
    """The tactics of the first block in it."""
    return next((block.parts for block in node.find("tacticSeq1Indented")), [])
