"""Between the worker's JSON and the back end's plain data, whose fields are the wire format.

The worker names places by line and column, which are the same whatever the file's line endings.
"""

import functools
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sidelemma_lean import backend
from sidelemma_lean.backend import assistance
from sidelemma_lean.source.text import Position, Snapshot, Span

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Json = dict[str, Any]
_T = TypeVar("_T")


def _camel(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.capitalize, others))


@functools.cache
def _reader(kind: Any) -> "TypeAdapter[list[Any]]":
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(list[kind], config=ConfigDict(alias_generator=_camel))


def warm_up() -> None:
    """pydantic takes a while to start, which costs nothing while Lean loads its imports."""
    for kind in (backend.Hole, backend.Explored, backend.Evidence):
        _reader(kind)


def _placed(data: Any, snapshot: Snapshot | None) -> Any:
    """With the places in the terms of this text."""
    match data:
        case list():
            return [_placed(item, snapshot) for item in data]
        case {"line": _, "column": _}:
            return position(data)
        case {"start": start, "stop": stop} if snapshot:
            return span(snapshot, start, stop)
        case {"before": {"column": _} as place} if snapshot:
            return snapshot.offset(position(place))
        case dict():
            fields = {key: _placed(value, snapshot) for key, value in data.items()}
            return fields | {"snapshot": snapshot} if snapshot else fields
    return data


def read_all(kind: type[_T], data: list[Any], snapshot: Snapshot | None = None) -> list[_T]:
    return _reader(cast(Any, kind)).validate_python(_placed(data, snapshot))


def read(kind: type[_T], data: Any, snapshot: Snapshot | None = None) -> _T:
    return read_all(kind, [data], snapshot)[0]


def written(value: Any) -> Json:
    return asdict(value, dict_factory=lambda fields: {_camel(k): v for k, v in fields})


def position(data: Json) -> Position:
    return Position(data["line"], data["column"] + 1)


def span(snapshot: Snapshot, start: Json, stop: Json) -> Span:
    return Span(snapshot.offset(position(start)), snapshot.offset(position(stop)))


def place(snapshot: Snapshot, offset: int) -> Json:
    found = snapshot.position(offset)
    return {"line": found.line, "column": found.column - 1}


def ends(snapshot: Snapshot, within: Span) -> Json:
    return {"from": place(snapshot, within.start), "through": place(snapshot, within.stop)}


def limits(value: backend.Limits) -> Json:
    return {"ms": max(0, round(value.seconds * 1000)), "heartbeats": value.heartbeats}


def fill(value: backend.Fill, allowed: backend.Policy) -> Json:
    stop = value.edit.span.start + len(value.lemmas) + len(value.edit.text)
    offsets = {
        "start": stop - len(value.edit.text.lstrip()),
        "stop": stop,
        "commandStart": value.hole.command.start + len(value.lemmas),
    }
    places = {key: place(value.result, offset) for key, offset in offsets.items()}
    return {"text": value.result.text, "policy": written(allowed), **places}


def outlined(text: Snapshot, data: Json) -> assistance.Outlined:
    return assistance.Outlined(
        data["kind"],
        data["name"],
        data["docstring"],
        signature=text[span(text, data["signature"], data["value"])],
        value=text[span(text, data["value"], data["stop"])].rstrip(),
        column=data["value"]["column"],
    )
