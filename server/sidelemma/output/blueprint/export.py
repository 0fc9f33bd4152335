"""A blueprint in the format that a file's extension names."""

from collections.abc import Callable
from pathlib import Path

from sidelemma.api import Blueprint, SidelemmaError
from sidelemma.output.blueprint.latex import latex
from sidelemma.output.blueprint.mermaid import mermaid
from sidelemma.output.replacing import write_whole
from sidelemma.output.report import envelope
from sidelemma_lean.lake.paths import nearby


def blueprint_json(blueprint: Blueprint) -> dict[str, object]:
    nodes = [
        {
            "name": node.name,
            "kind": node.kind,
            "status": node.status,
            "file": node.file and nearby(node.file).as_posix(),
            "line": node.position and node.position.line,
            "column": node.position and node.position.column,
            "statement": node.statement,
            "docstring": node.docstring,
            "uses": node.uses,
            "native": node.is_native,
            "replayed": blueprint.is_replayed,
            **({"reason": node.reason} if node.reason else {}),
            **({"counterexample": node.counterexample} if node.status == "refuted" else {}),
        }
        for node in blueprint.nodes
    ]
    if blueprint.document:
        return {"document": nearby(blueprint.document).as_posix(), "nodes": nodes}
    return {"declaration": blueprint.root.name, "status": blueprint.root.status, "nodes": nodes}


def _page(blueprint: Blueprint) -> str:
    from sidelemma.output.blueprint.page import page  # It loads a template engine.

    return page(blueprint)


_FORMATS: dict[str, Callable[[Blueprint], str]] = {
    ".tex": latex,
    ".mmd": mermaid,
    ".mermaid": mermaid,
    ".md": lambda blueprint: f"```mermaid\n{mermaid(blueprint)}```\n",
    ".json": lambda blueprint: envelope(**blueprint_json(blueprint)) + "\n",
    ".html": _page,
}


def exporter(path: Path) -> Callable[[Blueprint], None]:
    """What is wrong with the path is said now, before any work is paid for."""
    if (write := _FORMATS.get(path.suffix.lower())) is None:
        raise SidelemmaError(
            f"cannot export to {path}. Its name must end in {', '.join(_FORMATS)}."
        )
    if path.is_dir() or not path.parent.is_dir():
        raise SidelemmaError(f"cannot export to {path}. Name a file in a folder that exists.")

    def export(blueprint: Blueprint) -> None:
        try:
            write_whole(path, write(blueprint).encode())
        except OSError as error:
            raise SidelemmaError(
                f"cannot write {path}: {error.strerror}. Name another file."
            ) from error

    return export
