"""Errors that come of how things are declared: a name that is taken, private or not included."""

from collections.abc import Iterator, Sequence

from sidelemma.edits.applications import applications
from sidelemma.edits.repairs.site import Guess, Site, inserting
from sidelemma_lean.backend import messages
from sidelemma_lean.backend.assistance import Fault
from sidelemma_lean.source.comments import comments_in
from sidelemma_lean.source.text import Edit, Span


def taken_name(fault: Fault) -> str | None:
    first = fault.problems[0]
    is_taken = first.kind == "taken name" and fault.is_theorem
    return next(iter(messages.quoted(first.text)), None) if is_taken else None


def _new_line(fault: Fault) -> str:
    text, start = fault.snapshot, fault.span.start
    return text.newline_at(start) + " " * (text.position(start).column - 1)


def deletion(fault: Fault) -> Edit:
    """With the blank lines after it. Its comments stay, but for the docstring."""
    text, start = fault.snapshot, fault.span.start
    comments = comments_in(text[Span(start, fault.stop)])
    kept = "".join(one.text.rstrip() + _new_line(fault) for one in comments if not one.is_docstring)
    following = text[Span(fault.stop, fault.span.stop)].lstrip()
    return Edit(Span(start, fault.span.stop - len(following)), kept)


def primed(fault: Fault) -> Edit:
    return inserting(fault.problems[0].stop, "'")


def including(fault: Fault, names: Sequence[str]) -> Edit:
    return inserting(fault.span.start, f"include {' '.join(names)} in{_new_line(fault)}")


def with_option(fault: Fault, option: str) -> Edit:
    return inserting(fault.span.start, f"set_option {option} in{_new_line(fault)}")


def private_theorem(site: Site) -> Iterator[Guess]:
    """What `by` proves is no part of an exposed body, so it may use what is private."""
    if site.problem.kind != "private name":
        return
    name = Span(site.problem.offset, site.problem.stop)
    calls = [one.span for one in applications(site.tree) if one.span.covers(name)]
    for span in dict.fromkeys([*reversed(calls), name]):
        for form in ("by exact {}", "(by exact {})"):
            edit = Edit(span, form.format(site.snapshot[span]))
            yield Guess("an exposed body can use a private theorem only inside `by`", edit)
