"""A file's declarations in the forms that the editor and a blueprint ask for."""

from collections.abc import Iterable, Sequence

from sidelemma_lean.backend.declarations import Declaration, Support, Vertex
from sidelemma_lean.lake.paths import module_name, module_path
from sidelemma_lean.source.commands import command_at, commands
from sidelemma_lean.source.text import Position, Snapshot, Span
from sidelemma_lean.stand_in import printing
from sidelemma_lean.stand_in.declarations import DeclarationReader, Dependency
from sidelemma_lean.stand_in.server import LeanServer


def beneath(nodes: Iterable[Dependency]) -> list[Dependency]:
    """These, and all that they rest on."""
    seen = set(found := list(nodes))
    for node in found:
        found += [used for used in node.uses if used not in seen]
        seen.update(node.uses)
    return found


def _declaration(node: Dependency) -> Declaration:
    assert node.written
    below = beneath(node.uses)
    is_inside = [n for n in below if n.written and n.written.command is node.written.command]
    native = sorted(filter(printing.is_native, node.axioms))
    return Declaration(
        name=node.place.name,
        span=node.written.command.span,
        name_span=node.written.token.span,
        is_theorem=node.kind in ("theorem", "example"),
        is_unsafe=node.is_marked("unsafe"),
        has_errors=node.error is not None,
        has_sorry=any(one.has_sorry for one in [node, *is_inside]),
        failure=None,
        sorries=tuple({n.place: 0 for n in below if n.has_sorry and n not in is_inside}),
        axioms=tuple({n.place: 0 for n in [node, *below] if n.kind == "axiom"}),
        native=tuple(Support(name, None, None) for name in native),
    )


async def inspect(server: LeanServer, snapshot: Snapshot, within: Span) -> list[Declaration]:
    if not commands(snapshot.text):
        return []
    text = snapshot.until(command_at(snapshot.text, within.stop).span.stop)
    nodes, _ = await DeclarationReader(server, (), every_proof=False).read(text)
    return [_declaration(node) for node in nodes]


def _vertex(server: LeanServer, snapshot: Snapshot, node: Dependency) -> Vertex:
    def key(one: Dependency) -> str:
        return f"{one.place.name} {one.place.file}"

    file, docstring, ranges = node.place.file, "", list[Position]()
    if node.written and file:
        source = snapshot if file == snapshot.path else Snapshot.read(file)
        command, name = node.written.command, node.written.token.span
        ranges = [
            *map(source.position, (command.span.start, name.start, name.stop, command.span.stop))
        ]
        docstring = command.tokens[0].text[3:-2].strip() if command.tokens[0].is_docstring else ""
    modules = sorted(server.project.names_of(file), key=len) if file else []
    return Vertex(
        id=key(node),
        name=node.place.name,
        kind="theorem" if node.kind == "example" else node.kind,
        is_private=node.is_marked("private"),
        module=None if file == snapshot.path else module_name((modules or ["Init"])[0]),
        ranges=tuple(ranges),
        docstring=docstring,
        has_sorry=node.has_sorry,
        is_native=node.is_native,
        is_hidden=False,
        failure="it is unsafe, so the kernel does not check it"
        if node.is_marked("unsafe")
        else node.error,
        statement_uses=tuple(map(key, node.statement_uses)),
        proof_uses=tuple(key(used) for used in node.uses if used not in node.statement_uses),
        is_replayed=False,
    )


async def dependencies(
    server: LeanServer, snapshot: Snapshot, root: str | int, own: Sequence[str]
) -> list[Vertex]:
    files = filter(None, (server.project.source_of(module_path(module)) for module in own))
    nodes, _ = await DeclarationReader(server, [*files], every_proof=True).read(snapshot)
    if isinstance(root, str):
        roots = [node for node in nodes if node.place.name == root]
    else:
        begun = [n for n in nodes if n.written and n.written.command.span.start <= root]
        roots = begun[-1:]
    return [_vertex(server, snapshot, n) for n in beneath(r for r in roots if r.kind != "example")]
