"""A document as the graph that is drawn."""

from collections import Counter
from collections.abc import Mapping

from sidelemma.jobs.blueprint.dependencies import Blueprint, Node, NodeStatus
from sidelemma.jobs.document.comparison import Comparison
from sidelemma.jobs.document.latex.document import Statement
from sidelemma.jobs.document.order import Reach


def _names(comparison: Comparison) -> dict[Statement, str]:
    counts, names = Counter[str](), {}
    for statement in comparison.nodes:
        title = statement.title
        counts[title] += 1
        names[statement] = title if counts[title] == 1 else f"{title} ({counts[title]})"
    return names


def _status(comparison: Comparison, statement: Statement, below: list[NodeStatus]) -> NodeStatus:
    if not comparison.is_stated(statement):
        return "planned"
    if not comparison.is_done(statement):
        return "open"
    facts = comparison.facts.get(statement)
    is_whole = all(status == "proved" for status in below) and (not facts or facts.is_finished)
    return "proved" if is_whole else "conditional"


def graph_of(
    comparison: Comparison, refuted: Mapping[Statement, Mapping[str, str]] = {}
) -> Blueprint:
    """With the edges of the document, and those that it lacks."""
    names, nodes = _names(comparison), list[Node]()
    statuses: dict[Statement, NodeStatus] = {}
    for statement in Reach(comparison.uses).order:
        uses = dict.fromkeys(comparison.uses[statement])
        status = _status(comparison, statement, [statuses[used] for used in uses])
        statuses[statement] = "refuted" if statement in refuted else status
        if statement not in names:
            continue
        source, stated = statement.place.source, comparison.statement_uses[statement]
        nodes.append(
            Node(
                name=names[statement],
                kind="definition" if statement.is_definition else "theorem",
                status=statuses[statement],
                file=source.path,
                position=source.position(statement.place.span.start),
                span=statement.place.span,
                docstring=", ".join(f"`{name.text}`" for name in statement.names),
                statement="\n".join(line.strip() for line in statement.prose.splitlines()),
                is_private=False,
                is_native=False,
                statement_uses=tuple(names[u] for u in uses if u in names and u in stated),
                proof_uses=tuple(names[u] for u in uses if u in names and u not in stated),
                counterexample=refuted.get(statement),
            )
        )
    return Blueprint(tuple(nodes), document=comparison.document.path)
