"""A theorem's blueprint as the files have it. Edges and status come from Lean; none is stored."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from sidelemma.core import events
from sidelemma.core.budget import Budget
from sidelemma.core.search import Task, search
from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.rules.refute import refute
from sidelemma_lean.backend import Goal
from sidelemma_lean.backend.declarations import Vertex
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import module_path
from sidelemma_lean.lake.project import Project
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Position, Snapshot, Span

NodeStatus = Literal["proved", "conditional", "open", "refuted", "error", "axiom", "planned"]

_TESTING_SECONDS = 2.0
"""For all open statements together."""
_MOST_TESTED = 60
_TRIALS = 300
_STATEMENT_PARTS = re.compile(r"[(\[{⟨⦃]|[)\]}⟩⦄]|:=|\b(?:let|have|where|match)\b|\n\s*\| ")


@dataclass(frozen=True, kw_only=True)
class Node:
    name: str
    """Where private declarations of two files have one name, the later gets a number."""
    kind: Literal["theorem", "definition", "axiom"]
    status: NodeStatus
    file: Path | None
    position: Position | None
    """Of its name."""
    span: Span | None
    docstring: str
    statement: str
    """As it is written, up to the proof."""
    is_private: bool
    is_native: bool
    statement_uses: tuple[str, ...]
    proof_uses: tuple[str, ...]
    reason: str | None = None
    """Of an `error`."""
    counterexample: Mapping[str, str] | None = None

    @property
    def uses(self) -> tuple[str, ...]:
        return self.statement_uses + self.proof_uses


@dataclass(frozen=True)
class Blueprint:
    nodes: tuple[Node, ...]
    """Each after those that it uses."""
    is_replayed: bool = True
    """Otherwise `lean --server` stood in, and the kernel checked each proof only once."""
    document: Path | None = None
    """If the nodes are the statements of a LaTeX document. It has no one root then."""

    @property
    def root(self) -> Node:
        return self.nodes[-1]


def _statement(text: str) -> str:
    """Only for showing: built files have no syntax trees, and cannot print with notation."""
    depth, owed, has_match = 0, 0, False
    for part in _STATEMENT_PARTS.finditer(text):
        token = part[0].strip()
        depth += (token in "([{⟨⦃") - (token in ")]}⟩⦄")
        if depth == 0:
            owed += (token in ("let", "have")) - (token == ":=")
            has_match |= token == "match"
            if owed < 0 or token == "where" or (token == "|" and not has_match):
                return text[: part.start()].rstrip()
    return text.rstrip()


def _in_order(vertices: Mapping[str, Vertex], root: str) -> Iterator[Vertex]:
    """Depth first, without recursion: chains can be thousands long."""
    seen, stack = {root}, [(root, iter(vertices[root].uses))]
    while stack:
        if (below := next((one for one in stack[-1][1] if one not in seen), None)) is None:
            yield vertices[stack.pop()[0]]
        else:
            seen.add(below)
            stack.append((below, iter(vertices[below].uses)))


def _status(vertex: Vertex, below: Sequence[NodeStatus]) -> NodeStatus:
    if vertex.failure or vertex.is_hidden:
        return "error"
    if vertex.has_sorry:
        return "open"
    if any(status not in ("proved", "axiom") for status in below):
        return "conditional"
    return "axiom" if vertex.kind == "axiom" else "proved"


def _node(vertex: Vertex, source: Snapshot | None, name: str, used: Mapping[str, Node]) -> Node:
    statement, span = "", None
    if source and vertex.ranges:
        start, _, after_name, stop = map(source.offset, vertex.ranges)
        keyword = "def" if vertex.kind == "definition" else vertex.kind
        rest = source[Span(after_name, stop)].replace("\r\n", "\n")
        statement, span = f"{keyword} {vertex.name}{_statement(rest)}", Span(start, stop)
    stated, proved = (
        [used[one] for one in ids if one in used]
        for ids in (vertex.statement_uses, vertex.proof_uses)
    )
    return Node(
        name=name,
        kind=vertex.kind,
        status=_status(vertex, [node.status for node in stated + proved]),
        file=source.path if source else None,
        position=vertex.ranges[1] if vertex.ranges else None,
        span=span,
        docstring=vertex.docstring,
        statement=statement,
        is_private=vertex.is_private,
        is_native=vertex.is_native,
        statement_uses=tuple(node.name for node in stated),
        proof_uses=tuple(node.name for node in proved),
        reason="its proof cannot be read" if vertex.is_hidden else vertex.failure,
    )


def _reader(project: Project, snapshot: Snapshot) -> Callable[[str | None], Snapshot | None]:
    @functools.cache
    def read(module: str | None) -> Snapshot | None:
        with suppress(SidelemmaError):
            if module and (file := project.source_of(module_path(module))):
                return Snapshot.read(file)
        return None if module else snapshot

    return read


async def _unhidden(
    pool: Pool, project: Project, own: Sequence[str], vertices: Sequence[Vertex]
) -> list[Vertex]:
    """What a `module` cannot see of its imports is read from their build."""
    found = {one.id: one for one in vertices}
    for module in dict.fromkeys(one.module for one in vertices if one.is_hidden and one.module):
        if roots := [one.id for one in found.values() if one.is_hidden and one.module == module]:
            found |= {v.id: v for v in await pool.read_dependencies(project, module, roots, own)}
    return list(found.values())


async def _counterexamples(
    lease: Lease, snapshot: Snapshot, vertices: Sequence[Vertex], settings: Settings
) -> dict[str, dict[str, str]]:
    """Each open statement becomes an example at the end of the file, wherever it was written."""
    suspects = [v for v in vertices if v.has_sorry and v.kind == "theorem"]
    suspects = [v for v in suspects if not (v.is_private and v.module)][:_MOST_TESTED]
    lines = [f"\nexample : type_of% @_root_.{one.name} := sorry" for one in suspects]
    scratch = Snapshot(snapshot.path, snapshot.text + "\n" + "".join(lines))
    first, refuted = scratch.position(len(snapshot.text)).line + 2, {}
    found = await lease.backend.holes(scratch, Span(len(snapshot.text) + 1, len(scratch.text)))
    budget = Budget(_TESTING_SECONDS)
    for hole in (hole for hole in found if hole.role == "proof"):
        task = Task(lease.backend, Goal(hole), settings.policy, budget, events.ignore)
        await anext(search(task, [refute(share=0.2, trials=_TRIALS)]), None)
        if task.notes.refutation:
            suspect = suspects[scratch.position(hole.span.start).line - first]
            refuted[suspect.id] = dict(task.notes.refutation.counterexample.values)
    return refuted


async def _vertices(
    pool: Pool, snapshot: Snapshot, root: str | int, settings: Settings, tests: bool
) -> tuple[list[Vertex], dict[str, dict[str, str]]]:
    project = await pool.project(snapshot.path, settings.build)
    async with leased(pool, snapshot, settings, "graph") as lease:
        own = project.own_modules(lease.setup)
        found = await lease.backend.dependencies(snapshot, root, own)
    found = await _unhidden(pool, project, own, found)
    if not tests:
        return found, {}
    async with leased(pool, snapshot, settings) as lease:
        return found, await _counterexamples(lease, snapshot, found, settings)


async def dependencies(
    pool: Pool,
    snapshot: Snapshot,
    declaration: str | int,
    settings: Settings | None = None,
    *,
    test: bool = True,
) -> Blueprint:
    """All of the project that a declaration rests on. It is given by full name, or by an offset."""
    root = declaration.removeprefix("_root_.") if isinstance(declaration, str) else declaration
    vertices, refuted = await _vertices(pool, snapshot, root, settings or Settings(), test)
    if not vertices:
        raise SidelemmaError(
            f"{snapshot.path} has no declaration named `{root}`. "
            "Give the full name, with its namespaces."
            if isinstance(root, str)
            else "There is no named declaration here. Put the cursor in one."
        )
    read = _reader(await pool.project(snapshot.path), snapshot)
    nodes: dict[str, Node] = {}
    counts = Counter([vertices[0].name])
    for vertex in _in_order({one.id: one for one in vertices}, vertices[0].id):
        counts[vertex.name] += vertex is not vertices[0]
        is_first = vertex is vertices[0] or counts[vertex.name] == 1
        name = vertex.name if is_first else f"{vertex.name} ({counts[vertex.name]})"
        nodes[vertex.id] = node = _node(vertex, read(vertex.module), name, nodes)
        if vertex.id in refuted:
            nodes[vertex.id] = replace(node, status="refuted", counterexample=refuted[vertex.id])
    return Blueprint(tuple(nodes.values()), vertices[0].is_replayed)
