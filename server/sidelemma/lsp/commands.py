"""The one argument that every command takes: writing it, and reading it back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lsprotocol import types

from sidelemma.api import SidelemmaError, Span
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor, as_title

_START = types.Position(line=0, character=0)
_USAGE = 'a command takes one argument: {"uri": ..., "range": ..., "version": ...}.'


def command(editor: Editor, name: str, title: str, document: Document, span: Span) -> types.Command:
    revision = document.current
    place = editor.range(revision.snapshot, span)
    argument = {"uri": document.uri, "version": revision.version, "range": place}
    argument |= {"opening": document.opening}
    return types.Command(title=as_title(title), command=name, arguments=[argument])


def _position(value: object) -> types.Position:
    match value:
        case {"line": int(line), "character": int(character)} if (
            0 <= min(line, character) <= max(line, character) < 2**31
        ):
            return types.Position(line=line, character=character)
    raise SidelemmaError(_USAGE)


@dataclass(frozen=True)
class Target:
    uri: str
    range: types.Range
    version: int | None
    opening: object
    """That of the document for which we offered the command, if we did."""

    @classmethod
    def read(cls, arguments: Sequence[object]) -> Self:
        match arguments:
            case [{"uri": str(uri), **rest}]:
                opening = rest.get("opening")
                match rest.get("range"), rest.get("version"):
                    case None, int() | None as version:
                        return cls(uri, types.Range(start=_START, end=_START), version, opening)
                    case {"start": start, "end": end}, int() | None as version:
                        place = types.Range(start=_position(start), end=_position(end))
                        return cls(uri, place, version, opening)
        raise SidelemmaError(_USAGE)
