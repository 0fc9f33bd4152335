"""The names that start a term, each with its arguments."""

from dataclasses import dataclass

from sidelemma.edits.syntax import Node
from sidelemma_lean.source.text import Span

_NAMING = frozenset(
    {
        *("declId", "letId", "binderIdent", "explicitBinder", "implicitBinder", "one", "intro"),
        *("locationHyp", "group", "inductionAltLHS", "subst", "unfold", "dotIdent", "set_option"),
        *("posConfigItem", "negConfigItem", "valConfigItem", "structInstLVal"),
    }
)
"""A name that stands directly in one of these is no term."""
_OPEN_ENDED = ("fun", "byTactic", "do")
"""They need no brackets as the last argument, and do in any other place."""


@dataclass(frozen=True)
class Application:
    span: Span
    head: str
    arguments: tuple[str, ...]


def _starts_a_term(name: Node) -> bool:
    assert name.parent
    is_first = name.parent.children[0] is name and name.parent.kind != "null"
    if name.owner in ("app", "proj", "pipeProj"):
        return is_first
    is_bound = name.owner == "basicFun" and name.parent.kind == "null"
    is_label = name.owner == "namedArgument" and name.following == ":="
    return not (is_bound or is_label or name.owner in _NAMING)


def _application(name: Node) -> Application:
    assert name.parent
    whole = name.parent if name.parent.kind == "app" else name
    given = [f"({one.text})" if one.kind in _OPEN_ENDED else one.text for one in whole.parts[1:]]
    if whole.following == "<|" and (piped := whole.parent) and (last := piped.after("<|")):
        return Application(piped.span, name.text, (*given, f"({last.text})"))
    return Application(whole.span, name.text, tuple(given))


def applications(root: Node) -> list[Application]:
    """In the order of the text."""
    return [_application(name) for name in root.find("ident") if _starts_a_term(name)]
