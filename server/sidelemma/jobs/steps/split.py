"""Splitting a solution into steps: lines, list items and sentences, but never inside a formula."""

import re
from collections.abc import Iterator

from sidelemma_lean.source.text import Span

_MARKER = re.compile(
    r"(?:>[ \t\u00a0]*)*(?:#{1,6}[ \t\u00a0]+|[-*+•‣◦][ \t\u00a0]+"
    r"|(?:\d{1,3}[.)]|\(\d{1,2}\)|\(?[a-h]\))[ \t\u00a0]+(?![+*/×÷=^]\s|[-x] ))?"
    r"(?:\**(?i:step)[ \t\u00a0]*\d{1,3}\**[ \t\u00a0]*[-–—:.)]\**[ \t\u00a0]+)?"
)
_OPEN_END = re.compile(
    r"(?:[-−–+/×÷·=≈^(]|[\s\d)]\*|[\d)] x|\\(?:times|cdot|div|approx)"
    r"|\b(?:of|the|is|are|and|than|by|to|so|that|plus|minus|equals|with|for))$"
)
_GOES_ON = re.compile(r"&?\s*(?:[=≈×÷·^)]|/\s|\\(?:times|cdot|div|approx)\b)")
_DANGLING = re.compile(r"[-−–+*/×÷]\s*[$£€]?[\d.,]*[\d)]$")
_WRAPPED = 50
"""A line that is shorter was ended on purpose."""

_FENCE = re.compile(r"(`{3,}|~{3,})\s*(\w*)[^`]*")
_PROSE = ("", "text", "txt", "math", "latex", "tex", "plaintext", "markdown", "md")
_DISPLAY = re.compile(r"\$\$|\\\[|\\begin\{(\w+\*?)\}")
_ABBREVIATION = r"(?i:\b(?:mr|mrs|ms|dr|st|vs|no|approx|e\.g|i\.e|[ap]\.m|oz|lbs?|ft|step \d+)\.)"
_SENTENCE = re.compile(
    rf"<<[^<>]{{0,300}}>>|\\\(.{{0,300}}?\\\)|{_ABBREVIATION}"
    r"|(?<!\.)[.!?。][\"')*”]*(\s+)(?=[A-Z\d$£€(\"“*\\])"
)


def without_marker(line: str) -> str:
    """Without what makes it a list item, a heading or a quotation."""
    found = _MARKER.match(line)
    return line[found.end() :] if found else line


def continues(previous: str, line: str) -> bool:
    """Whether the break between two lines, both stripped, is only where the text was wrapped."""
    end, is_item = previous[-40:], without_marker(line) != line
    if _GOES_ON.match(line):
        return True
    if re.match(r"[-−+*x]\s", line) and _DANGLING.search(end):
        return without_marker(previous) == previous or line[0] != previous[0]
    if is_item:
        return False
    if _OPEN_END.search(end) or (end.endswith(" times") and "=" not in previous):
        return True
    is_wrapped = len(previous) >= _WRAPPED and end[-1] not in ".!?:;"
    return is_wrapped and bool(re.match(r"[a-z]{2,}\b(?!\s*=)", line))


def _lines(text: str) -> Iterator[tuple[Span, str]]:
    """Each stripped, and a displayed formula as one. Program code is left out."""
    fence, is_code, closer, start = "", False, "", 0
    for found in re.finditer(r"(?m)^[^\n]*$", text):
        line = found[0].strip()
        begin = found.start() + len(found[0]) - len(found[0].lstrip())
        if (mark := _FENCE.fullmatch(line)) and not closer:
            is_code = not fence and mark[2].lower() not in _PROSE
            fence, line = "" if fence else mark[1], ""
        if is_code:
            continue
        if closer:
            closer = closer if line and closer not in line else ""
        else:
            start = begin
            if opener := _DISPLAY.search(line):
                closer = {"$$": "$$", "\\[": "\\]"}.get(opener[0], f"\\end{{{opener[1]}}}")
                closer *= closer not in line[opener.end() :]
        if not closer:
            whole = text[start : begin + len(line)].rstrip()
            yield Span(start, start + len(whole)), whole
    if closer:
        yield Span(start, len(text.rstrip())), text[start:].rstrip()


def _passages(text: str) -> Iterator[Span]:
    passage, previous = None, ""
    for span, line in _lines(text):
        if passage and previous and line and continues(previous, line):
            passage = Span(passage.start, span.stop)
        else:
            if passage:
                yield passage
            passage = Span(span.stop - len(without_marker(line)), span.stop)
        previous = line
    if passage:
        yield passage


def split(text: str) -> list[Span]:
    """The steps, in order. List markers belong to none."""
    spans = []
    for passage in _passages(text):
        start = passage.start
        for found in _SENTENCE.finditer(text, passage.start, passage.stop):
            if found[1]:
                spans.append(Span(start, found.start(1)))
                start = found.end()
        spans.append(Span(start, passage.stop))
    return [span for span in spans if re.search(r"[^\W_]", text[span.start : span.stop])]


def located(text: str, pieces: list[str]) -> list[Span] | None:
    """Where a model's steps are. None unless they are the text's own words, and leave none out."""
    spans, done = [], 0
    for piece in filter(None, map(str.split, pieces)):
        if not (found := re.compile(r"\s+".join(map(re.escape, piece))).search(text, done)):
            return None
        spans.append(Span(found.start(), found.end()))
        done = found.end()
    stops, starts = [0, *(s.stop for s in spans)], [*(s.start for s in spans), len(text)]
    for stop, start in zip(stops, starts, strict=True):
        gap = text[stop:start]
        if split(gap + " ") and re.search(r"\w", without_marker(gap.strip() + " ")):
            return None
        if 0 < stop < len(text) and start < len(text) and _is_in_formula(text, stop, start):
            return None
    return spans or None


def _is_in_formula(text: str, stop: int, start: int) -> bool:
    before, after = text[max(0, stop - 40) : stop], text[start : start + 40]
    is_cut = "\n" not in text[stop:start] and re.match(r"[-+*]\s", after)
    return bool(stop == start or is_cut or _OPEN_END.search(before) or _GOES_ON.match(after))
