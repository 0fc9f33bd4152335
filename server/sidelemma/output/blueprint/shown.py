"""What of a blueprint is worth drawing."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sidelemma.api import Blueprint, Node
from sidelemma.jobs.document.order import Reach
from sidelemma.output.report import NOT_REPLAYED
from sidelemma_lean.backend import falsity

_MOST_DRAWN, _MOST_OF_A_DOCUMENT = 150, 400


def title(blueprint: Blueprint) -> str:
    return blueprint.document.name if blueprint.document else blueprint.root.name


def _direct_links(blueprint: Blueprint) -> dict[str, list[str]]:
    """As in leanblueprint's own picture, an edge is left out if others lead the same way."""
    reach = Reach({node.name: node.uses for node in blueprint.nodes})
    links = {}
    for node in blueprint.nodes:
        implied = reach.beyond(node.uses)
        links[node.name] = [used for used in node.uses if not implied & reach.bits([used])]
    return links


def tops(links: Mapping[str, Sequence[str]]) -> list[str]:
    """Those that nothing uses."""
    used = {one for below in links.values() for one in below}
    return [name for name in links if name not in used]


def _links(blueprint: Blueprint) -> dict[str, list[str]]:
    """Finished definitions are left out, and what they lead to takes their place."""
    if blueprint.document:
        return _direct_links(blueprint)
    links: dict[str, list[str]] = {}
    stands_for: dict[str, list[str]] = {}
    for node in blueprint.nodes:
        below = list(dict.fromkeys(one for used in node.uses for one in stands_for[used]))
        if node.kind == "definition" and node.status == "proved" and node is not blueprint.root:
            stands_for[node.name] = below
        else:
            links[node.name], stands_for[node.name] = below, [node.name]
    return links


def drawn(blueprint: Blueprint) -> dict[str, list[str]]:
    """Names with those beneath them, the root first. A large graph keeps what is unfinished."""
    links = _links(blueprint)
    status = {node.name: node.status for node in blueprint.nodes}
    most = _MOST_OF_A_DOCUMENT if blueprint.document else _MOST_DRAWN
    order = tops(links) if blueprint.document else [blueprint.root.name]
    seen = set(order)
    for name in order:
        fresh = [one for one in links[name] if one not in seen]
        seen.update(fresh)
        order += fresh
    kept = set(sorted(order, key=lambda name: status[name] == "proved")[:most]) | {*order[:1]}
    return {name: [one for one in links[name] if one in kept] for name in order if name in kept}


def remark(node: Node) -> str:
    if node.counterexample is not None:
        return falsity("statement", node.counterexample.items())
    if reason := (node.reason or "").partition("\n")[0]:
        return reason
    return "uses native evaluation" if node.is_native else ""


def summary(blueprint: Blueprint, shown: int) -> str:
    links = _links(blueprint)
    counts = Counter(node.status for node in blueprint.nodes if node.name in links)
    text = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    if shown < len(links):
        text += f"; {shown} of them are shown"
    return text if blueprint.is_replayed else f"{text}; {NOT_REPLAYED}"
