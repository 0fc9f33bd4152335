"""A proof as Lean's parser divides it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sidelemma_lean.backend import SyntaxNode
from sidelemma_lean.source.text import Span


@dataclass(eq=False)
class Node:
    span: Span
    kind: str
    is_proof: bool = False
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @property
    def owner(self) -> str:
        """The kind of the nearest node around it that is more than a list."""
        return next((node.kind for node in self.ancestors() if node.kind != "null"), "")

    @property
    def parts(self) -> list["Node"]:
        """Its children, and those of its lists, without keywords and punctuation."""
        groups = (child.parts if child.kind == "null" else [child] for child in self.children)
        return [part for group in groups for part in group if part.kind not in _SILENT]

    def ancestors(self) -> Iterator["Node"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()


_SILENT = ("atom", "hygienicLParen")


def tree(nodes: Sequence[SyntaxNode]) -> Node:
    path = [root := Node(Span(0, 0), "")]
    for one in nodes:
        parent = path[one.depth]
        parent.children.append(node := Node(one.span, one.kind, one.is_proof, parent))
        path[one.depth + 1 :] = [node]
    return root.children[0] if root.children else root
