"""Indentation, a bracket or a `by`, without which Lean reads other text than was meant."""

from collections.abc import Iterator

from sidelemma.edits.repairs.site import Guess, Site
from sidelemma.edits.repairs.unparsed.matching import NAME, finding, replacing, rewritten
from sidelemma_lean.backend import messages
from sidelemma_lean.source.text import Edit, Span

_OF_TACTICS = ("grind failed", "no progress", "simpa mismatch", "unsolved goals")
"""Lean has run a tactic, and so has read the text as one."""


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" \t"))


def indentation(site: Site) -> Iterator[Guess]:
    diagnosis = "a line is indented wrongly"
    if site.problem.kind in ("grind failed", "simpa mismatch"):
        return
    if "\t" in site.snapshot[site.body]:
        yield Guess(
            "Lean allows no tabs",
            rewritten(site, lambda text: text.expandtabs(2)),
            is_translation=True,
        )
    lines = [site.line(shift) for shift in (0, 1, 2, 3, -1)]
    for line in dict.fromkeys(line for line in lines if line.start > site.body.start):
        text = site.snapshot[line]
        above = site.snapshot[site.snapshot.line(site.snapshot.position(line.start).line - 1)]
        options = (_indent(above), _indent(above) + 2, _indent(text) - 2)
        for width in dict.fromkeys(width for width in options if 0 < width != _indent(text)):
            yield Guess(diagnosis, Edit(Span(line.start, line.start + _indent(text)), " " * width))


def brackets(site: Site) -> Iterator[Guess]:
    problem = site.problem
    if not problem.is_syntax:
        return
    if (found := site.snapshot.text[problem.offset : problem.offset + 1]) in tuple(")]}⟩"):
        yield Guess(f"a `{found}` is too many", Edit(Span(problem.offset, problem.offset + 1), ""))
    end = len(site.snapshot.text[: problem.offset].rstrip())
    for closer in messages.expected_brackets(problem.text)[:2]:
        for at in dict.fromkeys((end, min(problem.stop, site.fault.stop))):
            yield Guess(f"a `{closer}` is missing", Edit(Span(at, at), closer))


def missing_by(site: Site) -> Iterator[Guess]:
    if site.problem.kind in _OF_TACTICS:
        return
    before = Span(site.body.start, min(site.problem.offset + 2, site.fault.stop))
    for match in finding(site, r"(?::=|=>)(?!\s*by\b)", before)[:2]:
        yield Guess("`by` is missing", replacing(match, f"{match[0]} by"), site.problem.is_syntax)
    if site.problem.is_syntax:
        for match in finding(
            site, rf"(?:(?<=\bby )|(?<==> )|(?<=· )|(?m:^) +)(?={NAME}|⟨)", site.line()
        )[:2]:
            yield Guess("a term needs `exact`", replacing(match, f"{match[0]}exact "))
