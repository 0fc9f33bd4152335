"""A blueprint in the terminal."""

from collections.abc import Iterator

from sidelemma.api import Blueprint, Node
from sidelemma.output.blueprint.shown import drawn, remark, summary, tops
from sidelemma.output.report import STYLES
from sidelemma_lean.lake.paths import nearby


def _label(node: Node) -> str:
    place = f"  {nearby(node.file)}:{node.position.line}" if node.file and node.position else ""
    aside = f" ({remark(node)})" if remark(node) else ""
    return f"{node.name}: {node.status}{aside}{place}"


def tree_lines(blueprint: Blueprint) -> Iterator[tuple[str, str]]:
    """Each line with its style. A shared lemma is spelt out once."""
    links, nodes = drawn(blueprint), {node.name: node for node in blueprint.nodes}
    seen: set[str] = set()

    def branch(name: str, lead: str, indent: str) -> Iterator[tuple[str, str]]:
        if name in seen:
            yield f"{lead}{name} (as above)", "dim"
            return
        seen.add(name)
        status = nodes[name].status
        yield (
            lead + _label(nodes[name]),
            (STYLES | {"axiom": "cyan", "planned": "dim"}).get(status, "red"),
        )
        for below in links[name]:
            twig, trunk = ("└─ ", "   ") if below == links[name][-1] else ("├─ ", "│  ")
            yield from branch(below, indent + twig, indent + trunk)

    for top in tops(links) if blueprint.document else [blueprint.root.name]:
        yield from branch(top, "", "")
    yield summary(blueprint, len(links)), "bold"
