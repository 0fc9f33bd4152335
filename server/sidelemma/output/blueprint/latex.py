"""The content of a leanblueprint document."""

import re
from collections.abc import Iterable, Iterator, Mapping

from sidelemma.api import Blueprint, Node
from sidelemma.output.blueprint.shown import remark

_ESCAPES = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # TeX would join these to their neighbours, or take them for the edge of an argument.
    **{letter: f"{{{letter}}}" for letter in "-`'\"[]"},
}
_CITABLE = re.compile(r"[\w.'!?]+")
"""leanblueprint copies the argument of `\\lean` into pages and files as it is."""


def _text(text: str) -> str:
    return "".join(_ESCAPES.get(c, c if c.isprintable() else " ") for c in text)


def _prose(docstring: str) -> Iterator[str]:
    for paragraph in filter(str.strip, re.split(r"\n\s*\n", docstring)):
        parts = re.split(r"`([^`]+)`", " ".join(paragraph.split()))
        yield "".join(
            rf"\texttt{{{_text(part)}}}" if index % 2 else _text(part)
            for index, part in enumerate(parts)
        )


def _labels(blueprint: Blueprint) -> dict[str, str]:
    """They also become the names of a drawing's nodes and of anchors, so they are plain."""
    labels: dict[str, str] = {}
    taken: set[str] = set()
    for number, node in enumerate(blueprint.nodes):
        label = re.sub(r"[^A-Za-z0-9_.]", "_", node.name)
        labels[node.name] = label = f"{label}-{number}" if label in taken else label
        taken.add(label)
    return labels


def _uses(names: Iterable[str], labels: Mapping[str, str]) -> list[str]:
    cited = ", ".join(labels[name] for name in names)
    return [rf"\uses{{{cited}}}"] if cited else []


def _block(environment: str, title: str, lines: Iterable[str]) -> str:
    body = "".join(f"  {line}\n" if line else "\n" for line in lines)
    return f"\\begin{{{environment}}}{title}\n{body}\\end{{{environment}}}\n"


def _entry(node: Node, is_root: bool, labels: Mapping[str, str]) -> str:
    has_proof = node.kind == "theorem"
    is_written = node.status in ("proved", "conditional", "axiom")
    is_citable = _CITABLE.fullmatch(node.name) and not node.is_private
    code = [rf"\texttt{{{_text(line.strip())}}}" for line in node.statement.split("\n") if line]
    paragraphs = [*_prose(node.docstring), "\\newline{}".join(code), _text(remark(node))]
    lines = [rf"\label{{{labels[node.name]}}}"]
    lines += [rf"\lean{{{node.name}}}"] if is_citable else []
    lines += [r"\leanok"] if is_written or (has_proof and node.status == "open") else []
    lines += _uses(node.statement_uses if has_proof else node.uses, labels)
    lines += [line for text in paragraphs if text for line in (text, "")][:-1]
    environment = "definition" if not has_proof else "theorem" if is_root else "lemma"
    stated = _block(environment, f"[{_text(node.name)}]", lines)
    if not has_proof:
        return stated
    proof = [r"\leanok"] if is_written else []
    proof += _uses(node.proof_uses, labels)
    return stated + _block("proof", "", [*proof, "In Lean." if is_written else "Not yet proved."])


def latex(blueprint: Blueprint) -> str:
    labels = _labels(blueprint)
    return "\n".join(_entry(node, node is blueprint.root, labels) for node in blueprint.nodes)
