"""A graph with no cycle, built one edge at a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from typing import Generic, TypeVar

_Node = TypeVar("_Node", bound=Hashable)


class Acyclic(Generic[_Node]):
    def __init__(self) -> None:
        self.uses: defaultdict[_Node, list[_Node]] = defaultdict(list)
        self._users: defaultdict[_Node, list[_Node]] = defaultdict(list)

    def _way(self, top: _Node, bottom: _Node) -> list[_Node] | None:
        """Searched from both ends in step, since mostly one of them has no edges yet."""
        down: dict[_Node, _Node | None] = {top: None}
        up: dict[_Node, _Node | None] = {bottom: None}
        below, above = [top], [bottom]
        for lower, higher in zip(below, above, strict=False):  # Both grow meanwhile.
            if lower in up or higher in down:
                break
            below += [one for one in self.uses[lower] if _enters(down, one, lower)]
            above += [one for one in self._users[higher] if _enters(up, one, higher)]
        for meeting in (node for node in down if node in up):
            return [*reversed(_chain(down, meeting)), *_chain(up, meeting)[1:]]
        return None

    def add(self, user: _Node, used: _Node) -> list[_Node] | None:
        """Gives the cycle that the edge would close, from `user` on, and then leaves it out."""
        if way := self._way(used, user):
            return [user, *way]
        self.uses[user].append(used)
        self._users[used].append(user)
        return None


def _enters(came_from: dict[_Node, _Node | None], node: _Node, parent: _Node) -> bool:
    is_new = node not in came_from
    came_from.setdefault(node, parent)
    return is_new


def _chain(came_from: Mapping[_Node, _Node | None], node: _Node) -> list[_Node]:
    chain = [node]
    while (parent := came_from[chain[-1]]) is not None:
        chain.append(parent)
    return chain


class Reach(Generic[_Node]):
    """What each node of a graph with no cycle leads to, as one bit for each node."""

    def __init__(self, edges: Mapping[_Node, Sequence[_Node]]) -> None:
        self.order = [*TopologicalSorter(edges).static_order()]
        """Each after those that it leads to."""
        self._bit = {node: 1 << number for number, node in enumerate(self.order)}
        self._beyond: dict[_Node, int] = {}
        for node in self.order:
            following = edges.get(node, ())
            self._beyond[node] = self.bits(following) | self.beyond(following)

    def bits(self, nodes: Iterable[_Node]) -> int:
        return sum({self._bit.get(node, 0) for node in nodes})

    def beyond(self, nodes: Iterable[_Node]) -> int:
        """All that is one edge or more away from one of these."""
        found = 0
        for node in nodes:
            found |= self._beyond.get(node, 0)
        return found
