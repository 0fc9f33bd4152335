"""Where each box and arrow of a blueprint goes: the root on the left, its lemmas to the right."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fast_sugiyama import from_edges

_ROW, _GAP, _MARGIN = 54, 44, 6
_LETTER, _PADDING = 7.3, 22
_LONGEST_LABEL = 34
_PAGE = 1100
BOX_HEIGHT = 40


@dataclass(frozen=True)
class Box:
    name: str
    label: str
    x: float
    y: float
    width: float


@dataclass(frozen=True)
class Part:
    """Boxes that arrows connect."""

    width: float
    height: float
    boxes: Sequence[Box]
    arrows: Sequence[str]
    """SVG path data."""


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    parts: Sequence[tuple[float, float, Part]]
    """Each with its top left corner."""


def _label(name: str, root: str) -> str:
    namespace = root.rpartition(".")[0]
    short = name.removeprefix(f"{namespace}.") if namespace else name
    return short if len(short) <= _LONGEST_LABEL else "…" + short[1 - _LONGEST_LABEL :]


def _part(links: Mapping[str, Sequence[str]]) -> Part:
    names = list(links)
    number = {name: index for index, name in enumerate(names)}
    edges = [(number[name], number[used]) for name in names for used in links[name]]
    # The layout adds a vertex wherever an edge crosses a column; their numbers follow ours.
    layout = from_edges(edges, vertex_spacing=1, dummy_vertices=True, dummy_size=0.4)
    placed, _, _, steps = layout[0] if edges else ([(0, (0.0, 0.0))], 0, 0, [])
    places = {int(vertex): (-rank, row) for vertex, (row, rank) in placed}
    labels = [_label(name, names[0]) for name in names]
    widths: defaultdict[float, float] = defaultdict(float)
    for vertex, (column, _) in sorted(places.items(), key=lambda item: item[1]):
        letters = max(len(labels[vertex]), 10) if vertex < len(names) else 0
        widths[column] = max(widths[column], letters * _LETTER + _PADDING)
    ends = itertools.accumulate((width + _GAP for width in widths.values()), initial=float(_MARGIN))
    lefts = dict(zip(widths, ends, strict=False))
    top = min(row for _, row in places.values())
    spots = {
        vertex: (lefts[column], _MARGIN + (row - top) * _ROW, widths[column])
        for vertex, (column, row) in places.items()
    }
    arrows = []
    for start, end in steps or ():
        (left, y0, width), (x1, y1, across) = spots[int(start)], spots[int(end)]
        x0, y0, y1 = left + width, y0 + BOX_HEIGHT / 2, y1 + BOX_HEIGHT / 2
        path = f"M{x0:.0f} {y0:.0f}C{(x0 + x1) / 2:.0f} {y0:.0f} {(x0 + x1) / 2:.0f} {y1:.0f}"
        onward = "m-7 -4l7 4l-7 4" if int(end) < len(names) else f"h{across:.0f}"
        arrows.append(f"{path} {x1:.0f} {y1:.0f}{onward}")
    return Part(
        max(x + width for x, _, width in spots.values()) + _MARGIN,
        max(y for _, y, _ in spots.values()) + BOX_HEIGHT + _MARGIN,
        [Box(name, labels[index], *spots[index]) for index, name in enumerate(names)],
        arrows,
    )


def _components(links: Mapping[str, Sequence[str]]) -> Iterator[dict[str, Sequence[str]]]:
    neighbours = {name: [*below] for name, below in links.items()}
    for name, below in links.items():
        for used in below:
            neighbours[used].append(name)
    for first in links:
        found, waiting = {}, [first]
        for name in waiting:
            if name in neighbours:
                found[name] = links[name]
                waiting += neighbours.pop(name)
        if found:
            yield {name: found[name] for name in links if name in found}


def picture(links: Mapping[str, Sequence[str]]) -> Picture:
    """The largest part comes first, and small ones stand side by side."""
    parts = sorted(map(_part, _components(links)), key=lambda part: -len(part.boxes))
    placed: list[tuple[float, float, Part]] = []
    x = y = width = height = 0.0
    for part in parts:
        if x and x + part.width > _PAGE:
            x, y = 0, height + _ROW - BOX_HEIGHT
        placed.append((x, y, part))
        width, height = max(width, x + part.width), max(height, y + part.height)
        x += part.width + _GAP / 2
    return Picture(width, height, placed)
