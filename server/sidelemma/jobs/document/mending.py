"""From mends to the smallest edits, in the layout that is there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from sidelemma.jobs.document.findings import Cite, Claim, Mend, Rewrite, Uncite, Unmark
from sidelemma.jobs.document.latex.document import Block, Item, Mark, Place
from sidelemma_lean.source.text import Edit, Snapshot, Span

_INDENT = re.compile(r"[ \t]*")
_COMMA = re.compile(r"(?>(?:%[^\n]*\n|[^,])*)(,)")


def _line_around(source: Snapshot, offset: int) -> Span:
    return source.line(source.position(offset).line)


def _removal(block: Block, mark: Mark) -> Edit:
    """With its line, if it has that to itself. An empty line would end the paragraph."""
    source, span = mark.place.source, mark.place.span
    first, last = _line_around(source, span.start), _line_around(source, span.stop)
    before, after = source.text[first.start : span.start], source.text[span.stop : last.stop]
    whole = Span(first.start, source.line(source.position(span.stop).line + 1).start)
    has_room = (
        block.room
        and block.room.source is source
        and whole.start < block.room.span.start < whole.stop
    )
    if not (before + after).strip() and not has_room:
        return Edit(whole, "")
    if before.strip() and before.endswith(" ") and not after[:1].strip():
        return Edit(Span(span.start - 1, span.stop), "")
    return Edit(Span(span.start, span.stop + (not before.strip() and after.startswith(" "))), "")


def _insertion(room: Place, marks: Sequence[str]) -> Edit:
    """On lines of their own, where the line ends at the room."""
    source, at = room.source, room.span.start
    line = _line_around(source, at)
    before, after = source.text[line.start : at], source.text[at : line.stop]
    if after.strip():
        return Edit(room.span, " ".join(["", *marks]) + ("" if after[0] in " \t\\%" else " "))
    following = source[source.line(source.position(at).line + 1)]
    is_opening = "\\begin" in before and following.strip() and "\\end" not in following
    indent = _INDENT.findall(following if is_opening else before)[0]
    lines = "".join(f"{source.newline_at(at)}{indent}{mark}" for mark in marks)
    return Edit(Span(line.stop, line.stop), lines)


def _separator(items: Sequence[Item]) -> str:
    if len(items) < 2 or not items[-2].place.is_written:
        return ", "
    gap = items[-1].place.source.text[items[-2].place.span.stop : items[-1].place.span.start]
    return gap if gap.strip() == "," else ", "


def _gap_removal(one: Item, following: Item) -> Iterator[Edit]:
    """A comment between two items stays."""
    if not (one.place.is_written and following.place.is_written):
        return
    text, gap = one.place.source.text, Span(one.place.span.stop, following.place.span.start)
    if text[gap.start : gap.stop].strip() == ",":
        yield Edit(gap, "")
    elif comma := _COMMA.match(text, gap.start, gap.stop):
        yield Edit(Span(*comma.span(1)), "")


def _list_edits(mark: Mark, dropped: Sequence[Item], added: Sequence[str]) -> Iterator[Edit]:
    items, separator = mark.items, _separator(mark.items)
    if not items:
        inside = mark.place.span.stop - 1
        yield Edit(Span(inside, inside), separator.join(added))
        return
    last = next((item for item in reversed(items) if item not in dropped), items[-1])
    is_past_last = False
    for one, following in pairwise(items):
        is_past_last |= one is last
        if one in dropped or is_past_last:
            yield from _gap_removal(one, following)
    yield from (Edit(item.place.span, "") for item in dropped)
    if added:
        end = items[-1].place.span.stop
        yield Edit(Span(end, end), ("" if last in dropped else separator) + separator.join(added))


def _block_edits(block: Block, mends: Sequence[Mend]) -> Iterator[tuple[Snapshot, Edit]]:
    unmarked = [mend.mark for mend in mends if isinstance(mend, Unmark)]
    dropped = [mend.item for mend in mends if isinstance(mend, Uncite)]
    added = [mend.label for mend in mends if isinstance(mend, Cite)]
    new = ["\\leanok"] if Claim(block) in mends else []
    lists = block.all("uses")
    if added and not lists:
        new.append(f"\\uses{{{', '.join(added)}}}")
    elif not added and dropped == block.uses and len(lists) == 1 and lists[0].place.is_written:
        unmarked += lists if dropped else ()
    elif added or dropped:
        source = (block.uses or lists)[-1].place.source
        yield from ((source, edit) for edit in _list_edits(lists[-1], dropped, added))
    yield from ((mark.place.source, _removal(block, mark)) for mark in unmarked)
    if new and (room := _room(block, unmarked)):
        yield room.source, _insertion(room, new)


def _room(block: Block, unmarked: Sequence[Mark]) -> Place | None:
    """By custom, `\\uses` comes after `\\leanok`."""
    for mark in block.claims:
        source, end = mark.place.source, mark.place.span.stop
        is_next = (
            block.room and not source.text[block.room.span.start : mark.place.span.start].strip()
        )
        if is_next and mark.place.is_written and mark not in unmarked:
            return Place(source, Span(end, end))
    return block.room


def mended(mends: Iterable[Mend]) -> list[tuple[Snapshot, Snapshot]]:
    """Each file that changes, as it is and as it would be."""
    edits: defaultdict[Snapshot, list[Edit]] = defaultdict(list)
    by_block: defaultdict[Block, list[Mend]] = defaultdict(list)
    mends = list(mends)
    dropped = {mend.item for mend in mends if isinstance(mend, Uncite)}
    for mend in mends:
        if not isinstance(mend, Rewrite):
            by_block[mend.block].append(mend)
        elif mend.item not in dropped:
            edits[mend.item.place.source].append(Edit(mend.item.place.span, mend.text))
    for block, own in by_block.items():
        for source, edit in _block_edits(block, own):
            edits[source].append(edit)
    return [(source, source.apply(dict.fromkeys(own))) for source, own in edits.items()]
