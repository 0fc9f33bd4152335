"""Errors that come of how things are declared: a name that is taken, private or not included."""

import re
from collections.abc import Iterator, Sequence

from sidelemma.edits.repairs.site import Guess, Site
from sidelemma_lean.backend.assistance import Fault
from sidelemma_lean.source.calls import applications
from sidelemma_lean.source.comments import comments_in
from sidelemma_lean.source.text import Edit, Span

_TAKEN = re.compile(r"[`'](.+)[`'] has already been declared")


def taken_name(fault: Fault) -> str | None:
    found = _TAKEN.match(fault.problems[0].text)
    return found[1] if found and fault.is_theorem else None


def deletion(fault: Fault) -> Edit:
    """With the blank lines after it. Its comments stay, but for the docstring."""
    text, start = fault.snapshot, fault.span.start
    gap = text.newline_at(start) + " " * (text.position(start).column - 1)
    comments = comments_in(text[Span(start, fault.stop)])
    kept = "".join(one.text.rstrip() + gap for one in comments if not one.is_docstring)
    following = text[Span(fault.stop, fault.span.stop)].lstrip()
    return Edit(Span(start, fault.span.stop - len(following)), kept)


def primed(fault: Fault) -> Edit:
    end = fault.problems[0].stop
    return Edit(Span(end, end), "'")


def including(fault: Fault, names: Sequence[str]) -> Edit:
    start = fault.span.start
    gap = fault.snapshot.newline_at(start) + " " * (fault.snapshot.position(start).column - 1)
    return Edit(Span(start, start), f"include {' '.join(names)} in{gap}")


def private_theorem(site: Site) -> Iterator[Guess]:
    """What `by` proves is no part of an exposed body, so it may use what is private."""
    if "would need to be public" not in site.problem.text:
        return
    name = Span(site.problem.offset, site.problem.stop)
    calls = [one.span for one in applications(site.snapshot, site.body) if one.span.covers(name)]
    for span in dict.fromkeys([*reversed(calls), name]):
        for form in ("by exact {}", "(by exact {})"):
            edit = Edit(span, form.format(site.snapshot[span]))
            yield Guess("an exposed body can use a private theorem only inside `by`", edit)
