"""A blueprint with the changes in imported files that Lake has not built yet."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path

from sidelemma.jobs.blueprint.dependencies import Blueprint, Node, dependencies
from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot

_FINISHED = ("proved", "axiom")


def _beneath(nodes: Mapping[str, Node], root: str) -> Iterator[Node]:
    """Each after those that it uses, and with the status that they give it."""
    reached: dict[str, tuple[str, ...]] = {}
    waiting = [root]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached[name] = nodes[name].uses
            waiting += reached[name]
    finished: set[str] = set()
    for node in map(nodes.__getitem__, TopologicalSorter(reached).static_order()):
        if node.status in ("proved", "conditional"):
            node = replace(node, status="proved" if finished >= {*node.uses} else "conditional")
        if node.status in _FINISHED:
            finished.add(node.name)
        yield node


def _require_same(old: Node | None, new: Node) -> None:
    if old and (old.file, old.statement.split()) != (new.file, new.statement.split()):
        raise SidelemmaError(
            f"the statement of `{new.name}` has changed. Save its file, and run `lake build`."
        )


async def with_texts(
    pool: Pool, blueprint: Blueprint, texts: Mapping[Path, Snapshot], settings: Settings
) -> Blueprint:
    """The nodes of these files, by the paths that the nodes have, are read from these texts.

    What imports them is not checked again, so a statement that has changed raises.
    """
    nodes, renewed = {node.name: node for node in blueprint.nodes}, set[str]()
    for name in reversed([*nodes]):
        file = nodes[name].file
        if name in renewed or not file or file not in texts:
            continue
        if name not in {node.name for node in _beneath(nodes, blueprint.root.name)}:
            continue  # A new proof does without it, so it may be gone.
        for new in (await dependencies(pool, texts[file], name, settings)).nodes:
            if new.file == file or new.name not in nodes:
                _require_same(nodes.get(new.name), new)
                nodes[new.name] = new
                renewed.update([new.name] if new.file == file else [])
    return replace(blueprint, nodes=tuple(_beneath(nodes, blueprint.root.name)))
