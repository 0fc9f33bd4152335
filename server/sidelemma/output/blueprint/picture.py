"""Where each box and arrow of a blueprint goes: the root on the left, its lemmas to the right."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fast_sugiyama import from_edges

_ROW, _GAP, _MARGIN = 54, 44, 6
_LETTER, _PADDING = 7.3, 22
_LONGEST_LABEL = 34
BOX_HEIGHT = 40


@dataclass(frozen=True)
class Box:
    name: str
    label: str
    x: float
    y: float
    width: float


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    boxes: Sequence[Box]
    arrows: Sequence[str]
    """SVG path data."""


def _label(name: str, root: str) -> str:
    namespace = root.rpartition(".")[0]
    short = name.removeprefix(f"{namespace}.") if namespace else name
    return short if len(short) <= _LONGEST_LABEL else "…" + short[1 - _LONGEST_LABEL :]


def picture(links: Mapping[str, Sequence[str]]) -> Picture:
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
    return Picture(
        max(x + width for x, _, width in spots.values()) + _MARGIN,
        max(y for _, y, _ in spots.values()) + BOX_HEIGHT + _MARGIN,
        [Box(name, labels[index], *spots[index]) for index, name in enumerate(names)],
        arrows,
    )
