"""A Mermaid flowchart."""

from sidelemma.api import Blueprint
from sidelemma.output.blueprint.shown import drawn

_FILLS = {
    "proved": "#c8e6c9",
    "conditional": "#bbdefb",
    "open": "#ffe9a8",
    "refuted": "#ffcdd2",
    "error": "#ffcdd2",
    "axiom": "#e1bee7",
    "planned": "#eeeeee",
}


def _text(text: str) -> str:
    return "".join(c if c.isalnum() or c in " ." else f"#{ord(c)};" for c in text)


def mermaid(blueprint: Blueprint) -> str:
    links, nodes = drawn(blueprint), {node.name: node for node in blueprint.nodes}
    ids = {name: f"n{number}" for number, name in enumerate(links)}
    lines = [
        f'{id_}["{_text(name)}<br>{nodes[name].status}"]:::{nodes[name].status}'
        for name, id_ in ids.items()
    ]
    lines += [f"{ids[name]} --> {ids[used]}" for name in links for used in links[name]]
    lines += [f"classDef {status} fill:{fill},color:#111" for status, fill in _FILLS.items()]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)
