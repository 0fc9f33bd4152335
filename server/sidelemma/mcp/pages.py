"""Dividing a long answer into pages. Each page of a JSON answer is JSON of the same shape."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

_T = TypeVar("_T")
_FOOTER_BYTES = 200
_MOST_BYTES_A_CHARACTER = 4
_LEAST_ROOM = 100


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _runs(sized: Iterable[tuple[_T, int]], room: int) -> list[list[_T]]:
    """What is too large for any run has one to itself, which is never the first."""
    runs: list[list[_T]] = [[]]
    used = 0
    for item, size in sized:
        if used + size > room:
            runs.append([])
            used = 0
        runs[-1].append(item)
        used += size
    return runs


def first_that_fit(entries: Iterable[_T], room: int) -> list[_T]:
    return _runs(((entry, _size(_json(entry)) + 2) for entry in entries), room)[0]


def _pieces(text: str, room: int) -> Iterator[str]:
    """Its lines; one that no page could hold comes in parts."""
    for line in text.splitlines(keepends=True):
        step = len(line) if _size(line) <= room else room // _MOST_BYTES_A_CHARACTER
        yield from (line[at : at + step] for at in range(0, len(line), step))


def _hint(number: int, handle: str) -> str:
    return f"For the next page, call `wait` with the handle `{handle}` and `page` {number + 1}."


def _text_pages(text: str, room: int, handle: str) -> list[str]:
    *most, last = map("".join, _runs(((p, _size(p)) for p in _pieces(text, room)), room))
    return [
        *(
            f"{page}\n(Page {number} of {len(most) + 1}. {_hint(number, handle)})"
            for number, page in enumerate(most, 1)
        ),
        last,
    ]


def _json_pages(answer: dict[str, Any], room: int, handle: str) -> list[str] | None:
    """Its lists are divided, and all else is on every page. None if that leaves no room."""
    lists = {key: value for key, value in answer.items() if isinstance(value, list)}
    shape: dict[str, Any] = answer | {key: [] for key in lists}
    if (room := room - _size(_json(shape))) < _LEAST_ROOM:
        return None
    entries = [(key, entry) for key, value in lists.items() for entry in value]
    runs, pages = _runs(((pair, _size(_json(pair[1])) + 2) for pair in entries), room), []
    for number, run in enumerate(runs, 1):
        own = {key: [entry for its_key, entry in run if its_key == key] for key in lists}
        more = {"next": _hint(number, handle)} if number < len(runs) else {}
        place = {"page": number, "pages": len(runs), "handle": handle}
        pages.append(_json(shape | own | place | more))
    return pages


def pages_of(text: str, size: int, handle: str) -> list[str]:
    """Each has at most `size` bytes, unless it is a later one that holds one large entry."""
    if _size(text) <= size:
        return [text]
    room = max(size - _FOOTER_BYTES, _LEAST_ROOM)
    is_json = text.startswith('{"schema": ')
    return (is_json and _json_pages(json.loads(text), room, handle)) or _text_pages(
        text, room, handle
    )
